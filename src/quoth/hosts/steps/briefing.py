"""The briefing: at a start, and at the next prompt where no start follows a compaction."""

from __future__ import annotations

import time

from quoth.briefing.brief import brief
from quoth.briefing.shown import note_shown
from quoth.capture.queue import catch_up
from quoth.hosts import compaction
from quoth.model.errors import StoreError
from quoth.system.faults import mark_told, note_fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply

_CATCH_UP_SECONDS = 1.0


def give(ctx: Context, moment: Moment, reply: Reply) -> None:
    try:
        caught_up = catch_up(ctx, time.monotonic() + _CATCH_UP_SECONDS, moment.transcript)
    except StoreError as error:  # a store that cannot be written can still be read
        where = f"{moment.host} {moment.event} hook (catching up)"
        note_fault(ctx.home, where, str(error), passing=error.busy)
        caught_up = False
    unit, written = "bytes" if reply.in_bytes else "characters", time.time()
    briefing = brief(ctx, reply.room, unit, host=moment.host, caught_up=caught_up)

    def delivered() -> None:
        mark_told(ctx.home, before=written)
        briefing.delivered()
        note_shown(ctx, briefing.ids, fresh=moment.source not in ("resume", "fork"))
        compaction.settle(ctx.db, moment)

    if reply.add(briefing.text, delivered):
        reply.notify(briefing.notice)
