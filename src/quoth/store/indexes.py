"""Keeps the search indexes in step with the ledger, inside the ledger's transaction."""

from __future__ import annotations

from quoth.store import keywords, vectors
from quoth.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Record
    from quoth.store.database import Database


def add(db: Database, records: Sequence[Record]) -> dict[int, Record]:
    """Give stored records their entries. Returns them by entry."""
    by_seq = {record.seq: record for record in records if _searchable(record)}
    if not by_seq:
        return {}
    db.run_many(
        """INSERT INTO entries (kind, name, length, seq, circle, type, status, session, time)
        SELECT ?, ?, ?, seq, circle, type, status, session, time FROM records WHERE seq = ?""",
        [(_kind(r), _name(r), len(r.text), seq) for seq, r in sorted(by_seq.items())],
    )
    rows = db.rows(f"SELECT id, seq FROM entries WHERE seq IN ({numbers(by_seq)})")
    added = {entry: by_seq[seq] for entry, seq in sorted(rows)}
    keywords.index_of(db).add(added)
    return added


def remove(db: Database, record: Record) -> None:
    if entry := _retire(db, record):
        db.run("DELETE FROM vectors WHERE entry = ?", (entry,))


def update(db: Database, before: Record, after: Record) -> None:
    """A record's state changed: its status, its readers, or some of its text was erased."""
    if (before.text, before.status, before.readers) == (after.text, after.status, after.readers):
        return
    old = _retire(db, before)
    for new in add(db, [after]):
        if before.text == after.text:
            vectors.table_of(db).copy(old, new)
    db.run("DELETE FROM vectors WHERE entry = ?", (old,))


def _retire(db: Database, record: Record) -> int:
    """Returns the entry that the record had, or 0."""
    entry: int = db.value("DELETE FROM entries WHERE seq = ? RETURNING id", (record.seq,)) or 0
    if entry:
        keywords.index_of(db).remove(entry, record)
        db.run("INSERT INTO retired_entries (entry) VALUES (?)", (entry,))
    return entry


def _searchable(record: Record) -> bool:
    return record.type in ("turn", "memory") and bool(record.text)


def _kind(record: Record) -> str:
    return "checkpoint" if "checkpoint" in record.meta else record.kind


def _name(record: Record) -> str | None:
    name = record.data.get("name") if record.type == "turn" else None
    return str(name)[:80] if name else None
