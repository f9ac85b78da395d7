"""Running chores, in the worker or in a server."""

import time
from collections.abc import Sequence

from quoth.access.context import Context
from quoth.model.redaction import redact
from quoth.store import local
from quoth.system.tables import load
from quoth.worker.drain import explain

_RETRY_SECONDS = 60


class Chores:
    def __init__(self, chores: Sequence[str]) -> None:
        self.chores = chores
        self.resting: dict[str, float] = {}  # a chore that failed, and until when

    def run_some(self, ctx: Context) -> bool:
        """Run a slice of the first chore that has anything to do, if there is one."""
        return any(self._run(ctx.again(), chore) for chore in self.chores)

    def _run(self, ctx: Context, chore: str) -> bool:
        if self.resting.get(chore, 0) > time.monotonic():
            return False
        name = f"failure:{chore}"
        try:
            worked = bool(load(chore)(ctx))
        except Exception as error:
            self.resting[chore] = time.monotonic() + _RETRY_SECONDS
            local.put(ctx.db, name, {"time": time.time(), "message": redact(explain(error))})
            return False
        if local.get(ctx.db, name):
            local.delete(ctx.db, name)
        return worked
