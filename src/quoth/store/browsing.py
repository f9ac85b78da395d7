"""The reads that only browsing needs."""

from collections.abc import Collection, Sequence
from itertools import pairwise, product

from quoth.model.records import Memory
from quoth.store.database import Database, marks, numbers
from quoth.store.reads import within
from quoth.store.rows import select

_SIGNS_OF_A_SESSION = ("type = 'turn' AND kind <> 'tool'", "type = 'memory' AND kind = 'summary'")
_FIRST_WINDOW = 500


def latest_sessions(
    db: Database, circles: Sequence[int], projects: Collection[str], wanted: int
) -> list[tuple[str, float]]:
    """The sessions that were active last, and when. Only as many rows are read as that takes."""
    found: dict[str, float] = {}
    for circle, sign in product(circles, _SIGNS_OF_A_SESSION):
        sql = f"""SELECT session, project, MAX(time), COUNT(*) FROM (SELECT session, project, time
            FROM records WHERE {sign} AND circle = ? AND status = 'live' ORDER BY time DESC LIMIT ?
        ) AS newest GROUP BY session, project"""
        window = _FIRST_WINDOW
        rows = db.rows(sql, (circle, window))
        while len(rows) <= wanted and sum(row[3] for row in rows) == window:
            rows = db.rows(sql, (circle, window := window * 4))
        for session, project, time, _ in rows:
            if session and project in projects:
                found[session] = max(time, found.get(session, 0.0))
    return sorted(found.items(), key=lambda item: (item[1], item[0]), reverse=True)[:wanted]


def count_turns(db: Database, circles: Sequence[int], session: str) -> int:
    sql = f"""SELECT COUNT(*) FROM records
        WHERE session = ? AND type = 'turn' AND status = 'live' AND {within(circles)}"""
    return int(db.value(sql, (session,)))


def count_between(
    db: Database, circles: Sequence[int], times: Sequence[float], sessions: bool
) -> list[int]:
    """How many live memories, or summarised sessions, date from between each time and the next."""
    what, only = ("DISTINCT session", "AND kind = 'summary'") if sessions else ("*", "")
    sql = f"""SELECT COUNT({what}) FROM records WHERE type = 'memory' AND status = 'live' {only}
        AND circle IN ({numbers(circles)}) AND time >= ? AND time < ?"""
    return [int(db.value(sql, ends)) for ends in pairwise(times)]


def contributed(
    db: Database, circles: Sequence[int], session: str, limit: int
) -> tuple[list[Memory], int]:
    """The first memories of a session, its summaries aside, and how many there are."""
    where = f"""session = ? AND type = 'memory' AND kind <> 'summary' AND status <> 'forgotten'
        AND {within(circles)}"""
    count = int(db.value(f"SELECT COUNT(*) FROM records WHERE {where}", (session,)))
    return select(db, f"{where} ORDER BY seq LIMIT ?", (session, limit)), count


def session_summaries(db: Database, circles: Sequence[int], session: str) -> list[Memory]:
    where = "session = ? AND type = 'memory' AND kind = 'summary' AND status = 'live'"
    return select(db, f"{where} AND {within(circles)} ORDER BY seq", (session,))


def containing(
    db: Database, circles: Sequence[int], word: str, kinds: Sequence[str], since: float, limit: int
) -> list[Memory]:
    """`word` is letters and digits only, so nothing in it is a wildcard."""
    return select(
        db,
        f"""type = 'memory' AND circle IN ({numbers(circles)}) AND status = 'live' AND time >= ?
        AND kind || '' IN ({marks(kinds)}) AND LOWER(text) LIKE LOWER(?)
        ORDER BY time DESC LIMIT ?""",
        (since, *kinds, f"%{word[:100]}%", limit),
    )
