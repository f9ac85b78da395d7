"""The one place where derived tables are told that records have changed or gone.

A table that holds anything worked out from a record adds its line to `removed`, and to `changed`
if it holds any of the record's words. Both run in the transaction that changes the ledger.
The keywords, vectors and tallies follow the entries.
"""

from __future__ import annotations

from quoth.ledger.store import entries, local
from quoth.ledger.store.circles import circle_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Audience, Record
    from quoth.ledger.store.database import Database

SCRUB_DUE = "scrub:due"  # in `local`: erased text may still be in the files


def removed(db: Database, records: Sequence[Record]) -> None:
    """Tell the derived tables that these records, given as they were, are forgotten or gone."""
    entries.remove(db, records)
    _forget_hints(db, records)


def changed(db: Database, before: Record, after: Record) -> None:
    """A record has another status or other readers, or some of its words were blanked."""
    entries.update(db, before, after)
    is_erased = (before.text, before.data) != (after.text, after.data)
    if is_erased:
        local.put(db, SCRUB_DUE, True)
    is_moved = (before.status, before.readers) != (after.status, after.readers)
    if is_erased or (is_moved and before.type == "turn"):
        _forget_hints(db, [before])


def _forget_hints(db: Database, records: Sequence[Record]) -> None:
    from quoth.ledger.store import digests, habits, hints  # few writes get here

    hints.forget(db, records)
    turns: dict[tuple[Audience, str], list[float]] = {}
    for turn in records:
        if turn.type == "turn" and turn.session:
            turns.setdefault((turn.readers, turn.session), []).append(turn.time)
    circles = {readers: circle_of(db, readers) for readers in {readers for readers, _ in turns}}
    for (readers, session), times in turns.items():
        digests.forget(db, circles[readers], session, min(times), max(times))
    for circle in circles.values():
        habits.forget(db, circle)
