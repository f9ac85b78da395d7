"""The briefing's short sections. Each takes (ctx, page) and gives a Section or None."""

from __future__ import annotations

import time

from quoth.access.scopes import mark_colleagues, team_pairs, without_colleagues
from quoth.delivery.briefing.lines import SHORT_ROOM, marked, memory_line, safe
from quoth.delivery.briefing.section import NEEDED, URGENT, USEFUL, Item, Section
from quoth.delivery.briefing.sessions import last_sessions
from quoth.ledger.hook_faults import hook_faults
from quoth.ledger.kinds import OPEN_WORK, in_section
from quoth.ledger.records import unpair
from quoth.ledger.store import circles, failures, jobs
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.times import DAY, ago
from quoth.memories.blocks import CONTEXT, list_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.ledger.records import Memory
    from quoth.memories.blocks import Block


_FAILURES_SHOWN = 3
_RECURRING = 3  # a fault that passes by itself is worth telling only when it keeps coming back
_ROOM = 400
_FEW = 5

_SHARE = 0.35  # of the cap, counted in bytes, which no host's unit exceeds
_MOST = 12_000
_SMALLEST = 250

_RULES = 60
_RULE_CANDIDATES = 200
_RULES_SHOWN = 8
_REPEAT_WORTH = 30 * DAY

_WORK_CANDIDATES = 60
_WORK_SHOWN = 12
# Counted back from the latest work here, so that a holiday makes nothing stale.
_TASK_LASTS = 7 * DAY
_TODO_LASTS = 45 * DAY

_KNOWLEDGE_CANDIDATES = 40
_POINT_WORTH = 14 * DAY  # a point of importance keeps a memory as fresh as this

_TEAM_RULES_SHOWN = 8
_HANDOFFS_READ = 200


def faults(ctx: Context, page: BriefingState) -> Section:
    """A hook's fault is told once; one that lasts, until it is mended."""
    found = [
        f"The {name} failed {ago(fault['time'], page.now)}: {fault['message']}"
        for name, fault in hook_faults(ctx.home).items()
        if not fault["told"] and (not fault["passing"] or fault["count"] >= _RECURRING)
    ]
    lasting = failures.listed(ctx.db).values()
    found += [fault["message"] for fault in lasting if ctx.concerns(fault.get("project"))]
    found += [
        f"A {job.kind} job failed: {job.error} `{job.retry_command}` retries it."
        for job in jobs.failed(ctx.db)
        if ctx.concerns(job.arguments.get("project"))
    ]
    found = list(dict.fromkeys(found))
    items = [Item(f"- {safe(text[:_ROOM])}", priority=URGENT) for text in found[:_FAILURES_SHOWN]]
    title = "Failures in quoth (tell the user that `quoth doctor` has the fixes)"
    return Section(title, items, more=len(found) - len(items), hint="quoth status")


def kept_apart(ctx: Context, page: BriefingState) -> Section | None:
    """While a project holds little, the memory that is missed may be a neighbour's."""
    if len(page.offered) >= _FEW or ctx.in_chat:
        return None
    from quoth.access.roster.projects import related  # most briefings never need it

    pointer = related(ctx)
    return Section("", [Item(safe(pointer), priority=NEEDED)]) if pointer else None


def core_blocks(ctx: Context, page: BriefingState) -> Section:
    """Short blocks are whole, and the long ones split the rest evenly."""
    blocks = [block for block in list_blocks(ctx, page.view) if block.text]
    page.offered.update(version.id for block in blocks for version in block.versions)
    budget = int(min(page.cap * _SHARE, _MOST))
    fitting = blocks[: max(budget // _SMALLEST, 1)]
    texts = {}
    for done, block in enumerate(sorted(fitting, key=lambda block: len(block.text.encode()))):
        texts[block.label] = _shown(block, page.now, budget // (len(fitting) - done))
        budget -= len(texts[block.label].encode())
    # Distillation keeps `context` filled, so it counts as part of the usual size.
    items = [Item(texts[b.label], b.id, NEEDED, extra=b.label != CONTEXT) for b in fitting]
    return Section("Core blocks", items, more=len(blocks) - len(fitting), hint="quoth block list")


def _shown(block: Block, now: float, room: int) -> str:
    latest, label = block.versions[-1], safe(block.label)
    head = marked(f"{label}:", ["block", block.trust], latest.time, latest.id, now)
    body = "".join(f"\n  | {safe(line)}" for line in block.text.splitlines() if line.strip())
    if len((head + body).encode()) <= room:
        return head + body
    tail = f"…\n  (an excerpt: `quoth block get {label}`)"
    left = max(room - len((head + tail).encode()), 0)
    return head + body.encode()[:left].decode(errors="ignore") + tail


def instructions(ctx: Context, page: BriefingState) -> Section:
    """A person's rules never fade. What they said in passing gives way, unless they repeat it."""
    db, view = ctx.db, without_colleagues(ctx, page.view)
    fixed = stored_memories.listed(db, view, kinds=["rule"], pinned=True, limit=_RULES)
    fixed += stored_memories.newest_of_kind(db, view, "rule", "not quoted", _RULES)
    said = stored_memories.newest_of_kind(db, view, "rule", "quoted", _RULE_CANDIDATES)
    repeats = stored_memories.repeats(db, [memory.id for memory in said])

    def recency(id: str, time: float) -> float:
        count, last = repeats.get(id, (0, time))
        return max(time, last) + min(count, 6) * _REPEAT_WORTH

    # The newest always shows, since it may reverse one that was often repeated.
    best = said[:3] + sorted(said[3:], key=lambda m: -recency(m.id, m.time))[: _RULES_SHOWN - 3]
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
    total = stored_memories.count(db, view, ["rule"]) if offered else 0
    title = "Standing instructions" + (
        " (where two disagree, the newer holds)" if len(items) > 1 else ""
    )
    return Section(title, items, more=total - offered, hint="quoth list --kind rule")


def pinned(ctx: Context, page: BriefingState) -> Section:
    found = stored_memories.listed(ctx.db, page.view, pinned=True, limit=_RULES)
    others = [memory for memory in found if memory.kind not in ("block", "letter")]
    return Section("Pinned", page.items(others, NEEDED - 0.2), hint="quoth list")


def open_work(ctx: Context, page: BriefingState) -> Section | None:
    found = stored_memories.latest(ctx.db, page.searchable, OPEN_WORK, _WORK_CANDIDATES)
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
    shown = fresh[:_WORK_SHOWN]
    items = page.items(
        shown,
        lambda memory: NEEDED - 0.8 if memory in shown[:3] else USEFUL - 1,
        lambda memory: ["carried"] if is_carried(memory) else [],
        room=SHORT_ROOM,
    )
    offered = sum(memory.id in page.offered for memory in found)
    total = stored_memories.count(ctx.db, page.searchable, OPEN_WORK)
    return Section("Open work", items, more=total - offered, hint="quoth due")


def _group(memory: Memory) -> str:
    return memory.session or "" if "by_code" in memory.meta else memory.id


def decisions(ctx: Context, page: BriefingState) -> Section:
    kinds = in_section("decisions")
    return _section(ctx, page, "Decisions and gotchas", kinds, [], 12, USEFUL)


def notes(ctx: Context, page: BriefingState) -> Section:
    summaries = stored_memories.newest_of_kind(ctx.db, page.view, "summary", "not checkpoints", 1)
    recent = [m for m in summaries if not page.sessions or m.time > page.sessions[0].time]
    return _section(ctx, page, "Facts and notes", in_section("notes"), recent, 8, USEFUL + 0.7)


def _section(
    ctx: Context,
    page: BriefingState,
    title: str,
    kinds: Sequence[str],
    first: list[Memory],
    limit: int,
    priority: float,
) -> Section:
    found = stored_memories.latest(ctx.db, page.searchable, kinds, _KNOWLEDGE_CANDIDATES)
    fresh = [memory for memory in found if memory.id not in page.offered]
    fresh.sort(key=lambda m: -(m.time + (m.importance + m.is_persons_words) * _POINT_WORTH))
    items = page.items(first + fresh[:limit], priority, room=SHORT_ROOM)
    total = (
        len(found)
        if len(found) < _KNOWLEDGE_CANDIDATES
        else stored_memories.count(ctx.db, page.searchable, kinds)
    )
    offered = sum(memory.id in page.offered for memory in found)
    return Section(title, items, more=total - offered, hint="quoth search")


def their_rules(ctx: Context, page: BriefingState) -> Section:
    rules = _theirs(ctx, page.view, "rule", None)
    items = page.items(rules[:_TEAM_RULES_SHOWN], USEFUL)
    page.offered.update(rule.id for rule in rules)
    title = "Colleagues' rules (theirs, not the user's)"
    return Section(title, items, more=len(rules[_TEAM_RULES_SHOWN:]), hint="quoth list --kind rule")


def handoffs(ctx: Context) -> list[Memory]:
    """Where each colleague who opted in left off on this project, newest first."""
    latest: dict[str | None, Memory] = {}
    for memory in _theirs(ctx, ctx.searchable, "summary", _HANDOFFS_READ):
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
    found = stored_memories.listed(ctx.db, sorted(shared), kinds=[kind], limit=limit)
    mark_colleagues(ctx, found)
    return [memory for memory in found if memory.colleague]
