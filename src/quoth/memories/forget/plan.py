"""What a `forget` would erase and leave, and where a text occurs in a record."""

from __future__ import annotations

import re
import string
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from quoth.ledger.records import Memory, Record, derive_id, short

_NAMED = 5

Span = tuple[int, int]

# Fields of `data` that code fills from a fixed list, so that nothing in them was said.
_NOT_SAID = ("speaker", "machine", "turn", "severity", "outcome")
_STOPS = string.whitespace + ".!。！"


@dataclass
class Plan:
    """`records` go whole, `spans` are blanked in turns and reasons, `voided` events are undone."""

    records: dict[str, Record] = field(default_factory=dict)
    spans: dict[str, set[Span]] = field(default_factory=dict)
    voided: dict[str, Record] = field(default_factory=dict)
    sessions: set[tuple[str, str]] = field(default_factory=set)  # (project, session)
    audiences: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of what has spans
    patterns: list[re.Pattern[str]] = field(default_factory=list)
    spared: dict[str, Record] = field(default_factory=dict)  # hold the text, and stay as they are
    in_names: bool = False  # the text is also in a name or the charter, which stay
    left: int = 0  # matches that are someone else's to forget

    @property
    def memories(self) -> list[Memory]:
        return [record for record in self.records.values() if isinstance(record, Memory)]

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.spans or self.voided)

    @property
    def seal(self) -> str:
        """Changes when what would be erased does, so that a confirmation can be bound to it."""
        return derive_id(*sorted({*self.records, *self.spans, *self.voided}))

    @property
    def spared_in_words(self) -> str:
        ids = [short(id) for id, record in self.spared.items() if isinstance(record, Memory)]
        named = f" ({', '.join(ids[:_NAMED])}{', ...' if len(ids) > _NAMED else ''})" if ids else ""
        return (
            f"Records that say more, or belong to another project: {len(self.spared):,}{named}. "
            "`quoth forget --text TEXT` erases the words everywhere."
        )

    @property
    def in_words(self) -> str:
        shown = self.to_json()
        counted = (
            (len(self.memories), "memory", "memories"),
            (shown["turns"], "turn", "turns"),
            (shown["passages"], "passage of a turn or reason", "passages of turns or reasons"),
            (shown["voided"], "change to another memory", "changes to other memories"),
        )
        return ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in counted if n)

    def to_json(self) -> dict[str, Any]:
        return {
            "memories": [memory.to_json() for memory in self.memories],
            "turns": sum(record.type == "turn" for record in self.records.values()),
            "passages": len(self.spans.keys() - self.records.keys()),
            "voided": len(self.voided),
            "left": self.left,
            "spared": list(self.spared),
            "seal": self.seal,
        }


class Wording:
    """A text in any case and spacing. Only scripts that space their words have whole ones."""

    def __init__(self, text: str, *, whole_words: bool) -> None:
        body = r"\s+".join(map(re.escape, text.split()))
        if whole_words and text[0].isascii() and text[0].isalnum():
            body = rf"(?<![A-Za-z0-9]){body}"
        if whole_words and text[-1].isascii() and text[-1].isalnum():
            body = rf"{body}(?![A-Za-z0-9])"
        self.pattern = re.compile(body, re.IGNORECASE)
        self.longest_word = max(re.findall(r"[A-Za-z0-9]+", text), key=len, default="")[:100]

    def spans(self, text: str, outside: Collection[str] = ()) -> set[Span]:
        """Where it occurs, other than as a part of one of the longer texts `outside`."""
        found = {match.span() for match in self.pattern.finditer(text)}
        for longer in outside if found else ():
            for around in re.finditer(re.escape(longer), text) if longer in text else ():
                found = {(a, b) for a, b in found if a < around.start() or b > around.end()}
        return found

    def is_in(self, record: Record, outside: Collection[str] = ()) -> bool:
        return any(self.spans(text, outside) for text in texts_of(record))

    def is_in_data(self, record: Record) -> bool:
        return any(map(self.pattern.search, _strings(record.data)))

    def is_all_of(self, text: str) -> bool:
        return not self.pattern.sub("", text).strip(_STOPS)


def is_statement(record: Record) -> bool:
    """Whether someone chose to store it, as they do not a turn, an event or a summary."""
    return isinstance(record, Memory) and record.kind != "summary"


def texts_of(record: Record) -> list[str]:
    return [record.text, *_strings(record.data)]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for name, item in value.items() if name not in _NOT_SAID])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
