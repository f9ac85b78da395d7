"""Storing a model's answer, and what follows from it for the memories that are there."""

from collections.abc import Callable, Sequence
from typing import Any

from quoth.access.context import Context
from quoth.access.policy import may_change
from quoth.learning.distill.answers import Claims, Item, items, text_of
from quoth.learning.distill.prompt import Background
from quoth.ledger.records import Memory, Turn
from quoth.ledger.store import memories, reads, writes
from quoth.memories import anchors, blocks
from quoth.memories.evidence.anchors.attach import attach_anchors
from quoth.memories.evidence.quotes import Quote
from quoth.memories.lifecycle import EVENTS, propose
from quoth.memories.write import store_memories

_MAX_PARAGRAPH = 3000


class Keeper:
    def __init__(self, ctx: Context, turns: Sequence[Turn], known: Background, batch: str) -> None:
        self.ctx = ctx
        self.known = known
        self.claims = Claims(ctx, turns, batch)

    def keep(self, answer: Item, then: Callable[[], None], *, is_last: bool = True) -> list[Memory]:
        """Store an answer and call `then`, all or nothing."""
        ctx, claims, facts = self.ctx, self.claims, self.claims.facts(answer)
        drafts = [
            (memory, self.known.named(text_of(item, "replaces")))
            for part, check in (("memories", claims.statement), ("episodes", claims.episode))
            for item in items(answer, part)
            if (memory := check(item))
        ]
        attach_anchors(
            ctx, [memory for memory, _ in drafts]
        )  # this reads files, so before the write lock
        with ctx.db:
            kept = [new for memory, old in drafts for new in self._store(memory, old)]
            kept += anchors.store_facts(ctx, facts)
            for item in items(answer, "resolved"):
                quote = self.claims.quote(text_of(item, "quote"))
                old = self.known.named(text_of(item, "id"))
                if old and old.time <= (quote.turn.time if quote else self.claims.time):
                    kept += self._retire("close", old, quote)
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
        return [new, *self._retire("supersede", earlier, by=later)]

    def _retire(
        self, action: str, old: Memory, quote: Quote | None = None, by: Memory | None = None
    ) -> list[Memory]:
        """A model's opinion is enough for what a model worded. For the rest it is a proposal."""
        ctx, session = self.ctx, self.claims.session
        if [now.status for now in reads.by_ids(ctx.db, ctx.readable, [old.id])] != ["live"]:
            return []
        data = {"evidence": [quote.evidence(ctx.guild.machine)]} if quote else {}
        sources = [quote.turn.id] if quote else []
        if old.is_persons_words or not may_change(ctx, old, action):
            fields: dict[str, Any] = {"session": session, "data": data, "sources": sources}
            return [propose(ctx, action, old, "a model's reading of a session", by=by, **fields)]
        cause: dict[str, Any] = {"by": by.id} if by else {"text": "resolved, as a model read it"}
        writes.add_event(ctx.db, old.id, EVENTS[action], ctx.estate, session=session, **cause)
        return []

    def _lesson(self, item: Item) -> list[Memory]:
        text, old = text_of(item, "text"), self.known.episode(text_of(item, "id"))
        if not text or not old:
            return []
        fields: dict[str, Any] = {"subject": old.id, "time": old.time, "data": old.data}
        worded = self.claims.draft(f"{text}\n{old.text}", "experience", also=old, **fields)
        return store_memories(self.ctx, [worded])

    def _summary(self, text: str) -> list[Memory]:
        old = self.known.summary
        if not text or (old and old.text == text):
            return []
        fields: dict[str, Any] = {"subject": old and old.id, "meta": {"distilled": True}}
        return store_memories(self.ctx, [self.claims.draft(text, "summary", also=old, **fields)])

    def _context(self, text: str) -> list[Memory]:
        if not text or not self.ctx.agent:
            return []
        versions = blocks.get_block(self.ctx, blocks.CONTEXT).versions
        if any(version.time > self.claims.time for version in versions):
            return []
        fields = self.claims.fields(None)
        fields["sources"] += [version.id for version in versions]
        return [blocks.set_block(self.ctx, blocks.CONTEXT, text, **fields)]
