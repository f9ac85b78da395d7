"""After a tool: hints on an error, or on what a command printed."""

from __future__ import annotations

from quoth.delivery.hints import give
from quoth.hosts import dialect_of
from quoth.hosts.dialect import BEFORE_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply


def hint(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if not reply.room or event.action == "other":
        return
    if BEFORE_TOOL not in dialect_of(event.host).injects:  # then what was due before comes now
        late = give.before_tool(ctx, event, reply.room)
        reply.add(late.text, late.delivered)
    if event.action == "shell":
        given = give.after_command(ctx, event, reply.room)
        reply.add(given.text, given.delivered)
