"""Letters and posts, by what one reader has done with them."""

from __future__ import annotations

from quoth.store.database import containing, marks, numbers
from quoth.store.rows import select, to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from quoth.model.records import Memory
    from quoth.store.database import Database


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
    by_reader = " OR ".join(["e.meta LIKE ?"] * len(readers)) or "1 = 0"
    return select(
        db,
        f"""seq IN (SELECT m.seq FROM records m
            WHERE m.type = 'memory' AND m.circle IN ({numbers(circles)}) AND m.status = 'live'
            AND m.kind = 'letter' AND m.seq + 0 > ? AND NOT EXISTS (
                SELECT 1 FROM records e
                WHERE e.subject = m.id AND e.kind IN ({marks(without)}) AND ({by_reader})))
        ORDER BY time, seq""",
        (after, *without, *(f'%"target":"{reader}"%' for reader in readers)),
    )


def count(db: Database, circles: Sequence[int], after: int) -> int:
    """How many letters and posts `letters` has to look at."""
    sql = f"""SELECT COUNT(*) FROM records WHERE type = 'memory' AND circle IN ({numbers(circles)})
        AND status = 'live' AND kind = 'letter' AND seq + 0 > ?"""
    return int(db.value(sql, (after,)))


def with_file(db: Database, circles: Sequence[int], name: str) -> str | None:
    """The id of the live post that was read from the board file of this name."""
    found = select(
        db,
        f"""type = 'memory' AND circle IN ({numbers(circles)}) AND status = 'live'
        AND kind = 'letter' AND data LIKE ? ESCAPE '!'""",
        (containing(to_text({"file": name})[1:-1]),),
    )
    return next((post.id for post in found if post.data.get("file") == name), None)
