"""The one place where derived tables are told that records have changed or gone.

A table that holds anything worked out from a record adds its line to `removed`, and to `changed`
if it holds any of the record's words. Both run in the transaction that changes the ledger.
"""

from __future__ import annotations

from quoth.ledger.store import entries, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

SCRUB_DUE = "scrub:due"  # in `local`: erased text may still be in the files


def removed(db: Database, records: Sequence[Record]) -> None:
    """These records, given as they were, are forgotten or have left this copy."""
    entries.remove(db, records)


def changed(db: Database, before: Record, after: Record) -> None:
    """A record has another status or other readers, or some of its words were blanked."""
    entries.update(db, before, after)
    if (before.text, before.data) != (after.text, after.data):
        local.put(db, SCRUB_DUE, True)
