"""Every route of the page."""

from fastapi import APIRouter

from quoth.server.web import sign_in
from quoth.server.web.views import briefing, forget, guild, health, memory, review, search, sessions

PARTS = (sign_in, briefing, search, memory, forget, review, sessions, guild, health)

router = APIRouter()
for part in PARTS:
    router.include_router(part.router)
