"""Handing a session to capture. The worker reads it; a hook only says where it is."""

from __future__ import annotations

import os

from quoth.capture.queue import placed, queue_capture
from quoth.hosts import sessions
from quoth.hosts.moment import COMPACTION, SESSION_END, SUBAGENT_END, TURN_END
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply

_CHECKPOINTS = {COMPACTION: "compaction", SESSION_END: "end"}


def queue(ctx: Context, moment: Moment, reply: Reply) -> None:
    if not moment.transcript:
        return
    path = os.path.realpath(moment.transcript)
    if not os.path.exists(path):
        # One that was quit before its first prompt has none, and a program may ask for none.
        empty = moment.kind == SESSION_END and sessions.has_begun(ctx.db, moment)
        if empty or moment.kind == SUBAGENT_END or moment.attended is False:
            return
        message = f"The transcript {path} is missing. If it turns up, `quoth heal` reads it."
        load("quoth.capture.health:note_failure")(ctx.db, path, message, path=path, **placed(ctx))
    if moment.kind == TURN_END and not moment.only_record:
        ctx.db.skip_flushes()  # the next start catches up, should a power cut take the job
    queue_capture(ctx, path, _CHECKPOINTS.get(moment.kind, "turn"))


def wake_worker(ctx: Context, moment: Moment, reply: Reply) -> None:
    """It sweeps for sessions whose hooks never fired, and has its models warm by the prompt."""
    ctx.wake_worker()
