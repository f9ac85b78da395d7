"""The step of a checkpoint that asks for distillation. It may run in a hook, so it only queues."""

from __future__ import annotations

from quoth.capture.queue import placed
from quoth.store import jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.model.records import Turn

JOB = "distil"
FAILURE = "failure:distillation"
CAPPED = "capped"  # among the arguments of a job that waits for tokens
# A session that only went quiet may go on. If it does not, it ended without telling.
_QUIET_SECONDS = 3600


def queue_session(ctx: Context, session: str, turns: Sequence[Turn], moment: str) -> None:
    # What a person ingests may be years of sessions: `backfill distil` gives the cost first.
    if ctx.config["distil.backend"] != "off" and moment != "ingest":
        delay = 0 if moment in ("end", "compaction") else _QUIET_SECONDS
        jobs.add(ctx.db, JOB, f"{ctx.estate} {session}", placed(ctx) | {"session": session}, delay)


def resume_capped(ctx: Context) -> None:
    """Let the sessions that wait for tokens try now: the cap may have been raised."""
    for job in jobs.queued(ctx.db):
        if job.kind == JOB and CAPPED in job.arguments:
            jobs.add(ctx.db, JOB, job.key, job.arguments)
