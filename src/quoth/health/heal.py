"""Heal: try again whatever has failed."""

from dataclasses import dataclass
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import PROGRAM
from quoth.capture.sweep import retry_failures
from quoth.health.report import Finding
from quoth.health.status import status
from quoth.model.errors import QuothError
from quoth.store import jobs, local
from quoth.system.faults import clear_faults
from quoth.system.tables import load
from quoth.worker.drain import drain
from quoth.worker.table import CHORES


@dataclass
class Healed:
    mended: int
    problems: list[Finding]

    def to_json(self) -> dict[str, Any]:
        return {"mended": self.mended, "failures": [p.to_json() for p in self.problems]}


def heal(ctx: Context, *, force: bool = False) -> Healed:
    """Runs in this process, so that the answer is the outcome. `force`: jobs that gave up too."""
    # What is retried was queued by others, so it runs as the worker would run it.
    worker = ctx.again(role=PROGRAM, agent=None, project=None, place=None, session=None)
    before = _failing(worker) + clear_faults(ctx.home)
    jobs.retry_failed(ctx.db, force=force)
    retry_failures(worker)
    drain(worker)
    for chore in CHORES:
        if local.get(ctx.db, f"failure:{chore}"):
            try:
                load(chore)(worker.again())
            except QuothError:
                continue  # it stays in the status
            local.delete(ctx.db, f"failure:{chore}")
    return Healed(max(before - _failing(worker), 0), status(ctx).problems)


def _failing(ctx: Context) -> int:
    return len(jobs.failed(ctx.db)) + len(local.under(ctx.db, "failure:"))
