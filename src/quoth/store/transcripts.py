"""The reads that capture and the briefing need."""

from __future__ import annotations

from quoth.store import reads
from quoth.store.database import marks, numbers
from quoth.store.reads import within
from quoth.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Memory, Turn
    from quoth.store.database import Database

MOST_COUNTED = 5000  # so that a briefing's cost does not grow with the store
# What `newest` can narrow a kind to. `meta` is compact JSON.
_ONLY = {
    "": ("", ()),
    "attended": (" AND meta LIKE ?", ('%"checkpoint":"attended"%',)),
    "not checkpoints": (" AND meta NOT LIKE ?", ('%"checkpoint":%',)),
    "quoted": (" AND trust = 'verbatim'", ()),
    "not quoted": (" AND trust <> 'verbatim'", ()),
    "by code": (" AND meta LIKE ?", ('%"by_code":%',)),
}


def texts(db: Database, ids: Sequence[str]) -> dict[str, str]:
    """The text of those records that are stored. No gate: only to compare, never to show."""
    found: dict[str, str] = {}
    for start in range(0, len(ids), 500):
        some = ids[start : start + 500]
        found.update(db.rows(f"SELECT id, text FROM records WHERE id IN ({marks(some)})", some))
    return found


def newest(
    db: Database, circles: Sequence[int], kind: str, only: str, limit: int, status: str = "live"
) -> list[Memory]:
    """The newest memories of a kind."""
    condition, values = _ONLY[only]
    where = f"type = 'memory' AND status = ? AND kind = ?{condition}"
    return reads.newest(db, circles, where, [(status, kind, *values)], limit)


def count(db: Database, circles: Sequence[int], kinds: Sequence[str]) -> int:
    """How many live memories of these kinds there are, or some number past MOST_COUNTED."""
    sql = f"""SELECT COUNT(*) FROM (SELECT 1 FROM records WHERE type = 'memory' AND status = 'live'
        AND circle IN ({numbers(circles)}) AND kind IN ({marks(kinds)})
        LIMIT {MOST_COUNTED + 1000}) AS counted"""
    return int(db.value(sql, kinds))


def repeats(db: Database, ids: Sequence[str]) -> dict[str, tuple[int, float]]:
    """For instructions that have passed the gate: how often each was said again, and last when."""
    rows = db.rows(
        f"""SELECT subject, COUNT(*), MAX(time) FROM records WHERE subject IN ({marks(ids)})
        AND kind = 'noted' AND status = 'live' AND meta LIKE ? GROUP BY subject""",
        (*ids, '%"target":"repeated"%'),
    )
    return {id: (count, last) for id, count, last in rows}


def session_summary(db: Database, circles: Sequence[int], session: str) -> list[Memory]:
    """A session's latest summary in a model's words, if it has one."""
    return select(
        db,
        f"""session = ? AND type = 'memory' AND kind = 'summary' AND status = 'live'
        AND {within(circles)} AND meta NOT LIKE ? ORDER BY seq DESC LIMIT 1""",
        (session, '%"checkpoint":%'),
    )


def turns_older_than(db: Database, time: float, after: int, limit: int) -> list[Turn]:
    """Turns to expire, from just past the seq `after`. A forgotten one stays, as its own proof."""
    return select(
        db,
        "seq > ? AND type = 'turn' AND status = 'live' AND time < ? ORDER BY seq LIMIT ?",
        (after, time, limit),
    )
