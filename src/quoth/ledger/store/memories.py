"""Listing and counting memories, within the circles that the gate let through."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from quoth.ledger.records import Memory
from quoth.ledger.store import reads
from quoth.ledger.store.database import Database, marks, numbers
from quoth.ledger.store.reads import newest, within
from quoth.ledger.store.rows import MAY_STAND, digest, json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.store.reads import Circles


MOST_COUNTED = 5000  # so that a briefing's cost does not grow with the store
_IS_CHECKPOINT, _CHECKPOINT = json_holds("meta", "checkpoint")
# What `newest_of_kind` can narrow a kind to: a condition and its parameters.
_ONLY: dict[str, tuple[str, ...]] = {
    "": ("1 = 1",),
    "attended": json_holds("meta", "checkpoint", "attended"),
    "not checkpoints": (f"NOT {_IS_CHECKPOINT}", _CHECKPOINT),
    "quoted": ("trust = 'verbatim'",),
    "not quoted": ("trust <> 'verbatim'",),
    "by code": json_holds("meta", "by_code"),
}


def same_text(db: Database, circles: Circles, text: str) -> list[Memory]:
    return select(db, f"digest = ? AND {within(circles)} ORDER BY seq", (digest(text),))


def listed(
    db: Database,
    circles: Circles,
    *,
    kinds: Sequence[str] = (),
    status: str = "live",
    pinned: bool = False,
    before: tuple[float, int] | None = None,
    limit: int | None = None,
) -> list[Memory]:
    """Newest first. For the next page, `before` is the last one's (time, seq)."""
    where = "type = 'memory' AND status = ?" + (" AND kind = ?" if kinds else "")
    where += (" AND pinned = 1" if pinned else "") + (" AND (time, seq) < (?, ?)" if before else "")
    each_kind = [[kind] for kind in kinds] or [[]]
    return newest(db, circles, where, [(status, *k, *(before or ())) for k in each_kind], limit)


def latest(db: Database, circles: Circles, kinds: Sequence[str], limit: int) -> list[Memory]:
    """The latest live memories of these kinds, whatever a wrong clock wrote."""
    where = "type = 'memory' AND status = 'live' AND kind = ?"
    return reads.latest(db, circles, where, [(kind,) for kind in kinds], limit)


def standing_lessons(
    db: Database, circles: Circles, kinds: Sequence[str], limit: int
) -> list[Memory]:
    """The newest live memories that are cued `always`, or tagged as a preference."""
    where = f"type = 'memory' AND status = 'live' AND kind = ? AND {MAY_STAND}"
    return newest(db, circles, where, [(kind,) for kind in kinds], limit)


def any_kept(db: Database, circles: Circles, kinds: Sequence[str]) -> bool:
    """Whether any is live that is not just a task from an agent's own list."""
    by_code, pattern = json_holds("meta", "by_code")
    return bool(
        db.rows(
            f"""SELECT 1 FROM records WHERE type = 'memory' AND circle IN ({numbers(circles)})
            AND status = 'live' AND kind IN ({marks(kinds)})
            AND NOT (kind = 'todo' AND {by_code}) LIMIT 1""",
            (*kinds, pattern),
        )
    )


def count_memories(db: Database, circles: Circles, status: str = "live") -> dict[str, int]:
    """How many there are of each kind."""
    return dict(
        db.rows(
            f"""SELECT kind, COUNT(*) FROM records
            WHERE type = 'memory' AND circle IN ({numbers(circles)}) AND status = ?
            GROUP BY kind""",
            (status,),
        )
    )


def session_memories(db: Database, circles: Circles, session: str) -> list[Memory]:
    return select(
        db, f"session = ? AND type = 'memory' AND {within(circles)} ORDER BY seq", (session,)
    )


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


def with_word(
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


def memories_by(db: Database, circles: Sequence[int]) -> dict[str, dict[str, int]]:
    """Live memories by `trust`, and all that are not forgotten by `status`."""
    found: dict[str, dict[str, int]] = {"trust": {}, "status": {}}
    for status, trust, count in db.rows(
        f"""SELECT status, trust, COUNT(*) FROM records WHERE type = 'memory'
        AND circle IN ({numbers(circles)}) AND status <> 'forgotten' GROUP BY status, trust"""
    ):
        found["status"][status] = found["status"].get(status, 0) + count
        if status == "live":
            found["trust"][trust] = count
    return found


def binding_rules(db: Database, circles: Circles) -> list[Memory]:
    """The live rules that a person gave, or let have, a check."""
    found = select(
        db,
        f"""type = 'memory' AND circle IN ({numbers(circles)}) AND status = 'live'
        AND kind = 'rule' AND trust = 'approved'""",
    )
    return sorted((rule for rule in found if "check" in rule.data), key=lambda rule: rule.seq)


def quoting(db: Database, circles: Circles, *, after: int, limit: int) -> list[Memory]:
    """The memories after a seq that have a quote or claim to be one, whatever their status."""
    has_evidence, evidence = json_holds("data", "evidence")
    return select(
        db,
        f"""seq > ? AND type = 'memory' AND (trust = 'verbatim' OR {has_evidence})
        AND status <> 'forgotten' AND {within(circles)} ORDER BY seq LIMIT ?""",
        (after, evidence, limit),
    )


def newest_of_kind(
    db: Database, circles: Sequence[int], kind: str, only: str, limit: int, status: str = "live"
) -> list[Memory]:
    """The newest memories of a kind."""
    condition, *values = _ONLY[only]
    where = f"type = 'memory' AND status = ? AND kind = ? AND {condition}"
    return reads.latest(db, circles, where, [(status, kind, *values)], limit)


def count(db: Database, circles: Sequence[int], kinds: Sequence[str]) -> int:
    """How many live memories of these kinds there are, or some number past MOST_COUNTED."""
    sql = f"""SELECT COUNT(*) FROM (SELECT 1 FROM records WHERE type = 'memory' AND status = 'live'
        AND circle IN ({numbers(circles)}) AND kind IN ({marks(kinds)})
        LIMIT {MOST_COUNTED + 1000}) AS counted"""
    return int(db.value(sql, kinds))


def repeats(db: Database, ids: Sequence[str]) -> dict[str, tuple[int, float]]:
    """For instructions that have passed the gate: how often each was said again, and last when."""
    is_repeat, repeated = json_holds("meta", "target", "repeated")
    rows = db.rows(
        f"""SELECT subject, COUNT(*), MAX(time) FROM records WHERE subject IN ({marks(ids)})
        AND kind = 'noted' AND status = 'live' AND {is_repeat} GROUP BY subject""",
        (*ids, repeated),
    )
    return {id: (count, last) for id, count, last in rows}


def session_summary(db: Database, circles: Sequence[int], session: str) -> list[Memory]:
    """A session's latest summary in a model's words, if it has one."""
    return select(
        db,
        f"""session = ? AND type = 'memory' AND kind = 'summary' AND status = 'live'
        AND {within(circles)} AND NOT {_IS_CHECKPOINT} ORDER BY seq DESC LIMIT 1""",
        (session, _CHECKPOINT),
    )
