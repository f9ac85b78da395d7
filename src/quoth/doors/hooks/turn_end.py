"""Steps at the end of a turn or session. They only queue work: the worker does it."""

from __future__ import annotations

import os

from quoth.capture.queue import queue_capture, queue_distillation
from quoth.doors.hooks import sessions
from quoth.hosts.dialect import COMPACTION, SESSION_END, SUBAGENT_END, TURN_END
from quoth.ledger.store import failures

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply


_CHECKPOINTS = {COMPACTION: "compaction", SESSION_END: "end"}


def capture(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if not event.transcript:
        return
    path = os.path.realpath(event.transcript)
    if not (event.transcript_due or os.path.exists(path)):
        # One that was quit before its first prompt has none, and a program may ask for none.
        empty = event.kind == SESSION_END and sessions.has_begun(ctx.db, event)
        if empty or event.kind == SUBAGENT_END or event.attended is False:
            return
        message = f"The transcript {path} is missing. If it turns up, `quoth heal` reads it."
        failures.note(
            ctx.db, failures.of_file(path), message, {**ctx.job_arguments(), "path": path}
        )
    if event.kind == TURN_END and not event.only_record:
        ctx.db.skip_flushes()  # the next start catches up, should a power cut take the job
    queue_capture(ctx, path, _CHECKPOINTS.get(event.kind, "turn"))


def distil(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if ctx.config["distil.backend"] != "off" and not event.subagent:
        queue_distillation(ctx, event.session, "end")
        ctx.wake_worker()
