"""Reading the entries: the short row by which search knows each turn and memory."""

from __future__ import annotations

from quoth.store.database import marks, numbers
from quoth.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.model.records import Record
    from quoth.store.database import Database, Row

    Circles = Sequence[int]


def holding(db: Database, circles: Circles, type: str) -> list[int]:
    """Those of the circles that hold a record of this type."""
    return db.column(
        f"""SELECT id FROM circles WHERE id IN ({numbers(circles)})
        AND EXISTS (SELECT 1 FROM entries WHERE circle = circles.id AND type = ?) ORDER BY id""",
        (type,),
    )


def newest(db: Database) -> tuple[int, int, int]:
    """The last entry, retirement and vector. While these stay the same, so do the indexes."""
    [(entry, retired, vector)] = db.rows(
        """SELECT (SELECT MAX(id) FROM entries), (SELECT MAX(id) FROM retired_entries),
        (SELECT MAX(id) FROM vectors)"""
    )
    return entry or 0, retired or 0, vector or 0


def added(db: Database, circle: int, type: str, after: int, until: int, limit: int) -> list[Row]:
    """(id, seq, time, length, kind, status, session, name) of entries, in order."""
    return db.rows(
        """SELECT id, seq, time, length, kind, status, session, name FROM entries
        WHERE circle = ? AND type = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?""",
        (circle, type, after, until, limit),
    )


def retired(db: Database, after: int, until: int) -> list[int]:
    return db.column("SELECT entry FROM retired_entries WHERE id > ? AND id <= ?", (after, until))


def live(db: Database, circles: Circles, entries: Iterable[int], kinds: Sequence[str]) -> list[int]:
    """The seqs of those entries that are live, in the circles and of the kinds."""
    return db.column(
        f"""SELECT seq FROM entries WHERE id IN ({numbers(entries)})
        AND circle + 0 IN ({numbers(circles)}) AND status = 'live' AND kind IN ({marks(kinds)})""",
        kinds,
    )


def records(db: Database, seqs: Iterable[int]) -> dict[int, Record]:
    """Records by seq, with no gate: for embedding them, never for showing."""
    return {record.seq: record for record in select(db, f"seq IN ({numbers(seqs)})")}


def changed_since(db: Database, circles: Circles, moment: float) -> list[Record]:
    """The memories of before a moment that something has happened to since."""
    return select(
        db,
        f"""id IN (SELECT subject FROM records WHERE subject > '' AND type = 'event' AND time > ?)
        AND type = 'memory' AND time <= ? AND circle + 0 IN ({numbers(circles)})""",
        (moment, moment),
    )


def count(db: Database, circles: Circles, type: str) -> int:
    sql = f"SELECT COUNT(*) FROM entries WHERE circle IN ({numbers(circles)}) AND type = ?"
    return int(db.value(sql, (type,)))


def mentioning(db: Database, circles: Circles, type: str, fragment: str) -> list[Record]:
    """Records whose `data`, as JSON, holds the fragment in any case. The caller looks closer."""
    pattern = fragment.lower().replace("!", "!!").replace("%", "!%").replace("_", "!_")
    return select(
        db,
        f"""seq IN (SELECT seq FROM entries WHERE circle IN ({numbers(circles)}) AND type = ?)
        AND LOWER(data) LIKE ? ESCAPE '!'""",
        (type, f"%{pattern}%"),
    )
