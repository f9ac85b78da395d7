"""Recall at each prompt."""

from __future__ import annotations

from quoth.briefing.prompt import recall_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def add(ctx: Context, moment: Moment, reply: Reply) -> None:
    if moment.subagent:  # its task was written by a model
        return
    recalled = recall_for(
        ctx, moment.prompt, lambda text: reply.size(text) <= reply.room, reply.context
    )
    if reply.add(recalled.text, recalled.delivered):
        reply.notify(recalled.notice)
