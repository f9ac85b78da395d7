"""Where a text that is to be forgotten occurs in a record."""

import re
import string
from collections.abc import Collection, Iterator
from typing import Any

from quoth.model.records import Memory, Record

Span = tuple[int, int]

# Fields of `data` that code fills from a fixed list, so that nothing in them was said.
_NOT_SAID = ("speaker", "machine", "turn", "severity", "outcome")
_STOPS = string.whitespace + ".!。！"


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
