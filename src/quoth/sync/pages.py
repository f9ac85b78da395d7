"""The next stretch of a ledger for one reader, whichever way it travels."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from quoth.model.records import Record
from quoth.store import exchange, ledger
from quoth.store.database import Database

PAGE_RECORDS = 2000
PAGE_CHARACTERS = 1_000_000  # at most 4 bytes each, so a page fits the server's body limit


def next_page(
    db: Database,
    circles: Sequence[int],
    after: int,
    head: int,
    wanted: Callable[[list[Record]], list[Record]],
    *,
    turns: bool = True,
) -> tuple[list[Record], int]:
    """Records past the cursor `after`, and the next cursor, which is `head` once caught up.

    Read `head` before `circles`, or a record in a circle made between the two is skipped.
    """
    found = exchange.page(db, circles, after, head, PAGE_RECORDS, turns=turns)
    cursor = found[-1].seq if len(found) == PAGE_RECORDS else head
    page: dict[str, Record] = {}
    room = PAGE_CHARACTERS
    for record in wanted(found):
        unit = [*_history(db, record, wanted), record]
        room -= sum(map(weight, unit))
        if room < 0 and page:
            return list(page.values()), record.seq - 1
        page.update((one.id, one) for one in unit)
    return list(page.values()), cursor


def weight(record: Record) -> int:
    return 400 + len(record.text) + len(str(record.data)) + 20 * len(record.sources)


def _history(
    db: Database, record: Record, wanted: Callable[[list[Record]], list[Record]]
) -> list[Record]:
    """A share makes an old memory news to its new readers, and its earlier events with it."""
    if record.kind != "shared" or not record.subject:
        return []
    subject = exchange.by_ids(db, [record.subject]).values()
    return wanted([*subject, *ledger.events_on(db, record.subject)])
