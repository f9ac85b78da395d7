"""The digests of exchanges that hints are chosen from, and the sessions that wait for theirs."""

from __future__ import annotations

from quoth.ledger.store import local
from quoth.ledger.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.store.database import Database, Row

_PROGRESS = "digests"  # in `local`: {entry, made_with}
_BODY = "session, time, sentences, vectors, terms, sentence_terms"
_AGAIN = "ON CONFLICT (circle, session) DO UPDATE SET changes = undigested.changes + 1"


def note_new_turns(db: Database, made_with: str) -> None:
    """Queue the sessions that gained turns, or all if digests are now made in another way."""
    done = local.get(db, _PROGRESS, {})
    after = done["entry"] if done.get("made_with") == made_with else 0
    if (last := db.value("SELECT MAX(id) FROM entries") or 0) <= after:
        return
    with db:
        db.run(
            f"""INSERT INTO undigested SELECT circle, session, MAX(time), 0 FROM entries
            WHERE id > ? AND id <= ? AND type = 'turn' AND session IS NOT NULL
            GROUP BY circle, session {_AGAIN}, time = excluded.time""",
            (after, last),
        )
        local.put(db, _PROGRESS, {"entry": last, "made_with": made_with})


def waiting(db: Database, limit: int) -> list[tuple[int, str, int]]:
    """(circle, session, changes) of the sessions that wait, the newest first."""
    sql = "SELECT circle, session, changes FROM undigested ORDER BY time DESC LIMIT ?"
    return db.rows(sql, (limit,))


def signatures(db: Database, circle: int, session: str) -> dict[str, int]:
    sql = "SELECT signature, id FROM digests WHERE session = ? AND circle = ?"
    return dict(db.rows(sql, (session, circle)))


def is_current(db: Database, circle: int, session: str, changes: int) -> bool:
    """Whether a session still waits, and none of its turns has changed since it was read."""
    sql = "SELECT changes FROM undigested WHERE circle = ? AND session = ?"
    return bool(db.value(sql, (circle, session)) == changes)


def add(db: Database, circle: int, rows: Iterable[Row]) -> None:
    """Store digests.

    Each row is a signature, the times of its first and last turns, and then its body.
    """
    db.run_many(
        f"""INSERT INTO digests (circle, signature, began, ended, {_BODY})
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [(circle, *row) for row in rows],
    )


def finish(db: Database, circle: int, session: str, outdated: Iterable[int]) -> None:
    db.run(f"DELETE FROM digests WHERE id IN ({numbers(outdated)})")
    db.run("DELETE FROM undigested WHERE circle = ? AND session = ?", (circle, session))


def newest(db: Database, circles: Sequence[int], limit: int) -> list[int]:
    sql = f"SELECT id FROM digests WHERE circle IN ({numbers(circles)}) ORDER BY time DESC LIMIT ?"
    return db.column(sql, (limit,))


def version(db: Database, circles: Sequence[int]) -> Row:
    """What stays the same for as long as these circles' digests do."""
    return db.rows(f"SELECT MAX(id), COUNT(*) FROM digests WHERE circle IN ({numbers(circles)})")[0]


def last_id(db: Database) -> int:
    """Of any circle's digests. Unlike `version`, it takes no longer in a larger store."""
    return int(db.value("SELECT MAX(id) FROM digests") or 0)


def exist(db: Database, circles: Sequence[int]) -> bool:
    return bool(db.rows(f"SELECT 1 FROM digests WHERE circle IN ({numbers(circles)}) LIMIT 1"))


def bodies(db: Database, ids: Iterable[int]) -> dict[int, Row]:
    rows = db.rows(f"SELECT id, {_BODY} FROM digests WHERE id IN ({numbers(ids)}) ORDER BY id")
    return {row[0]: row[1:] for row in rows}


def forget(db: Database, circle: int, session: str, first: float, last: float) -> None:
    """Erase what was drawn from turns that changed or went between two times, and draw it again."""
    db.run(
        "DELETE FROM digests WHERE session = ? AND circle = ? AND began <= ? AND ended >= ?",
        (session, circle, last, first),
    )
    db.run(f"INSERT INTO undigested VALUES (?, ?, ?, 0) {_AGAIN}", (circle, session, last))
