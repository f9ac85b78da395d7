"""What colleagues have shared that must not pass for the user's own."""

from __future__ import annotations

import time

from quoth.access.colleagues import mark_colleagues, team_pairs
from quoth.briefing.lines import memory_line
from quoth.briefing.section import USEFUL, Section
from quoth.model.audience import unpair
from quoth.store import circles, reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page
    from quoth.model.records import Memory

_RULES_SHOWN = 8
_HANDOFFS_READ = 200


def their_rules(ctx: Context, page: Page) -> Section:
    rules = _theirs(ctx, page.view, "rule", None)
    items = page.items(rules[:_RULES_SHOWN], USEFUL)
    page.offered.update(rule.id for rule in rules)
    title = "Colleagues' rules (theirs, not the user's)"
    return Section(title, items, more=len(rules[_RULES_SHOWN:]), hint="quoth list --kind rule")


def handoffs(ctx: Context) -> list[Memory]:
    """Where each colleague who opted in left off on this project, newest first."""
    latest: dict[str | None, Memory] = {}
    for memory in _theirs(ctx, ctx.view, "summary", _HANDOFFS_READ):
        latest.setdefault(memory.colleague, memory)
    return list(latest.values())


def handoff_lines(memories: list[Memory]) -> str:
    lines = [memory_line(m, time.time(), [f"from {m.colleague}"], room=1200) for m in memories]
    none = "No colleague has shared where they left off. They opt in with `sync.team_brief`."
    return "\n".join(["# Where colleagues left off", *lines]) if lines else none


def _theirs(ctx: Context, view: list[int], kind: str, limit: int | None) -> list[Memory]:
    if not (pairs := team_pairs(ctx)):
        return []
    shared = circles.naming(ctx.db, {unpair(one)[0] for one in pairs}).keys() & view
    found = reads.memories(ctx.db, sorted(shared), kinds=[kind], limit=limit)
    mark_colleagues(ctx, found)
    return [memory for memory in found if memory.colleague]
