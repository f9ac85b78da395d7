"""Open work: todos and questions, carried from session to session until closed or stale."""

from __future__ import annotations

from quoth.briefing.section import NEEDED, USEFUL, Section
from quoth.briefing.sessions import last_sessions
from quoth.model.records import OPEN_WORK
from quoth.model.times import DAY
from quoth.store import reads, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page
    from quoth.model.records import Memory

_CANDIDATES = 60
_SHOWN = 12
# Counted back from the latest work here, so that a holiday makes nothing stale.
_TASK_LASTS = 7 * DAY
_TODO_LASTS = 45 * DAY


def open_work(ctx: Context, page: Page) -> Section | None:
    found = reads.memories(ctx.db, page.view, kinds=OPEN_WORK, limit=_CANDIDATES)
    if not found:
        return None
    last = next(iter(last_sessions(page)), None)
    latest = max(found[0].time, last.time if last else 0)

    def is_carried(memory: Memory) -> bool:
        if not last or memory.session == last.session:
            return False
        return bool(memory.time < last.data["recap"]["started"])

    def is_stale(memory: Memory) -> bool:
        lasts = _TASK_LASTS if "by_code" in memory.meta else _TODO_LASTS
        return latest - memory.time > lasts and not (last and memory.session == last.session)

    page.left_out |= {m.id: "stale" for m in found if is_stale(m) and m.id not in page.offered}
    fresh = [memory for memory in found if not is_stale(memory) and memory.id not in page.offered]
    # This branch first, then the newest; one task list stays in its own order.
    began: dict[str, float] = {}
    for memory in fresh:
        began.setdefault(_group(memory), memory.time)
    branch = ctx.branch
    fresh.sort(key=lambda m: (m.branch not in (None, branch), -began[_group(m)], m.seq))
    shown = fresh[:_SHOWN]
    items = page.items(
        shown,
        lambda memory: NEEDED - 0.8 if memory in shown[:3] else USEFUL - 1,
        lambda memory: ["carried"] * is_carried(memory),
        room=300,
    )
    offered = sum(memory.id in page.offered for memory in found)
    total = transcripts.count(ctx.db, page.view, OPEN_WORK)
    return Section("Open work", items, more=total - offered, hint="quoth due")


def _group(memory: Memory) -> str:
    return memory.session or "" if "by_code" in memory.meta else memory.id
