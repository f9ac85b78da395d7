"""Finding words however they were typed, and blanking them in a record's text and data."""

from __future__ import annotations

import re

from quoth.ledger.redaction import BLANK, occurrences, replace_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from quoth.ledger.records import Event, Record

    Span = tuple[int, int]

# Fields of `data` that code fills with ids or from a fixed list, so that nothing in them was said.
_NOT_SAID = frozenset(
    ("speaker", "machine", "turn", "severity", "outcome", "id", "fingerprint", "content", "host")
)
_LOOK_ALIKES = str.maketrans("‘’ʼ‛“”„‐‑‒–—−", "''''\"\"\"------", "\u00ad\u200b\u200c\u200d\ufeff")


def fold(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing, quotes, dashes or form."""
    return " ".join(_fold_letters(text).split())


def find(text: str, folded: str) -> list[Span]:
    """Where a folded text stands in a text."""
    return unfold(text, list(occurrences(fold(text), folded))) if folded else []


def unfold(text: str, spans: list[Span]) -> list[Span]:
    """Spans of `fold(text)` as spans of the text."""
    if not spans:
        return []
    origins: list[int] = []  # for each folded character, the one that it came from
    after_space = True
    for at, character in enumerate(text):
        for folded in _fold_letters(character):
            if not (folded.isspace() and after_space):
                origins.append(at)
            after_space = folded.isspace()
    return [(origins[start], origins[end - 1] + 1) for start, end in spans]


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with these spans blanked. Its length stays, so that quotes keep their place."""
    return replace_spans(text, spans, BLANK.__mul__)


def said_in(value: Any) -> Iterator[str]:
    """The strings of a record's data that someone may have said, in a fixed order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from said_in([value[name] for name in sorted(value) if name not in _NOT_SAID])
    elif isinstance(value, list):
        for item in value:
            yield from said_in(item)


def change_said(value: Any, change: Callable[[str], str]) -> Any:
    """A copy in which each string of `said_in` is changed, in that order."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {
            name: value[name] if name in _NOT_SAID else change_said(value[name], change)
            for name in sorted(value)
        }
    return [change_said(item, change) for item in value] if isinstance(value, list) else value


def change_record(record: Record, change: Callable[[str], str]) -> bool:
    """Change all that was said in a record. Returns whether that altered it."""
    said = [*said_in(record.data)]
    text, changed = change(record.text), [*map(change, said)]
    if (text, changed) == (record.text, said):
        return False
    new, branch = iter(changed), record.data.get("branch")
    record.text, record.data = text, change_said(record.data, lambda _: next(new))
    if record.data.get("branch") != branch:
        del record.data["branch"]  # half a name would pass for another branch's
    # A summary files its tasks and changed files under their own words.
    recap: Any = record.data.get("recap", {})
    for name in recap.keys() & {"tasks", "changed"}:
        recap[name] = {change(key): item for key, item in recap[name].items()}
    return True


def blank_fields(record: Record, events: Iterable[Event]) -> None:
    """Apply the tombstones that name a span `within` the strings of a `field` of its data."""
    data: Any = record.data
    for event in events:
        if event.kind == "forgotten" and "within" in event.meta:
            field = event.meta.get("field")
            if field == "branch":
                data.pop(field, None)
            elif field in data:
                data[field] = _blank_within(data[field], *event.meta["within"])


def differs_only_in_blanks(stored: str, new: str) -> bool:
    """Whether a text is the one that was stored, before secrets and forgotten words left it."""
    parts = re.split(rf"((?:{BLANK}|\[redacted\])+)", stored)
    if not new.startswith(parts[0]):
        return False
    position = len(parts[0])
    for number in range(1, len(parts), 2):
        hidden, kept = parts[number : number + 2]
        is_last = number == len(parts) - 2
        start = len(new) - len(kept) if is_last else new.find(kept, position + 1)
        if not is_last and new.startswith(kept, position + len(hidden)):
            start = position + len(hidden)
        gap = new[position:start]
        is_value = "[redacted]" in hidden + gap and "\n" not in gap
        if start <= position or not new.startswith(kept, start):
            return False
        if len(gap) != len(hidden) and not is_value:
            return False
        position = start + len(kept)
    return position == len(new)


def _blank_within(value: Any, start: int, end: int) -> Any:
    passed = 0

    def blank_next(text: str) -> str:
        nonlocal passed
        first, last = max(start - passed, 0), min(end - passed, len(text))
        passed += len(text)
        return blank(text, [(first, last)]) if first < last else text

    return change_said(value, blank_next)


def _fold_letters(text: str) -> str:
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFKD", normalize("NFKD", text.translate(_LOOK_ALIKES)).casefold())
