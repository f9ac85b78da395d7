"""The review queue, with what a person needs beside each proposal to judge it."""

from __future__ import annotations

import re
import time
from copy import copy
from dataclasses import dataclass

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.roster.rights import pair_in_words
from quoth.delivery.briefing.lines import ROOM, SHORT_ROOM, clip, memory_line, safe
from quoth.ledger.records import Memory
from quoth.ledger.redaction import redact
from quoth.ledger.store import reads
from quoth.ledger.text import without_hidden
from quoth.memories import review
from quoth.memories.evidence.recheck import recheck
from quoth.memories.read import in_status
from quoth.recall.search import similar

_NEGATIONS = r"\b(?:not|no|never|without|avoid|stop|disable[sd]?|off|deny|forbid\w*)\b|n['’]t\b"


class Proposal:
    """A pending memory. `action` is add, replace, or what it proposes to do to `target`.

    Resemblance is a hint for the person, and never decides anything.
    """

    def __init__(self, ctx: Context, memory: Memory) -> None:
        self.memory = memory
        self.id = memory.id
        self.text = memory.text
        self.author = entities.name_of(ctx.db, memory.author)
        self.audience = [pair_in_words(ctx.db, pair) for pair in review.would_reach(memory)]
        proposes = memory.meta.get("proposes", {})
        self.action: str = proposes.get("action", "replace" if memory.subject else "add")
        self.target = _memory(ctx, review.target_of(memory))
        self.successor = _memory(ctx, proposes.get("by"))
        self.labels = recheck(ctx, [memory])[0].labels
        near = [] if proposes or memory.kind == "block" else similar(ctx, memory.text)
        near = [m for m in near if m.id not in (memory.id, memory.subject) and m.kind != "summary"]
        self.contradicts = [other for other in near if _disagree(memory.text, other.text)]
        self.resembles = [other for other in near if other not in self.contradicts]

    def to_json(self) -> dict[str, object]:
        return self.memory.to_json() | {
            "action": self.action,
            "labels": self.labels,
            "proposed_by": self.author,
            "would_reach": self.audience,
            "target": self.target and self.target.to_json(),
            "successor": self.successor and self.successor.to_json(),
            "resembles": [memory.to_json() for memory in self.resembles],
            "contradicts": [memory.to_json() for memory in self.contradicts],
        }


def pending(ctx: Context, limit: int | None = None) -> list[Proposal]:
    """Newest first."""
    wide = _widest(ctx)
    return [Proposal(wide, memory) for memory in review.waiting(ctx, limit)]


def proposal(ctx: Context, id: str) -> Proposal:
    return Proposal(_widest(ctx), in_status(ctx, id, "pending"))


def _widest(ctx: Context) -> Context:
    """A person compares a proposal with all that they may read."""
    return ctx.replace(agent=None) if ctx.caller.is_person else ctx


def _memory(ctx: Context, id: str | None) -> Memory | None:
    found = reads.by_ids(ctx.db, ctx.readable, [id]) if id else []
    return next((r for r in recheck(ctx, found) if isinstance(r, Memory) and not r.forgotten), None)


def _disagree(one: str, other: str) -> bool:
    """Whether two similar statements differ in a negation or in their numbers."""
    negated = [bool(re.search(_NEGATIONS, text, re.IGNORECASE)) for text in (one, other)]
    numbers = [set(re.findall(r"\d+(?:\.\d+)*", text)) for text in (one, other)]
    return negated[0] != negated[1] or (all(numbers) and numbers[0] != numbers[1])


# What a proposal's words become once approved: in the store, and in a briefing.


@dataclass(frozen=True)
class AsBriefed:
    """`text` is stored and `line` is briefed. `cut` is the end that the line has no room for."""

    text: str
    line: str
    cut: str
    is_altered: bool  # marks that could pass for quoth's own are changed in the line


def as_briefed(proposal: Memory, words: str) -> AsBriefed:
    """How a proposal would be stored and briefed if approved with `words`, which may be its own."""
    live = copy(proposal)
    live.text = redact(without_hidden(words)).strip()
    if live.text != proposal.text or live.stored_trust == "inferred":
        live.stored_trust = "approved"
    is_standing = live.meta.get("keeps_pin") or live.data.get("cues", {}).get("always")
    room = ROOM if live.kind == "rule" or is_standing else SHORT_ROOM
    shown, is_cut = clip(live.text, room)
    return AsBriefed(
        text=live.text,
        line=memory_line(live, time.time(), room=room),
        cut=live.text[len(shown.removesuffix("…").rstrip()) :].strip() if is_cut else "",
        is_altered=safe(shown).split() != shown.split(),
    )
