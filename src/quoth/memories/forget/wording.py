"""Where some words stand in a record, and which of a record's words may be a secret."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Collection, Iterator

from quoth.ledger.blanking import blank, find, fold, said_in
from quoth.ledger.records import Record
from quoth.ledger.redaction import BLANK, occurrences
from quoth.ledger.secret_values import is_odd

Span = tuple[int, int]

_AROUND = string.whitespace + ".!。！" + BLANK
_CONTEXT = 60
_MOST_ODD = 10
# Numbers, versions, hashes, paths and files hold digits or symbols too.
_ORDINARY = r"[\d.,:+-]+[a-z%]{0,4}|[a-z]*[\d.]+\.\d+\S*|[\da-f]{7,12}|\S*/\S*|[\w.-]+\.[a-z]{1,4}"
_AFTER_NAME = r"(?i)\b(?:password|passphrase|pin|token|login)(?: is|:) (\w{6,})"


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
    words = [word.strip("\"'`()[]<>,.;:*…") for word in text.split()]
    odd = [
        word
        for word in words
        if len(word) >= 6
        and word.isascii()
        and re.search(r"\d|\w[!@#$%^&*]+\w", word)
        and is_odd(word)
        and not re.fullmatch(_ORDINARY, word)
    ]
    return list(dict.fromkeys([*re.findall(_AFTER_NAME, text), *odd]))[:_MOST_ODD]
