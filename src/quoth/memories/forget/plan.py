"""What a `forget` would erase, what it would leave, and what would come back."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from quoth.ledger.blanking import blank, find, fold, said_in
from quoth.ledger.languages import spaced_out
from quoth.ledger.records import Memory, Record, derive_id, short
from quoth.ledger.redaction import BLANK, occurrences
from quoth.ledger.secret_values import is_odd
from quoth.ledger.times import to_iso

_NAMED = 5

Span = tuple[int, int]

_AROUND = string.whitespace + ".!。！" + BLANK
_CONTEXT = 60
_MOST_ODD = 10
# Numbers, versions, hashes, paths and files hold digits or symbols too.
_ORDINARY = r"[\d.,:+-]+[a-z%]{0,4}|[a-z]*[\d.]+\.\d+\S*|[\da-f]{7,12}|\S*/\S*|[\w.-]+\.[a-z]{1,4}"
_AFTER_NAME = r"(?i)\b(?:password|passphrase|pin|token|login)(?: is|:) (\w{6,})"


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


# Where some words stand in a record, and which of a record's words may be a secret.


class Wording:
    """A text however it is typed. Only scripts that space their words have whole ones."""

    def __init__(self, text: str, *, whole_words: bool) -> None:
        self.text, self.folded, self.whole_words = text.strip(), fold(text), whole_words
        # A database can look for this, whichever Unicode form the letters around it are in.
        plain = re.findall(r"[A-Za-z0-9]+", unicodedata.normalize("NFC", text))
        self.longest_word: str = max(plain, key=len, default="")[:100]

    def spans(self, text: str, outside: Collection[str] = ()) -> set[Span]:
        """Where it occurs, other than as a part of one of the longer texts `outside`."""
        found = {span for span in find(text, self.folded) if self._is_apart(text, *span)}
        for longer in filter(None, outside) if found else ():
            for start, end in occurrences(text, longer):
                found = {(a, b) for a, b in found if a < start or b > end}
        return found

    def is_in(self, record: Record, outside: Collection[str] = ()) -> bool:
        return any(self.spans(text, outside) for text in texts_of(record))

    def fields(self, record: Record, outside: Collection[str] = ()) -> Iterator[tuple[str, Span]]:
        """Each field of the data that holds it, with a span of that field's strings end to end."""
        for name, value in record.data.items():
            passed = 0
            for text in said_in({name: value}):
                yield from ((name, (passed + a, passed + b)) for a, b in self.spans(text, outside))
                passed += len(text)

    def is_all_of(self, text: str) -> bool:
        return not blank(text, self.spans(text)).strip(_AROUND)

    def excerpt(self, record: Record) -> tuple[str, str, str]:
        """Its first occurrence in a record, between what stands before and after it."""
        for text in texts_of(record):
            if spans := self.spans(text):
                start, end = min(spans)
                before = text[max(start - _CONTEXT, 0) : start]
                return before, text[start:end], text[end : end + _CONTEXT]
        return "", "", ""

    def _is_apart(self, text: str, start: int, end: int) -> bool:
        edges = (text[max(start - 1, 0) : start + 1] if start else "", text[end - 1 : end + 1])
        is_glued = any(re.fullmatch("[A-Za-z0-9]{2}", edge) for edge in edges)
        return not (self.whole_words and is_glued)


def texts_of(record: Record) -> list[str]:
    return [record.text, *said_in(record.data)]


def odd_words(text: str) -> list[str]:
    """The words that look like a password or a key, which redaction had no name to know by."""
    words = [word.strip("\"'`()[]<>,.;:*…") for word in spaced_out(text).split()]
    odd = [
        word
        for word in words
        if len(word) >= 6
        and word.isascii()
        and re.search(r"\d|\w[!@#$%^&*]+\w", word)
        and is_odd(word)
        and not re.fullmatch(_ORDINARY, word)
    ]
    return list(dict.fromkeys([*re.findall(_AFTER_NAME, spaced_out(text)), *odd]))[:_MOST_ODD]
