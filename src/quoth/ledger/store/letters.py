"""Letters and posts, by what one reader has done with them."""

from __future__ import annotations

from quoth.ledger.store.database import marks, numbers
from quoth.ledger.store.rows import json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from quoth.ledger.records import Memory
    from quoth.ledger.store.database import Database


def letters(
    db: Database,
    circles: Sequence[int],
    readers: Collection[str],
    *,
    without: Sequence[str] = (),
    after: int = 0,
) -> list[Memory]:
    """Live letters and posts past the seq `after`, oldest first.

    Left out are those on which one of `readers` has an event of a kind in `without`.
    """
    marked = [json_holds("e.meta", "target", reader) for reader in readers]
    by_reader = " OR ".join(condition for condition, _ in marked) or "1 = 0"
    return select(
        db,
        f"""seq IN (SELECT m.seq FROM records m
            WHERE m.type = 'memory' AND m.circle IN ({numbers(circles)}) AND m.status = 'live'
            AND m.kind = 'letter' AND m.seq + 0 > ? AND NOT EXISTS (
                SELECT 1 FROM records e
                WHERE e.subject = m.id AND e.kind IN ({marks(without)}) AND ({by_reader})))
        ORDER BY time, seq""",
        (after, *without, *(pattern for _, pattern in marked)),
    )


def count(db: Database, circles: Sequence[int], after: int) -> int:
    """How many letters and posts `letters` has to look at."""
    sql = f"""SELECT COUNT(*) FROM records WHERE type = 'memory' AND circle IN ({numbers(circles)})
        AND status = 'live' AND kind = 'letter' AND seq + 0 > ?"""
    return int(db.value(sql, (after,)))


def with_file(db: Database, circles: Sequence[int], name: str) -> str | None:
    """The id of the live post that was read from the board file of this name."""
    has_file, pattern = json_holds("data", "file", name)
    found = select(
        db,
        f"""type = 'memory' AND circle IN ({numbers(circles)}) AND status = 'live'
        AND kind = 'letter' AND {has_file}""",
        (pattern,),
    )
    return next((post.id for post in found if post.data.get("file") == name), None)
