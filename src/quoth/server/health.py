"""Whether this replica can serve."""

from typing import Any

from fastapi import APIRouter

from quoth import __version__
from quoth.server.auth import Serving
from quoth.server.service import Service
from quoth.store import reads

router = APIRouter(tags=["health"])


@router.get("/health")
async def health(service: Serving) -> dict[str, Any]:
    """Answers 503 when the database cannot be reached."""
    await service.run(reads.last_seq)
    return {"status": "ok", "version": __version__}


async def index_state(service: Service) -> dict[str, Any]:
    return {"records": await service.run(reads.last_seq)}
