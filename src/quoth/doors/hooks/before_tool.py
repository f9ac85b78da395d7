"""Before a tool: refuse a call that a rule forbids, and give hints on a file or a chore."""

from __future__ import annotations

from quoth.learning.chores import may_be_chore
from quoth.ledger.records import short
from quoth.memories.rules.enforce import broken_rule, note_stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply


def enforce(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if event.action == "shell":
        broken = broken_rule(ctx, event.folder, command=event.command)
    elif event.action == "edit":
        broken = broken_rule(ctx, event.folder, edited=event.paths)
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


def hint(ctx: Context, event: HookEvent, reply: Reply) -> None:
    is_idle = event.action == "shell" and not may_be_chore(event.command)
    if reply.room and event.action != "other" and not is_idle:
        from quoth.delivery.hints.give import before_tool  # most commands do without it

        given = before_tool(ctx, event, reply.room)
        reply.add(given.text, given.delivered)
