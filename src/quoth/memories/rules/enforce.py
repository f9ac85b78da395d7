"""Rules that bind: which of them a tool call breaks, and a count of what they stopped."""

from __future__ import annotations

import time

from quoth.access.other_projects import mark_other_projects
from quoth.access.scopes import mark_colleagues
from quoth.ledger.store.memories import binding_rules
from quoth.memories.rules.matching import Call
from quoth.system import counters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.ledger.records import Memory

    class Stops(TypedDict):
        count: int
        last: list[Any]  # {time, session, pattern}, newest first


_KEPT = 20


def broken_rule(
    ctx: Context, folder: str, command: str = "", edited: Sequence[str] = ()
) -> tuple[Memory, str] | None:
    """The rule that a call breaks, and by which pattern. Refusing goes before asking."""
    if not ctx.place:
        return None
    call = Call(ctx.place, folder, command, edited)
    rules = sorted(
        binding_rules(ctx.db, ctx.searchable), key=lambda r: bool(r.data["check"].get("ask"))
    )
    for rule in rules:
        if pattern := call.breaks(rule.data["check"]):
            mark_colleagues(ctx, [rule])
            mark_other_projects(ctx, [rule])
            if not rule.colleague and not rule.elsewhere:  # only the user's rules for here bind
                return rule, pattern
    return None


def note_stop(ctx: Context, rule: Memory, pattern: str) -> None:
    """Only the pattern's place in the rule is kept: the call itself is in the session's turns."""
    stop = {"time": time.time(), "session": ctx.session, "pattern": patterns(rule).index(pattern)}
    counters.add(ctx.home, rule.id, stop)


def stops(ctx: Context, rule: Memory) -> Stops:
    """What a rule has stopped on this machine."""
    found = counters.entries(ctx.home, rule.id)
    last = [stop | {"pattern": patterns(rule)[stop["pattern"]]} for stop in found[::-1][:_KEPT]]
    return {"count": len(found), "last": last}


def patterns(rule: Memory) -> list[str]:
    check = rule.data.get("check", {})
    return [*check.get("commands", ()), *check.get("paths", ())]
