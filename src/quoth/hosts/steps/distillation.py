"""At compaction and at a session's end: have it distilled now, even if all of it is captured."""

from __future__ import annotations

from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def queue(ctx: Context, moment: Moment, reply: Reply) -> None:
    if ctx.config["distil.backend"] != "off" and not moment.subagent:
        load("quoth.capture.distillation.queueing:queue_session")(ctx, moment.session, (), "end")
        ctx.wake_worker()
