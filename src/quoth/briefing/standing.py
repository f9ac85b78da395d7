"""Standing instructions, rules, and whatever is pinned."""

from __future__ import annotations

from quoth.access.colleagues import without_colleagues
from quoth.briefing.section import NEEDED, USEFUL, Section
from quoth.model.times import DAY, ago
from quoth.store import reads, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page

_RULES = 60
_CANDIDATES = 200
_SHOWN = 8
_REPEAT_WORTH = 30 * DAY


def instructions(ctx: Context, page: Page) -> Section:
    """A person's rules never fade. What they said in passing gives way, unless they repeat it."""
    db, view = ctx.db, without_colleagues(ctx, page.view)
    fixed = reads.memories(db, view, kinds=["rule"], pinned=True, limit=_RULES)
    fixed += transcripts.newest(db, view, "rule", "not quoted", _RULES)
    said = transcripts.newest(db, view, "rule", "quoted", _CANDIDATES)
    repeats = transcripts.repeats(db, [memory.id for memory in said])

    def recency(id: str, time: float) -> float:
        count, last = repeats.get(id, (0, time))
        return max(time, last) + min(count, 6) * _REPEAT_WORTH

    # The newest always shows, since it may reverse one that was often repeated.
    best = said[:3] + sorted(said[3:], key=lambda m: -recency(m.id, m.time))[: _SHOWN - 3]
    items = page.items(fixed, lambda memory: NEEDED - (1 if memory.pinned else 0.1))
    items += page.items(
        best,
        lambda memory: NEEDED - 0.5 if memory in said[:3] or memory.id in repeats else USEFUL - 1,
        lambda memory: [
            f"said {count + 1} times, last {ago(max(last, memory.time), page.now)}"
            for count, last in filter(None, [repeats.get(memory.id)])
        ],
    )
    offered = len({memory.id for memory in (*fixed, *best)})
    total = transcripts.count(db, view, ["rule"]) if offered else 0
    title = "Standing instructions" + " (where two disagree, the newer holds)" * (len(items) > 1)
    return Section(title, items, more=total - offered, hint="quoth list --kind rule")


def pinned(ctx: Context, page: Page) -> Section:
    found = reads.memories(ctx.db, page.view, pinned=True, limit=_RULES)
    others = [memory for memory in found if memory.kind not in ("block", "letter")]
    return Section("Pinned", page.items(others, NEEDED - 0.2), hint="quoth list")
