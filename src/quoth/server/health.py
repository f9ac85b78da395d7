"""Whether this replica can serve, and how far its index has got."""

import time
from collections.abc import Mapping

from fastapi import APIRouter, Request

from quoth import __version__
from quoth.ledger.store import failures, jobs
from quoth.ledger.store.database import Database
from quoth.recall.profiles import index_state
from quoth.server.service import SERVER_CHORES, Service

_COUNTING_SHARE = 0.01  # of the time, however often a load balancer asks

router = APIRouter(tags=["health"])


class Health:
    """What anyone may know of a server: no names, and not how much it holds."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._index: Mapping[str, object] = {}
        self._fresh_until = 0.0

    async def read(self) -> dict[str, object]:
        return await self.service.run(self._read)

    def _read(self, db: Database) -> dict[str, object]:
        if (began := time.monotonic()) > self._fresh_until:
            state = index_state(self.service.own_context(db), whole=True)
            self._index = {name: state[name] for name in ("profile", "ready", "waiting")}
            self._fresh_until = began + (time.monotonic() - began) / _COUNTING_SHARE
        failed = failures.listed(db)
        failing = [chore for chore in SERVER_CHORES if chore in failed]
        return {
            "status": "degraded" if failing else "ok",
            "version": __version__,
            "database": db.dialect,
            "index": self._index,
            "jobs": len(jobs.queued(db)),
            "failing": failing,
        }


@router.get("/health")
async def health(request: Request) -> dict[str, object]:
    """Answers 503 when the database cannot be reached. A `degraded` server still serves."""
    own: Health = request.app.state.health
    return await own.read()
