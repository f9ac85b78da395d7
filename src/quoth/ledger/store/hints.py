"""The log of what was given unasked. It holds ids, places in turns and reasons, and no quotes."""

from __future__ import annotations

from quoth.ledger.records import Memory
from quoth.ledger.store import reads
from quoth.ledger.store.database import marks, numbers
from quoth.ledger.store.rows import HAS_CUES, json_holds, json_mentions, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from quoth.ledger.records import Record, Turn
    from quoth.ledger.store.database import Database, Row

SUBAGENT = " subagent"  # after its session's id, since it has a context of its own
BRIEFING = "briefing"  # the occasion of a habit that opened a session
_COLUMNS = "record, habit, span_start, span_end, reason, characters"


class Given:
    """One part of a hint: a passage of a turn, a memory, or a habit with the turn that words it."""

    def __init__(
        self, record: str, habit: str, start: int, end: int, reason: str, characters: int
    ) -> None:
        self.record = record
        self.habit = habit
        self.start = start
        self.end = end
        self.reason = reason
        self.characters = characters

    def to_row(self) -> Row:
        return self.record, self.habit, self.start, self.end, self.reason, self.characters


class Logged:
    """A hint as it was given."""

    def __init__(self, id: str, session: str, time: float, occasion: str, cue: str) -> None:
        self.id = id
        self.session = session
        self.time = time
        self.occasion = occasion
        self.cue = cue
        self.parts: list[Given] = []


def add(db: Database, circle: int, hint: Logged) -> None:
    head = (hint.id, circle, hint.session, hint.time, hint.occasion, hint.cue)
    db.run_many(
        f"""INSERT INTO hints (hint, circle, session, time, occasion, cue, {_COLUMNS})
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [(*head, *part.to_row()) for part in hint.parts],
    )


def given_since(db: Database, session: str, time: float) -> list[Given]:
    rows = db.rows(f"SELECT {_COLUMNS} FROM hints WHERE session = ? AND time >= ?", (session, time))
    return [Given(*row) for row in rows]


def latest(
    db: Database, circles: Sequence[int], limit: int, session: str | None = None
) -> list[Logged]:
    """Newest first, without what briefings held."""
    where = f"circle IN ({numbers(circles)}) AND occasion <> '{BRIEFING}'"
    given: list[str] = []
    if session:
        where, given = f"{where} AND session = ?", [session]
    rows = db.rows(
        f"""SELECT hint, session, time, occasion, cue, {_COLUMNS} FROM hints WHERE {where}
        ORDER BY time DESC, id LIMIT ?""",
        (*given, 20 * limit),
    )
    found: dict[str, Logged] = {}
    for row in rows:
        found.setdefault(row[0], Logged(*row[:5])).parts.append(Given(*row[5:]))
    return list(found.values())[:limit]


def totals(
    db: Database, circles: Sequence[int], start: float = 0, end: float = 1e18
) -> dict[str, tuple[int, int]]:
    """For each occasion, how many hints were given in a stretch of time, and their characters."""
    rows = db.rows(
        f"""SELECT occasion, COUNT(DISTINCT hint), SUM(characters) FROM hints
        WHERE circle IN ({numbers(circles)}) AND time >= ? AND time < ? AND occasion <> '{BRIEFING}'
        GROUP BY occasion""",
        (start, end),
    )
    return {occasion: (count, int(characters)) for occasion, count, characters in rows}


def first_shown(db: Database, circles: Sequence[int]) -> dict[str, float]:
    """When each habit was first given to an agent."""
    sql = f"""SELECT habit, MIN(time) FROM hints WHERE circle IN ({numbers(circles)})
        AND habit <> '' GROUP BY habit"""
    return dict(db.rows(sql))


def deliveries(db: Database, records: Sequence[str]) -> list[tuple[str, str, float]]:
    """(record, session, time) for each time that one of these was given."""
    sql = (
        f"SELECT record, session, time FROM hints WHERE record IN ({marks(records)}) ORDER BY time"
    )
    return db.rows(sql, records)


def forget(db: Database, records: Sequence[Record]) -> None:
    """For records that lost some of their text: a cue may be a file name that went with it."""
    if db.rows("SELECT 1 FROM hints LIMIT 1"):
        db.run_many("DELETE FROM hints WHERE record = ?", [(record.id,) for record in records])
        sessions = {record.session for record in records if record.type == "turn"}
        given_to = [(f"{s}{part}",) for s in sessions for part in ("", SUBAGENT)]
        db.run_many("UPDATE hints SET cue = '' WHERE session = ? AND cue <> ''", given_to)


def forget_cues(db: Database, is_forgotten: Callable[[str], bool]) -> None:
    """A cue comes from a hook, so no stored turn need hold its words."""
    cues = filter(is_forgotten, db.column("SELECT DISTINCT cue FROM hints"))
    db.run_many("UPDATE hints SET cue = '' WHERE cue = ?", [(cue,) for cue in cues])


def cued(db: Database, circles: Sequence[int], fragment: str) -> list[Memory]:
    """The live memories whose anchors or cues, now or once, hold this. The caller looks closer."""
    mentions, pattern = json_mentions("data", fragment)
    ids = db.column(
        f"""SELECT CASE type WHEN 'event' THEN subject ELSE id END FROM records
        WHERE circle IN ({numbers(circles)}) AND {HAS_CUES} AND {mentions}
        ORDER BY seq DESC LIMIT 200""",
        (pattern,),
    )
    found = reads.by_ids(db, circles, list(dict.fromkeys(ids))) if ids else []
    return [record for record in found if isinstance(record, Memory) and record.status == "live"]


def cued_lessons(
    db: Database, circles: Sequence[int], kinds: Sequence[str], limit: int
) -> list[int]:
    """The seqs of the newest live memories that a model drew, and gave a cue or an anchor."""
    is_distilled, pattern = json_holds("meta", "distilled")
    return db.column(
        f"""SELECT seq FROM records WHERE circle IN ({numbers(circles)}) AND {HAS_CUES}
        AND {is_distilled} AND status || '' = 'live' AND kind || '' IN ({marks(kinds)})
        ORDER BY seq + 0 DESC LIMIT ?""",
        (pattern, *kinds, limit),
    )


def prompt_at(
    db: Database, circles: Sequence[int], session: str, time: float, lag: float
) -> Turn | None:
    """The user's message that is nearest to a time, if one is within `lag` seconds of it."""
    found = select(
        db,
        f"""session = ? AND type = 'turn' AND kind = 'user' AND {reads.within(circles)}
        AND time BETWEEN ? AND ?""",
        (session, time - lag, time + lag),
    )
    return min(found, key=lambda turn: abs(turn.time - time), default=None)


def session_starts(db: Database, circles: Sequence[int]) -> list[float]:
    sql = f"SELECT MIN(began) FROM digests WHERE circle IN ({numbers(circles)}) GROUP BY session"
    return db.column(sql)
