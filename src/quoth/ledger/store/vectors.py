"""Vectors: a signed byte for each dimension, and a row for each passage of an entry."""

from __future__ import annotations

from quoth.ledger.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from quoth.ledger.store.database import Database, Row
    from quoth.ledger.store.postgres import Vectors

_PAGE = 2000
PASSAGE = [("entry", ">i8"), ("part", ">i8"), ("cosine", ">f8")]  # as a NumPy type
Entries = tuple[list[int], bool]  # their ids, and whether those are wanted or all the others


class Blobs:
    """Vectors on SQLite, which cannot compare them, so search holds a copy in memory.

    A database that can (`compares`) has `add`, `copy` and `cosines`, and needs no `added`.
    """

    compares = False

    def __init__(self, db: Database) -> None:
        self.db = db

    def add(self, space: int, rows: Sequence[tuple[int, int, bytes]]) -> None:
        """Store (entry, part, vector) rows. One that is there already stays."""
        self.db.run_many(
            """INSERT INTO vectors (space, entry, part, vector) VALUES (?, ?, ?, ?)
            ON CONFLICT DO NOTHING""",
            [(space, *row) for row in rows],
        )

    def copy(self, old: int, new: int) -> None:
        """Give an entry the vectors of the one that it replaces."""
        self.db.run(
            """INSERT INTO vectors (space, entry, part, vector)
            SELECT space, ?, part, vector FROM vectors WHERE entry = ?""",
            (new, old),
        )

    def cosines(
        self, space: int, circles: Sequence[int], type: str, query: bytes, only: Entries
    ) -> bytes:
        """A packed PASSAGE for each that `only` lets by, or for the nearest of them."""
        raise NotImplementedError

    def added(
        self, space: int, circles: Sequence[int], type: str, after: int, until: int
    ) -> Iterator[list[Row]]:
        """Pages of (entry, part, vector) for the rows stored between two ids."""
        # The first time, walk the circles; from then on, only what is new.
        tables = "vectors v CROSS JOIN entries e" if after else "entries e CROSS JOIN vectors v"
        key, start = ("v.id", after) if after else ("e.id", 0)
        last = until if after else self.db.value("SELECT MAX(id) FROM entries") or 0
        for low in range(start, last, _PAGE):
            yield self.db.rows(
                f"""SELECT entry, part, vector FROM {tables} ON e.id = entry
                WHERE circle IN ({numbers(circles)}) AND type = ? AND space = ?
                AND {key} > ? AND {key} <= ? AND v.id + 0 <= ?""",
                (type, space, low, low + _PAGE, until),
            )


def table_of(db: Database) -> Blobs | Vectors:
    if db.dialect == "sqlite":
        return Blobs(db)
    from quoth.ledger.store.postgres import Vectors

    return Vectors(db)
