"""Heal: try again whatever has failed."""

from dataclasses import dataclass
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import PROGRAM
from quoth.capture.distillation.queueing import resume_capped
from quoth.capture.sweep import retry_failures
from quoth.health.report import Finding
from quoth.health.status import status
from quoth.health.table import RETRIES
from quoth.store import jobs, local
from quoth.system.faults import clear_faults
from quoth.system.tables import load
from quoth.worker.drain import drain
from quoth.worker.table import CHORES


@dataclass
class Healed:
    mended: int
    cleared: int  # faults of hooks, which are past and cannot be tried again
    problems: list[Finding]

    def to_json(self) -> dict[str, Any]:
        failures = [problem.to_json() for problem in self.problems]
        return {"mended": self.mended, "cleared": self.cleared, "failures": failures}


def heal(ctx: Context, *, force: bool = False) -> Healed:
    """Runs in this process, so that the answer is the outcome. `force`: jobs that gave up too."""
    # What is retried was queued by others, so it runs as the worker would run it.
    worker = ctx.again(role=PROGRAM, agent=None, project=None, place=None, session=None)
    before = _failing(worker)
    jobs.retry_failed(ctx.db, force=force)
    retry_failures(worker)
    resume_capped(worker)
    drain(worker)
    for name, retry in {**dict(zip(CHORES, CHORES, strict=True)), **RETRIES}.items():
        if local.get(ctx.db, f"failure:{name}"):
            try:
                load(retry)(worker.again())
            except Exception:
                continue  # it stays in the status
            local.delete(ctx.db, f"failure:{name}")
    return Healed(max(before - _failing(worker), 0), clear_faults(ctx.home), status(ctx).problems)


def _failing(ctx: Context) -> int:
    return len(jobs.failed(ctx.db)) + len(local.under(ctx.db, "failure:"))
