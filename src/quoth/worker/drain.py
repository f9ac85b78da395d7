"""Running queued jobs, in the worker or in any process that would rather not wait for it."""

from __future__ import annotations

from quoth.model.errors import QuothError
from quoth.store import jobs
from quoth.system.tables import load
from quoth.worker.table import JOBS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context


def run_next_job(ctx: Context) -> bool:
    """Run the job that is due, if there is one."""
    job = jobs.claim(ctx.db, list(JOBS))
    if not job:
        return False
    try:
        load(JOBS[job.kind])(ctx.again(), job)
    except Exception as error:
        jobs.fail(ctx.db, job, explain(error))
    else:
        jobs.finish(ctx.db, job)
    return True


def drain(ctx: Context) -> int:
    """Run every job that is due. Returns how many ran."""
    count = 0
    while run_next_job(ctx):
        count += 1
    return count


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, QuothError) else f"{type(error).__name__}: {error}"
