"""What a `forget` would erase, what it would leave, and what would come back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from quoth.ledger.records import Memory, Record, derive_id, short
from quoth.ledger.times import to_iso
from quoth.memories.forget.wording import Span, Wording

_NAMED = 5


class Place(TypedDict):
    """A record that holds the words, which stand between `before` and `after`."""

    id: str
    type: str
    kind: str
    project: str | None
    session: str | None
    time: str
    before: str
    words: str
    after: str
    fate: Literal["erased", "blanked", "stays"]


class Withheld(NamedTuple):
    """A text to keep out of a scope from now on. See `ledger.store.withheld`."""

    scope: str
    text: str
    whole: bool = False


@dataclass
class Plan:
    """`records` go whole, `spans` and `fields` are blanked, and `voided` events are undone."""

    records: dict[str, Record] = field(default_factory=dict)
    spans: dict[str, set[Span]] = field(default_factory=dict)  # of a text
    fields: dict[str, set[tuple[str, Span]]] = field(default_factory=dict)  # of data
    voided: dict[str, Record] = field(default_factory=dict)
    sessions: set[tuple[str, str]] = field(default_factory=set)  # (project, session)
    audiences: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of what is blanked
    wordings: list[Wording] = field(default_factory=list)  # those that are erased
    found: dict[str, tuple[Record, Wording]] = field(default_factory=dict)  # all that holds any
    withheld: set[Withheld] = field(default_factory=set)
    added: list[Record] = field(default_factory=list)  # written so that nothing else is lost
    returning: list[Memory] = field(default_factory=list)  # live again afterwards
    remade: list[Record] = field(default_factory=list)  # summaries that are then written anew
    keeps_out: bool = False  # the words are also kept out of all that is stored later
    in_names: bool = False  # the text is also in a name or the charter, which stay
    left: int = 0  # matches that are someone else's to forget

    @property
    def memories(self) -> list[Memory]:
        return [record for record in self.records.values() if isinstance(record, Memory)]

    @property
    def kept(self) -> list[Memory]:
        """Memories that stay on another session's word, each under a new id."""
        return [record for record in self.added if isinstance(record, Memory)]

    @property
    def blanked(self) -> set[str]:
        return (self.spans.keys() | self.fields.keys()) - self.records.keys()

    @property
    def spared(self) -> dict[str, Record]:
        """The records in which some of the words still stand afterwards."""
        return {
            id: record
            for id, (record, wording) in self.found.items()
            if self._fate(record, wording) == "stays"
        }

    @property
    def places(self) -> list[Place]:
        """Every record that holds the words, with what becomes of them there."""
        return [self._place(record, wording) for record, wording in self.found.values()]

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.blanked or self.voided)

    @property
    def seal(self) -> str:
        """Changes when what would happen does, so that a confirmation can be bound to it."""
        others = (record.id for record in (*self.kept, *self.returning))
        return derive_id(*sorted({*self.records, *self.blanked, *self.voided, *others}))

    @property
    def spared_in_words(self) -> str:
        spared = self.spared
        ids = [short(id) for id, record in spared.items() if isinstance(record, Memory)]
        named = f" ({', '.join(ids[:_NAMED])}{', ...' if len(ids) > _NAMED else ''})" if ids else ""
        return (
            f"Other records that hold the words: {len(spared):,}{named}. "
            "`quoth forget --text TEXT` erases words everywhere."
        )

    @property
    def in_words(self) -> str:
        counted = (
            (len(self.memories), "memory", "memories"),
            (self._count("turn"), "turn", "turns"),
            (self._count("commit"), "commit message", "commit messages"),
            (len(self.blanked), "passage of a turn or reason", "passages of turns or reasons"),
            (self._changes, "change to another memory", "changes to other memories"),
        )
        return ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in counted if n)

    def to_json(self) -> dict[str, Any]:
        return {
            "memories": [memory.to_json() for memory in self.memories],
            "turns": self._count("turn"),
            "passages": len(self.blanked),
            "voided": self._changes,
            "left": self.left,
            "spared": list(self.spared),
            "places": self.places,
            "kept": [memory.to_json() for memory in self.kept],
            "returning": [memory.to_json() for memory in self.returning],
            "remade": [summary.id for summary in self.remade],
            "keeps_out": self.keeps_out,
            "seal": self.seal,
        }

    @property
    def _changes(self) -> int:
        return sum(event.subject not in self.records for event in self.voided.values())

    def _count(self, type: str) -> int:
        return sum(record.type == type for record in self.records.values())

    def _fate(self, record: Record, wording: Wording) -> Literal["erased", "blanked", "stays"]:
        is_on_erased = record.type == "event" and record.subject in self.records
        if record.id in self.records or record.id in self.voided or is_on_erased:
            return "erased"
        spans = self.spans.get(record.id, ())
        in_text = all(
            any(a <= start and end <= b for a, b in spans)
            for start, end in wording.spans(record.text)
        )
        in_data = self.fields.get(record.id, set()).issuperset(wording.fields(record))
        return "blanked" if in_text and in_data else "stays"

    def _place(self, record: Record, wording: Wording) -> Place:
        before, words, after = wording.excerpt(record)
        return {
            "id": record.id,
            "type": record.type,
            "kind": record.kind,
            "project": record.project,
            "session": record.session,
            "time": to_iso(record.time),
            "before": before,
            "words": words,
            "after": after,
            "fate": self._fate(record, wording),
        }


def is_statement(record: Record) -> bool:
    """Whether someone chose to store it, as they do not a turn, an event or a summary."""
    return isinstance(record, Memory) and record.kind != "summary"
