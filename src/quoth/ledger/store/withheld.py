"""Keyed digests of secrets and forgotten texts, by which later records have them blanked.

What stays is a keyed digest, the text's length, and ten bits about the start of its longest word.
The bits say where in a new text the digest is worth testing.
"""

from __future__ import annotations

import json
import os
import re
import time
from _blake2 import blake2b  # as in `records`
from binascii import crc32

from quoth.ledger.blanking import blank, fold, unfold
from quoth.ledger.redaction import MARK, occurrences, replace_spans
from quoth.ledger.store import local
from quoth.ledger.store.database import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, TypedDict

    from quoth.ledger.store.database import Database

    class Shape(TypedDict):
        length: int  # of the folded text
        offset: int  # of its anchor, which is the start of its longest word
        width: int  # of the anchor
        hint: int  # ten bits of the anchor's checksum
        match: str  # `anywhere`, only between `words`, or only as the `whole` of a text
        secret: bool  # it was redacted, where otherwise it was forgotten

    Entry = tuple[str, Shape]  # with the digest


KEY = "digests:key"  # in `local`
_WORD = r"[^\s!-/:-@\[-`{-~]+"
_DELETE = "DELETE FROM withheld WHERE scope = ? AND digest = ?"
_ANCHOR = 12
_HINTS = 1024
_INSIDE_WORDS = 8  # a shorter text, such as "Ann", is too likely to be part of another word
_SECRET_SECONDS = 30 * 86_400


def keyed_digest(db: Database, text: str) -> str:
    """One that no one can test a guess against without this store's key."""
    return _digest(_key(db), text)


def of_session(session: str | None) -> str:
    return f"session:{session}"


def add(
    db: Database, scope: str, texts: Iterable[str], *, secret: bool = False, whole: bool = False
) -> None:
    """Keep texts out of a scope: for good, or for a month if each is a `secret` of a session."""
    key, until = _key(db), time.time() + _SECRET_SECONDS if secret else None
    rows = [
        (scope, _digest(key, folded), json.dumps(shape), until)
        for folded in set(map(fold, texts))
        if (shape := _shape(folded, secret=secret, whole=whole))
    ]
    _put(db, rows)
    if not secret:
        db.choices += [json.dumps({"withheld": row}) for row in rows]


def replay(db: Database, line: Mapping[str, Any]) -> None:
    """Apply a line that this module wrote to the journal of `choices`."""
    if "key" in line and not local.get(db, KEY):
        local.put(db, KEY, line["key"])
    elif "withheld" in line:
        _put(db, [line["withheld"]])
    elif "allowed" in line:
        db.run(_DELETE, line["allowed"])


def note_all(db: Database) -> None:
    """Journal all that is kept out for good."""
    if key := local.get(db, KEY):
        rows = db.rows("SELECT * FROM withheld WHERE until IS NULL")
        db.choices += map(json.dumps, [{"key": key}, *({"withheld": row} for row in rows)])


def _put(db: Database, rows: Iterable[Sequence[object]]) -> None:
    db.run_many(
        """INSERT INTO withheld VALUES (?, ?, ?, ?)
        ON CONFLICT (scope, digest) DO UPDATE SET until = excluded.until
        WHERE withheld.until IS NOT NULL""",
        rows,
    )


def remove(db: Database, scopes: Iterable[str], text: str) -> bool:
    """Let a text in again. Returns whether it was kept out."""
    digest, removed = keyed_digest(db, fold(text)), False
    for scope in scopes:
        if db.rows("SELECT 1 FROM withheld WHERE scope = ? AND digest = ?", (scope, digest)):
            db.run(_DELETE, (scope, digest))
            db.choices.append(json.dumps({"allowed": [scope, digest]}))
            removed = True
    return removed


def expire(db: Database) -> None:
    db.run("DELETE FROM withheld WHERE until < ?", (time.time(),))


def drop_sessions(db: Database, sessions: Iterable[str]) -> None:
    """Nothing more of a forgotten session is stored, so its secrets need no digests."""
    sql = "DELETE FROM withheld WHERE scope = ? AND until IS NOT NULL"
    db.run_many(sql, [(of_session(session),) for session in sessions])


def load(db: Database, scopes: Sequence[str]) -> dict[str, Filter]:
    """A filter for each of these scopes that keeps anything out."""
    sql = f"SELECT scope, digest, shape FROM withheld WHERE scope IN ({marks(scopes)})"
    found: dict[str, list[Entry]] = {}
    for scope, digest, shape in db.rows(sql, scopes):
        found.setdefault(scope, []).append((digest, json.loads(shape)))
    return {scope: Filter(_key(db), entries) for scope, entries in found.items()}


class Filter:
    """Takes what one scope keeps out from texts. Each distinct word is looked at only once."""

    def __init__(self, key: bytes, entries: Sequence[Entry]) -> None:
        self.key = key
        self.entries: dict[tuple[int, int], list[Entry]] = {}
        for digest, shape in entries:
            self.entries.setdefault((shape["width"], shape["hint"]), []).append((digest, shape))
        self.widths = sorted({width for width, _ in self.entries})
        self.seen: set[str] = set()
        self.anchors: dict[str, list[str]] = {}  # the words that may hold one, and those parts

    def __call__(self, text: str) -> str:
        for is_secret in (False, True):
            if not (found := self._find(fold(text))):
                break
            spans = unfold(text, [(a, b) for a, b, secret in found if secret == is_secret])
            text = replace_spans(text, spans, lambda _: MARK) if is_secret else blank(text, spans)
        return text

    def _find(self, folded: str) -> list[tuple[int, int, bool]]:
        words = set(re.findall(_WORD, folded))
        for word in words - self.seen:
            parts = [word[at : at + n] for n in self.widths for at in range(len(word) - n + 1)]
            if anchors := [part for part in parts if _hinted(part) in self.entries]:
                self.anchors[word] = anchors
        self.seen |= words
        found = []
        for anchor in {part for word in words & self.anchors.keys() for part in self.anchors[word]}:
            for at, _ in occurrences(folded, anchor):
                for digest, shape in self.entries[_hinted(anchor)]:
                    start = at - shape["offset"]
                    end = start + shape["length"]
                    fits = _fits(folded, start, end, shape["match"])
                    if fits and digest == _digest(self.key, folded[start:end]):
                        found.append((start, end, shape["secret"]))
        return found


def _fits(folded: str, start: int, end: int, match: str) -> bool:
    if start < 0 or end > len(folded):
        return False
    if match == "whole":
        return end - start == len(folded)
    around = folded[start - 1 : start] + folded[end : end + 1]
    return match == "anywhere" or not re.search("[a-z0-9]", around)


def _shape(folded: str, *, secret: bool, whole: bool) -> Shape | None:
    """None for punctuation alone, which has no word to be found by."""
    longest = max(re.finditer(_WORD, folded), key=lambda word: len(word[0]), default=None)
    if not longest:
        return None
    width, hint = _hinted(longest[0][:_ANCHOR])
    is_short = len(folded) < _INSIDE_WORDS and folded.isascii()
    return {
        "length": len(folded),
        "offset": longest.start(),
        "width": width,
        "hint": hint,
        "match": "whole" if whole else "words" if is_short else "anywhere",
        "secret": secret,
    }


def _hinted(anchor: str) -> tuple[int, int]:
    return len(anchor), crc32(anchor.encode("utf-8", "replace")) % _HINTS


def _digest(key: bytes, text: str) -> str:
    return blake2b(text.encode("utf-8", "replace"), key=key, digest_size=8).hexdigest()


def _key(db: Database) -> bytes:
    if not (key := local.get(db, KEY)):
        with db:
            if not (key := local.get(db, KEY)):
                local.put(db, KEY, key := os.urandom(32).hex())
                db.choices.append(json.dumps({"key": key}))
    return bytes.fromhex(key)
