"""Keeps the search indexes in step with the ledger, inside the ledger's transaction."""

from __future__ import annotations

from quoth.store import keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Record
    from quoth.store.database import Database


def add(db: Database, records: Sequence[Record]) -> None:
    keywords.add(db, [record for record in records if _searchable(record)])


def remove(db: Database, record: Record) -> None:
    if _searchable(record):
        keywords.remove(db, record)


def update(db: Database, before: Record, after: Record) -> None:
    """A record's state changed: its status, its readers, or some of its text was erased."""
    if before.text != after.text:
        remove(db, before)
        add(db, [after])


def _searchable(record: Record) -> bool:
    return record.type in ("turn", "memory") and bool(record.text)
