"""Steps at a start: the briefing, what waits for the user, and a subagent's rules."""

from __future__ import annotations

import time

from quoth.capture.queue import read_pending
from quoth.delivery.briefing.brief import brief
from quoth.delivery.briefing.section import BriefingState, note_shown
from quoth.delivery.briefing.sections import instructions
from quoth.delivery.hints.ahead import load_ahead
from quoth.delivery.hints.context import note_briefing
from quoth.doors.hooks import compaction
from quoth.errors import StoreError
from quoth.ledger.hook_faults import mark_told, note_fault
from quoth.ledger.records import short
from quoth.ledger.store import local, memories, reads
from quoth.ledger.text import shortened, visible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply
    from quoth.ledger.records import Memory


_CATCH_UP_SECONDS = 1.0

_LISTED = 3
_WHOLE = 300  # characters; part of a longer proposal is no ground to approve it

_FRAME = 200  # room for the tags, the heading and the count


def give_briefing(ctx: Context, event: HookEvent, reply: Reply) -> None:
    try:
        caught_up = read_pending(ctx, time.monotonic() + _CATCH_UP_SECONDS, event.transcript)
    except StoreError as error:  # a store that cannot be written can still be read
        where = f"{event.host} {event.name} hook (catching up)"
        note_fault(ctx.home, where, str(error), passing=error.busy)
        caught_up = False
    unit, written = "bytes" if reply.in_bytes else "characters", time.time()
    briefing = brief(ctx, reply.room, unit, host=event.host, caught_up=caught_up)

    def delivered() -> None:
        mark_told(ctx.home, before=written)
        fresh = event.source not in ("resume", "fork")
        with ctx.db:
            briefing.delivered()
            note_shown(ctx, briefing.ids, fresh=fresh)
            note_briefing(ctx, briefing.text, fresh=fresh, began=written)
        compaction.settle(ctx.db, event)

    if reply.add(briefing.text, delivered):
        reply.notify(briefing.notice)


def announce_proposals(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """Tell the user what waits for review.

    Only this agent's own proposals: a model can run a hook and read its answer.
    """
    readable = ctx.readable
    newest = memories.listed(ctx.db, readable, status="pending", limit=_LISTED)
    if not newest or event.source == "compact":
        return
    count = sum(memories.count_memories(ctx.db, readable, "pending").values())
    waits = "1 proposal waits" if count == 1 else f"{count} proposals wait"
    reply.notify(
        f"quoth: {waits} for you. Type `@quoth approve ID` or `@quoth reject ID`, "
        "or run `quoth review` in a terminal."
    )
    for memory in newest:
        reply.notify(visible(f"  {short(memory.id)}  {_described(ctx, readable, memory)}"))


def announce_download(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if notice := local.get(ctx.db, local.MODEL_NOTICE):
        reply.notify(notice)
        reply.afterwards.append(lambda: local.put(ctx.db, local.MODEL_NOTICE, ""))


def _described(ctx: Context, readable: list[int], memory: Memory) -> str:
    text = " ".join(memory.text.split())
    target = memory.meta.get("proposes", {}).get("target") or memory.subject
    replaced = (" ".join(r.text.split()) for r in reads.by_ids(ctx.db, readable, [target or ""]))
    old = "".join(f' "{shortened(words, 80)}"' for words in replaced)
    if "proposes" in memory.meta:
        return text + old
    if len(text) > _WHOLE or "check" in memory.data:
        return f"{memory.kind}; see `quoth pending` for all of it"
    from quoth.access.roster.rights import pair_in_words  # few starts get this far

    whom = [f", for {pair_in_words(ctx.db, pair)}" for pair in memory.meta.get("shares", ())]
    what = " ".join([memory.kind, memory.data.get("label", "")]).strip()
    return f'{what}{"".join(whom)}: "{text}"' + (f", in place of{old}" if old else "")


def give_rules(ctx: Context, event: HookEvent, reply: Reply) -> None:
    # With no files: not every kind of subagent reads its host's instruction files.
    page = BriefingState(ctx, event.host, True, reply.room)
    page.files = None
    section = instructions(ctx, page)
    room, lines = reply.room - _FRAME, []
    for item in sorted(section.items, key=lambda item: item.priority):
        if (size := reply.size(item.text) + 1) <= room:
            lines.append(item.text)
            room -= size
    if left := section.more + len(section.items) - len(lines):
        lines.append(f"({left:,} more left out: `{section.hint}`)")
    if lines:
        reply.add("\n".join([f"<quoth-rules>\n## {section.title}", *lines, "</quoth-rules>"]))


def wake_worker(ctx: Context, event: HookEvent, reply: Reply) -> None:
    """Start the worker, once this hook no longer needs the store's lock.

    It sweeps for sessions whose hooks never fired, and has its models warm by the prompt.
    """
    reply.afterwards += [lambda: load_ahead(ctx), ctx.wake_worker]
