"""Closing the lessons that hints keep giving and that no session takes up. No model is asked."""

import time

from quoth.access.context import Context
from quoth.access.policy import may_change
from quoth.learning.distill.chunks import own_turns
from quoth.learning.distill.prompt import overlap, terms
from quoth.learning.distill.queue import PREFERENCE
from quoth.learning.distill.save import retire
from quoth.ledger.kinds import in_section
from quoth.ledger.records import Memory, short
from quoth.ledger.store import hints, local, memories, writes
from quoth.ledger.times import DAY

SESSIONS = 10
_OVER_SECONDS = 30 * DAY
_EVERY_SECONDS = 7 * DAY
_TAKEN_UP = 0.4  # the share of a lesson's words that one later turn holds
_CONSIDERED = 2000


def fade_lessons(ctx: Context) -> None:
    """It looks once a week, however often it is called."""
    key = f"faded:{ctx.estate}"
    if abs(time.time() - local.get(ctx.db, key, 0)) < _EVERY_SECONDS:
        return
    kinds = in_section("decisions")
    for memory in memories.listed(ctx.db, ctx.searchable, kinds=kinds, limit=_CONSIDERED):
        if _may_fade(ctx, memory) and _is_ignored(ctx, memory):
            retire(ctx, memory, f"faded: given in {SESSIONS} sessions, and none took it up")
    local.put(ctx.db, key, time.time())


def _may_fade(ctx: Context, memory: Memory) -> bool:
    """A preference is followed without a word, and a lesson on an error comes when it is needed."""
    cues = memory.data.get("cues", {})
    is_spared = memory.pinned or PREFERENCE in memory.tags or "always" in cues or "errors" in cues
    return "distilled" in memory.meta and not is_spared and may_change(ctx, memory, "close")


def _is_ignored(ctx: Context, memory: Memory) -> bool:
    """Whatever happened to it, such as a repeat or being reopened, starts the count again."""
    since = max((event.time for event in writes.events_on(ctx.db, memory.id)), default=0)
    given: dict[str, float] = {}
    for _, session, at in hints.deliveries(ctx.db, [memory.id]):
        if at > since:
            given.setdefault(session, at)
    if len(given) < SESSIONS or max(given.values()) - min(given.values()) < _OVER_SECONDS:
        return False
    ignored = 0
    for session, at in reversed(given.items()):
        later = [turn.text for turn in own_turns(ctx, session) if turn.time >= at]
        if any(short(memory.id) in t or overlap(memory, terms(t)) >= _TAKEN_UP for t in later):
            return False
        ignored += bool(later)  # a session that was not captured tells nothing
    return ignored >= SESSIONS
