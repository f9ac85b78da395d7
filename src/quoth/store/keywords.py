"""The keyword index: which entries hold a stem. All ranking is done above it."""

from __future__ import annotations

from quoth.model.terms import index_terms, title
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from quoth.model.records import Record
    from quoth.store.database import Database

_TYPES = ("memory", "turn")
_INDEXES = {
    "sqlite": "quoth.store.keywords:Fts5",
    "postgres": "quoth.store.postgres_search:Keywords",
}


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


def index_of(db: Database) -> Fts5:
    index: Fts5 = load(_INDEXES[db.dialect])(db)
    return index


def terms_of(record: Record) -> str:
    """What a record is found by: its text, its speaker's name, its tags and, again, its title."""
    labels = [record.data.get("name", ""), *record.data.get("tags", ())]
    return index_terms(" ".join([*map(str, labels), record.text, *[title(record.text)] * 2]))


def scrub(db: Database) -> None:
    """Rewrite the index, which until then only marks removed words as deleted."""
    index_of(db).scrub()
