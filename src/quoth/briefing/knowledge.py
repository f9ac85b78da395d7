"""What has been decided and learnt."""

from __future__ import annotations

from quoth.briefing.section import USEFUL, Section
from quoth.model.times import DAY
from quoth.store import reads, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.briefing.section import Page
    from quoth.model.records import Memory

_CANDIDATES = 40
_POINT_WORTH = 14 * DAY  # a point of importance keeps a memory as fresh as this


def decisions(ctx: Context, page: Page) -> Section:
    kinds = ("decision", "gotcha", "lesson")
    return _section(ctx, page, "Decisions and gotchas", kinds, [], 12, USEFUL)


def notes(ctx: Context, page: Page) -> Section:
    summaries = transcripts.newest(ctx.db, page.view, "summary", "not checkpoints", 1)
    recent = [m for m in summaries if not page.sessions or m.time > page.sessions[0].time]
    return _section(ctx, page, "Facts and notes", ("fact", "note"), recent, 8, USEFUL + 0.7)


def _section(
    ctx: Context,
    page: Page,
    title: str,
    kinds: Sequence[str],
    first: list[Memory],
    limit: int,
    priority: float,
) -> Section:
    found = reads.memories(ctx.db, page.view, kinds=kinds, limit=_CANDIDATES)
    fresh = [memory for memory in found if memory.id not in page.offered]
    fresh.sort(key=lambda m: -(m.time + (m.importance + m.is_persons_words) * _POINT_WORTH))
    items = page.items(first + fresh[:limit], priority, room=300)
    total = len(found) if len(found) < _CANDIDATES else transcripts.count(ctx.db, page.view, kinds)
    offered = sum(memory.id in page.offered for memory in found)
    return Section(title, items, more=total - offered, hint="quoth search")
