"""Storing a model's checked answer, and closing, replacing or counting the memories it names."""

from collections.abc import Callable, Sequence
from typing import Any

from quoth.access.context import Context
from quoth.access.policy import may_change
from quoth.learning.distill.answers import Claims, Item, anchor_lessons, items, targets_of, text_of
from quoth.learning.distill.prompt import Background, is_shown_whole
from quoth.learning.distill.queue import PREFERENCE
from quoth.ledger.payloads import Meta
from quoth.ledger.records import Event, Memory, Record, Turn, derive_id
from quoth.ledger.store import memories, reads, writes
from quoth.memories import anchors, blocks
from quoth.memories.evidence.anchors.attach import attach_anchors
from quoth.memories.evidence.quotes import VOICES, Quote
from quoth.memories.lifecycle import EVENTS, propose
from quoth.memories.write import store_memories

REPEATED = "repeated"  # the target of the event that counts a repeat
_MAX_PARAGRAPH = 3000


class Keeper:
    def __init__(self, ctx: Context, turns: Sequence[Turn], known: Background, batch: str) -> None:
        self.ctx = ctx
        self.known = known
        self.claims = Claims(ctx, turns, batch)

    def keep(self, answer: Item, then: Callable[[], None], *, is_last: bool = True) -> list[Memory]:
        """Store an answer and call `then`, all or nothing."""
        ctx, claims, facts = self.ctx, self.claims, self.claims.facts(answer)
        checked = [
            (memory, item)
            for part, check in (("memories", claims.statement), ("episodes", claims.episode))
            for item in items(answer, part)
            if (memory := check(item))
        ]
        # With no quote, nothing tells which of several sessions it is from.
        checked = [(m, item) for m, item in checked if m.evidence or self.known.session]
        drafts = [(memory, self.known.named(text_of(item, "replaces"))) for memory, item in checked]
        # These read files, so they come before the write lock.
        anchor_lessons(ctx, [(memory, targets_of(item.get("when"))) for memory, item in checked])
        attach_anchors(ctx, [memory for memory, _ in drafts])
        with ctx.db:
            kept = [new for memory, old in drafts for new in self._store(memory, old)]
            kept += anchors.store_facts(ctx, facts)
            for item in items(answer, "again"):
                self._repeat(item)
            for item in items(answer, "resolved"):
                quote = self.claims.quote(text_of(item, "quote"))
                old = self.known.named(text_of(item, "id"))
                if old and old.time <= (quote.turn.time if quote else self.claims.time):
                    kept += self._retire(old, quote)
            kept += [new for item in items(answer, "lessons") for new in self._lesson(item)]
            kept += self._summary(text_of(answer, "summary", _MAX_PARAGRAPH))
            kept += self._context(text_of(answer, "context", _MAX_PARAGRAPH)) if is_last else []
            then()
        return kept

    def _store(self, memory: Memory, old: Memory | None) -> list[Memory]:
        same = memories.same_text(self.ctx.db, self.ctx.searchable, memory.text)
        if any(other.time >= memory.time for other in same):  # whatever became of that one stands
            return []
        # Going back to an earlier statement makes it the newest again.
        twins = [
            m
            for m in same
            if (m.status, m.stored_trust, m.readers)
            == ("live", memory.stored_trust, memory.readers)
        ]
        if old and twins and twins[-1].id != old.id and twins[-1].kind == memory.kind:
            memory.subject = twins[-1].id
        [new] = store_memories(self.ctx, [memory], anchored=True)
        if not old or new.id == old.id or new.status != "live":
            return [new]
        # An old session never overrides a newer one.
        earlier, later = (old, new) if old.time <= memory.time else (new, old)
        return [new, *self._retire(earlier, by=later)]

    def _retire(
        self, old: Memory, quote: Quote | None = None, by: Memory | None = None
    ) -> list[Memory]:
        why = f"{'replaced' if by else 'resolved'}, as a model read it"
        session = quote.turn.session if quote else self.claims.session
        return retire(self.ctx, old, why, by=by, quote=quote, session=session)

    def _repeat(self, item: Item) -> None:
        """Only the user can repeat their own wish."""
        if old := self.known.named(text_of(item, "id")):
            is_theirs = old.is_persons_words or old.kind == "rule" or PREFERENCE in old.tags
            quote = self.claims.quote(text_of(item, "quote"), ["user"] if is_theirs else VOICES)
            if quote and self.ctx.owns(old.readers):
                count_repeat(self.ctx, old, quote.turn, quote)

    def _lesson(self, item: Item) -> list[Memory]:
        text, old = text_of(item, "text"), self.known.episode(text_of(item, "id"))
        if not text or not old:
            return []
        fields: dict[str, Any] = {"subject": old.id, "time": old.time, "data": old.data}
        worded = self.claims.draft(f"{text}\n{old.text}", "experience", also=old, **fields)
        return store_memories(self.ctx, [worded])

    def _summary(self, text: str) -> list[Memory]:
        old = self.known.summary
        if not text or not self.known.session or (old and old.text == text):
            return []
        fields: dict[str, Any] = {"subject": old and old.id, "meta": {"distilled": True}}
        return store_memories(self.ctx, [self.claims.draft(text, "summary", also=old, **fields)])

    def _context(self, text: str) -> list[Memory]:
        if not text or not self.known.context:
            return []
        versions = blocks.get_block(self.ctx, blocks.CONTEXT).versions
        if any(version.time > self.claims.time for version in versions):
            return []
        fields = self.claims.fields(None)
        fields["meta"] = {"distilled": True}
        fields["sources"] += [version.id for version in versions]
        return [blocks.set_block(self.ctx, blocks.CONTEXT, text, **fields)]


def retire(
    ctx: Context,
    old: Memory,
    why: str,
    *,
    by: Memory | None = None,
    quote: Quote | None = None,
    session: str | None = None,
) -> list[Memory]:
    """Close a live memory, or have `by` supersede it. Returns the proposal, if that is all it is.

    A model's opinion is enough for what a model worded, and for nothing else. To replace a memory,
    it must also have been shown all of it.
    """
    if [now.status for now in reads.by_ids(ctx.db, ctx.readable, [old.id])] != ["live"]:
        return []
    action = "supersede" if by else "close"
    if old.is_persons_words or not may_change(ctx, old, action) or (by and not is_shown_whole(old)):
        data = {"evidence": [quote.evidence(ctx.guild.machine)]} if quote else {}
        sources = [quote.turn.id] if quote else []
        fields: dict[str, Any] = {"session": session, "data": data, "sources": sources}
        return [propose(ctx, action, old, why, by=by, **fields)]
    cause: dict[str, Any] = {"by": by.id} if by else {}
    writes.add_event(ctx.db, old.id, EVENTS[action], ctx.estate, text=why, session=session, **cause)
    return []


def count_repeat(ctx: Context, memory: Memory, said: Record, quote: Quote | None = None) -> None:
    """Note that the session of `said` says the same again. A session counts once."""
    counted = (e for e in writes.events_on(ctx.db, memory.id) if e.meta.get("target") == REPEATED)
    if said.session in (memory.session, *(event.session for event in counted)):
        return
    meta: Meta = {"target": REPEATED}
    if quote:
        meta["said"] = {"turn": quote.turn.id, "span": list(quote.span)}
    repeat = Event(
        id=derive_id(REPEATED, memory.id, said.id),
        kind="noted",
        time=said.time,
        author=ctx.estate,
        session=said.session,
        subject=memory.id,
        sources=[said.id],
        meta=meta,
    )
    writes.append(ctx.db, [repeat])
