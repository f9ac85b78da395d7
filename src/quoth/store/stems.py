"""Words as the keyword index holds them, from SQLite's own tokenizer on either database."""

from __future__ import annotations

import _sqlite3 as sqlite3  # as in `store.sqlite`
import _thread
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"  # as in the migration
_turn = _thread.allocate_lock()


def stems(texts: Sequence[str]) -> list[list[str]]:
    """For each text, the stem of each of its words, in no particular order."""
    found: list[list[str]] = [[] for _ in texts]
    with _turn:
        scratch = _scratch()
        try:
            scratch.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
            for at, words in scratch.execute(
                "SELECT doc, group_concat(term, ' ') FROM words GROUP BY doc"
            ):
                found[at] = words.split(" ")
        finally:
            scratch.rollback()
    return found


@cache
def _scratch() -> sqlite3.Connection:
    scratch = sqlite3.connect(":memory:", check_same_thread=False)
    scratch.executescript(
        f"""PRAGMA temp_store = MEMORY;
        CREATE VIRTUAL TABLE texts USING fts5(text, content = '', tokenize = "{_TOKENIZER}");
        CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance)"""
    )
    return scratch
