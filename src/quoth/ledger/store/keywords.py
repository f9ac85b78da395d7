"""The keyword index: which entries hold a stem. SQLite stems for both databases."""

from __future__ import annotations

import _sqlite3 as sqlite3  # as in `store.sqlite`
import _thread
from functools import cache

from quoth.ledger.text import index_terms, query_terms, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.postgres import Keywords


_TYPES = ("memory", "turn", "commit")
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"  # as in the migration
_turn = _thread.allocate_lock()


class Fts5:
    """The index on SQLite. Another database's has the same four methods."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def add(self, records: Mapping[int, Record]) -> None:
        """Index records by their entries' ids."""
        for type in _TYPES:
            rows = [(entry, terms_of(r)) for entry, r in records.items() if r.type == type]
            if rows:
                self.db.run_many(f"INSERT INTO {type}_keywords (rowid, terms) VALUES (?, ?)", rows)

    def remove(self, entry: int, record: Record) -> None:
        table = f"{record.type}_keywords"
        self.db.run(
            f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)",
            (entry, terms_of(record)),
        )

    def scrub(self) -> None:
        for type in _TYPES:
            self.db.run(f"INSERT INTO {type}_keywords ({type}_keywords) VALUES ('optimize')")

    def occurrences(self, circles: Sequence[int], type: str, stems: Sequence[str]) -> list[str]:
        """For each stem, an entry's id for each time it occurs, joined by commas.

        The ids cover these circles and may cover others: the caller keeps those it holds.
        """
        sql = f"SELECT group_concat(doc) FROM {type}_occurrences WHERE term = ?"
        return [self.db.value(sql, (stem,)) or "" for stem in stems]


def index_of(db: Database) -> Fts5 | Keywords:
    if db.dialect == "sqlite":
        return Fts5(db)
    from quoth.ledger.store.postgres import Keywords

    return Keywords(db)


def terms_of(record: Record) -> str:
    """What a record is found by: its text, its speaker's name, its tags and, again, its title."""
    labels = [record.data.get("name", ""), *record.data.get("tags", ())]
    return index_terms(" ".join([*map(str, labels), record.text, *[title(record.text)] * 2]))


def naming(db: Database, circles: Sequence[int], type: str, identifier: str) -> set[int]:
    """The entries that may hold an identifier, in these circles and perhaps in others."""
    joined = identifier.replace("_", "")
    term = max(query_terms(joined), key=len, default=joined)  # a name may be a stop word
    found = index_of(db).occurrences(circles, type, stems([term])[0])
    return {int(id) for ids in found for id in ids.split(",") if id}


def scrub(db: Database) -> None:
    """Rewrite the index, which until then only marks removed words as deleted."""
    index_of(db).scrub()


def stems(texts: Sequence[str]) -> list[list[str]]:
    """For each text, the stem of each of its words, in no particular order."""
    found: list[list[str]] = [[] for _ in texts]
    with _turn:
        scratch = _scratch()
        try:
            scratch.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(texts))
            for at, words in scratch.execute(  # of an accent by itself, nothing is left
                "SELECT doc, group_concat(term, ' ') FROM words WHERE term <> '' GROUP BY doc"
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
