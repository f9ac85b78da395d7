"""Reading the ledger. Every function takes the circles that the gate let through."""

from __future__ import annotations

from quoth.store.database import marks, numbers
from quoth.store.rows import digest, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from quoth.model.records import Memory, Record, Turn
    from quoth.store.database import Database, Row

    Circles = Sequence[int]


def within(circles: Circles) -> str:
    """The gate's answer as an SQL condition.

    `+ 0` keeps the planner from walking a whole circle when a narrower index applies.
    """
    return f"circle + 0 IN ({numbers(circles)})"


def by_prefix(db: Database, circles: Circles, prefix: str, limit: int = 10) -> list[Record]:
    """The turns and memories whose id starts with `prefix`."""
    return select(
        db,
        f"""id >= ? AND id < ? AND {within(circles)} AND type IN ('memory', 'turn')
        AND status <> 'forgotten' ORDER BY id LIMIT ?""",
        (prefix, prefix + "~", limit),
    )


def by_ids(db: Database, circles: Circles, ids: Sequence[str]) -> list[Record]:
    found = select(db, f"id IN ({marks(ids)}) AND {within(circles)}", ids)
    return sorted(found, key=lambda record: ids.index(record.id))


def by_seqs(db: Database, circles: Circles, seqs: Sequence[int]) -> dict[int, Record]:
    found = select(db, f"seq IN ({numbers(seqs)}) AND {within(circles)}")
    return {record.seq: record for record in found}


def same_text(db: Database, circles: Circles, text: str) -> list[Memory]:
    return select(db, f"digest = ? AND {within(circles)} ORDER BY seq", (digest(text),))


def memories(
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
    where = "type = 'memory' AND status = ?" + " AND kind = ?" * bool(kinds)
    where += " AND pinned = 1" * pinned + " AND (time, seq) < (?, ?)" * bool(before)
    each_kind = [[kind] for kind in kinds] or [[]]
    return newest(db, circles, where, [(status, *k, *(before or ())) for k in each_kind], limit)


def newest(
    db: Database, circles: Circles, where: str, bindings: Sequence[Row], limit: int | None
) -> list[Any]:
    """The newest records that meet a condition under any of several bindings of it.

    SQLite leaves each circle's index once it is past the limit. PostgreSQL would sort them all,
    so it is asked about one circle at a time.
    """
    order = "ORDER BY time DESC, seq DESC"
    sql = f"SELECT time, seq FROM records WHERE {where} AND circle IN ({{}}) {order}"
    sql += "" if limit is None else f" LIMIT {limit:d}"
    if db.dialect == "sqlite":
        asked = [(sql.format(numbers(circles)), values) for values in bindings]
    else:
        asked = [(sql.format("?"), (*values, circle)) for values in bindings for circle in circles]
    found = sorted((row for query in asked for row in db.rows(*query)), reverse=True)[:limit]
    return select(db, f"seq IN ({numbers(seq for _, seq in found)}) {order}") if found else []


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


def turns_before(db: Database, circles: Circles, session: str, seq: int, limit: int) -> list[Turn]:
    """The `limit` turns of a session that come just before `seq`, in order."""
    return select(
        db,
        f"""session = ? AND type = 'turn' AND seq < ? AND status = 'live' AND {within(circles)}
        ORDER BY seq DESC LIMIT ?""",
        (session, seq, limit),
    )[::-1]


def page(db: Database, circles: Circles, after: int, limit: int) -> list[Record]:
    """Records of every type, in order of arrival."""
    return select(db, f"seq > ? AND {within(circles)} ORDER BY seq LIMIT ?", (after, limit))


def everything(db: Database, circles: Circles) -> Iterator[Record]:
    after = 0
    while records := page(db, circles, after, 1000):
        yield from records
        after = records[-1].seq


def last_seq(db: Database) -> int:
    return int(db.value("SELECT MAX(seq) FROM records") or 0)
