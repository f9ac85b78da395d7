"""Reading turns and sessions, within the circles that the gate let through."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import product

from quoth.ledger.store.database import Database, batches, marks
from quoth.ledger.store.reads import (
    newest,
    within,
)
from quoth.ledger.store.rows import json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.records import Record, Turn
    from quoth.ledger.store.database import Row
    from quoth.ledger.store.reads import Circles


_SIGNS_OF_A_SESSION = ("type = 'turn' AND kind <> 'tool'", "type = 'memory' AND kind = 'summary'")
_FIRST_WINDOW = 500
ALL_TIME = (-1e12, 1e12)


def session_turns(
    db: Database, circles: Circles, session: str, *, after: int = 0, limit: int = 1_000_000
) -> list[Turn]:
    """A session's turns in order, from just past the seq `after`."""
    return select(
        db,
        f"""session = ? AND type = 'turn' AND seq > ? AND status = 'live' AND {within(circles)}
        ORDER BY seq LIMIT ?""",
        (session, after, limit),
    )


def outline(db: Database, circles: Circles, session: str, also: str) -> list[Turn]:
    """The turns that settle where a session's exchanges begin, in order, and the one named `also`.

    They are its first, its prompts and its subagents'. With a late turn among them, it is all.
    """
    own = f"session = ? AND type = 'turn' AND status = 'live' AND {within(circles)}"
    is_late, late = json_holds("meta", "late")
    is_delegated, subagent = json_holds("meta", "subagent")
    first = f"SELECT seq FROM records WHERE {own} AND NOT {is_delegated} ORDER BY seq LIMIT 1"
    found: list[Turn] = select(
        db,
        f"""{own} AND (kind IN ('user', 'program') OR id = ? OR seq = ({first})
        OR {is_delegated} OR {is_late}) ORDER BY seq""",
        (session, also, session, subagent, subagent, late),
    )
    if any("late" in turn.meta for turn in found):
        return session_turns(db, circles, session)
    return found


def turns_between(
    db: Database, circles: Circles, session: str, first: int, end: int | None
) -> list[Turn]:
    """A session's turns from the seq `first` to just before the seq `end`, if there is one."""
    where = f"session = ? AND type = 'turn' AND status = 'live' AND {within(circles)} AND seq >= ?"
    where += "" if end is None else f" AND seq < {end:d}"
    return select(db, where, (session, first))


def turns_before(db: Database, circles: Circles, session: str, seq: int, limit: int) -> list[Turn]:
    """The `limit` turns of a session that come just before `seq`, in order."""
    return select(
        db,
        f"""session = ? AND type = 'turn' AND seq < ? AND status = 'live' AND {within(circles)}
        ORDER BY seq DESC LIMIT ?""",
        (session, seq, limit),
    )[::-1]


def records_between(
    db: Database,
    circles: Circles,
    session: str,
    since: float,
    until: float,
    *,
    closed: bool = False,
) -> list[Record]:
    """A session's standing or `closed` turns and memories, from `since` to just before `until`."""
    statuses = "'closed'" if closed else "'live', 'pending'"
    return select(
        db,
        f"""session = ? AND type IN ('turn', 'memory') AND time >= ? AND time < ?
        AND status IN ({statuses}) AND {within(circles)} ORDER BY seq""",
        (session, since, until),
    )


def said(db: Database, circles: Sequence[int], limit: int, before: Record | None) -> list[Turn]:
    """The last turns that are not tool steps, in order."""
    where = "type = 'turn' AND kind <> 'tool' AND status = 'live'"
    if before:
        where += " AND (time, seq) < (?, ?)"
    return newest(db, circles, where, [(before.time, before.seq) if before else ()], limit)[::-1]


def latest_sessions(
    db: Database,
    circles: Sequence[int],
    projects: Collection[str] | None,
    wanted: int,
    between: tuple[float, float] = ALL_TIME,
) -> list[tuple[str, float]]:
    """The sessions that were active last, and when. Only as many rows are read as that takes."""
    found: list[Row] = []
    for circle, sign in product(circles, _SIGNS_OF_A_SESSION):
        sql = f"""SELECT session, project, MAX(time), COUNT(*) FROM (SELECT session, project, time
            FROM records WHERE {sign} AND circle = ? AND status = 'live'
            AND time >= ? AND time <= ? ORDER BY time DESC LIMIT ?
        ) AS newest GROUP BY session, project"""
        window = _FIRST_WINDOW
        rows = db.rows(sql, (circle, *between, window))
        while len(rows) <= wanted and sum(row[3] for row in rows) == window:
            rows = db.rows(sql, (circle, *between, window := window * 4))
        found += rows
    return _last_first(found, projects)[:wanted]


def last_active(
    db: Database,
    circles: Circles,
    projects: Collection[str] | None,
    sessions: Sequence[str],
    between: tuple[float, float],
) -> list[tuple[str, float]]:
    """Like `latest_sessions`, but of these sessions alone, however long ago they were."""
    signs = " OR ".join(f"({sign})" for sign in _SIGNS_OF_A_SESSION)
    rows = [
        row
        for some in batches(sessions)
        for row in db.rows(
            f"""SELECT session, project, MAX(time) FROM records WHERE session IN ({marks(some)})
            AND ({signs}) AND status = 'live' AND {within(circles)} AND time >= ? AND time <= ?
            GROUP BY session, project""",
            (*some, *between),
        )
    ]
    return _last_first(rows, projects)


def _last_first(rows: Iterable[Row], projects: Collection[str] | None) -> list[tuple[str, float]]:
    """Each row starts with a session, a project and a time."""
    found: dict[str, float] = {}
    for session, project, time, *_ in rows:
        if session and (projects is None or project in projects):
            found[session] = max(time, found.get(session, 0.0))
    return sorted(found.items(), key=lambda item: (item[1], item[0]), reverse=True)


def latest_turns(
    db: Database, circles: Circles, speakers: Sequence[str], *, after: int = 0, limit: int
) -> list[Turn]:
    """The last turns of these speakers to arrive after the seq `after`, newest first."""
    return select(
        db,
        f"""seq > ? AND type = 'turn' AND kind IN ({marks(speakers)}) AND status = 'live'
        AND {within(circles)} ORDER BY seq DESC LIMIT ?""",
        (after, *speakers, limit),
    )


def size_after(
    db: Database, circles: Circles, session: str, after: int, longest: int
) -> tuple[int, float] | None:
    """The characters in a session's messages past a seq, and the time of its last turn there.

    A message counts for at most `longest`. None if there is no such turn.
    """
    [(size, time)] = db.rows(
        f"""SELECT SUM(CASE WHEN kind IN ('user', 'assistant')
        THEN LENGTH(SUBSTR(text, 1, {longest:d})) ELSE 0 END), MAX(time) FROM records
        WHERE session = ? AND type = 'turn' AND seq > ? AND status = 'live'
        AND {within(circles)}""",
        (session, after),
    )
    return None if time is None else (int(size), time)


def turns_older_than(db: Database, time: float, after: int, limit: int) -> list[Turn]:
    """Turns to expire, from just past the seq `after`. A forgotten one stays, as its own proof."""
    return select(
        db,
        "seq > ? AND type = 'turn' AND status <> 'forgotten' AND time < ? ORDER BY seq LIMIT ?",
        (after, time, limit),
    )
