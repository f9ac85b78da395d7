"""Embedding. A server does it by itself; these routes show it and set it going again."""

from fastapi import APIRouter

from quoth.access.context import Context
from quoth.recall.state import FAILURE, index_state
from quoth.server.api.shapes import Json
from quoth.server.auth import Author, Serving, Viewer
from quoth.store import local

router = APIRouter(prefix="/api/index", tags=["search"])


@router.get("")
def state(ctx: Viewer) -> Json:
    """How much of what the caller reads is embedded, and why embedding fails, if it does."""
    return _state(ctx)


@router.post("/backfill", status_code=202)
def backfill(ctx: Author, service: Serving) -> Json:
    """Embed whatever lacks its vectors, without waiting out a failure. Poll `GET /api/index`."""
    service.chores.resting.clear()
    return _state(ctx)


def _state(ctx: Context) -> Json:
    found = index_state(ctx)
    del found["note"]  # it names commands, which are not how a server is mended
    return found | {"failure": local.get(ctx.db, FAILURE, {}).get("message")}
