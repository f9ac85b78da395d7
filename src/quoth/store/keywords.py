"""The keyword index."""

from __future__ import annotations

from quoth.model.terms import index_terms
from quoth.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Record
    from quoth.store.database import Database


def add(db: Database, records: Sequence[Record]) -> None:
    rows = [(record.seq, index_terms(record.text)) for record in records]
    db.run_many("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", rows)


def remove(db: Database, record: Record) -> None:
    db.run(
        "INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', ?, ?)",
        (record.seq, index_terms(record.text)),
    )


def scrub(db: Database) -> None:
    """Rewrite the index, which until then only marks removed words as deleted."""
    db.run("INSERT INTO keywords (keywords) VALUES ('optimize')")


def match(
    db: Database, circles: Sequence[int], terms: Sequence[str], type: str, limit: int
) -> list[tuple[int, float]]:
    """(seq, score) of the best live records in these circles that hold any of the terms."""
    if not terms:
        return []
    return db.rows(
        f"""SELECT seq, -rank FROM keywords CROSS JOIN records ON seq = keywords.rowid
        WHERE keywords MATCH ? AND circle IN ({numbers(circles)}) AND type = ? AND status = 'live'
        ORDER BY rank LIMIT ?""",
        (" OR ".join(f'"{term}"' for term in terms), type, limit),
    )
