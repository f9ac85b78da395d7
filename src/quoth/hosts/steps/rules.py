"""Before a tool: refuse a call that one of the user's rules forbids."""

from __future__ import annotations

from quoth.evidence.rules import broken_rule, note_stop
from quoth.model.ids import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def enforce(ctx: Context, moment: Moment, reply: Reply) -> None:
    if moment.action == "shell":
        broken = broken_rule(ctx, moment.folder, command=moment.command)
    elif moment.action == "edit":
        broken = broken_rule(ctx, moment.folder, edited=moment.paths)
    else:
        return
    if not broken:
        return
    rule, pattern = broken
    words = " ".join(rule.text.split())[:2000]
    reason = f'The user\'s rule in quoth [{short(rule.id)}]: "{words}" (it covers `{pattern}`).'
    if rule.data["check"].get("ask"):
        reply.ask(f"{reason} This call needs their consent.")
    else:
        reply.deny(f"{reason} Follow the rule, or ask the user. Do not work around it.")
    note_stop(ctx, rule, pattern)
