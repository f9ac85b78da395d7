"""Reading records of any type. Functions take the circles that the gate let through."""

from __future__ import annotations

import time

from quoth.ledger.store.database import batches, marks, numbers
from quoth.ledger.store.rows import json_holds, select
from quoth.ledger.times import CLOCK_SLACK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from quoth.ledger.records import Event, Record
    from quoth.ledger.store.database import Database, Row

    Circles = Sequence[int]


def within(circles: Circles) -> str:
    """The gate's answer as an SQL condition.

    `+ 0` keeps the planner from walking a whole circle when a narrower index applies.
    """
    return f"circle + 0 IN ({numbers(circles)})"


def by_prefix(db: Database, circles: Circles, prefix: str, limit: int = 10) -> list[Record]:
    """The turns, memories and commits whose id starts with `prefix`."""
    return select(
        db,
        f"""id >= ? AND id < ? AND {within(circles)} AND type IN ('memory', 'turn', 'commit')
        AND status <> 'forgotten' ORDER BY id LIMIT ?""",
        (prefix, prefix + "~", limit),
    )


def by_ids(db: Database, circles: Circles, ids: Sequence[str]) -> list[Record]:
    found = select(db, f"id IN ({marks(ids)}) AND {within(circles)}", ids) if ids else []
    return sorted(found, key=lambda record: ids.index(record.id))


def by_seqs(db: Database, circles: Circles, seqs: Sequence[int]) -> dict[int, Record]:
    found = select(db, f"seq IN ({numbers(seqs)}) AND {within(circles)}") if seqs else []
    return {record.seq: record for record in found}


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


def latest(
    db: Database, circles: Circles, where: str, bindings: Sequence[Row], limit: int
) -> list[Any]:
    """Like `newest`, but a wrong clock cannot keep a record on top.

    One from the future is returned with a time just short of the latest that was stored before it.
    """
    found, horizon = newest(db, circles, where, bindings, limit), time.time() + CLOCK_SLACK
    if not (ahead := [record for record in found if record.time > horizon]):
        return found
    sane = newest(db, circles, f"{where} AND time <= {horizon:.0f}", bindings, limit)
    oldest = sane[-1].time if sane else time.time()
    for record in ahead:
        record.time = max((r.time for r in sane if r.seq < record.seq), default=oldest) - 1
    return sorted([*sane, *ahead], key=lambda record: -record.time)[:limit]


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


def events(
    db: Database, circles: Sequence[int], *, subject: str | None, limit: int, before: int | None
) -> list[Event]:
    """Newest first. What a check of a memory noted is its bookkeeping, and is left out."""
    where = f"type = 'event' AND kind <> 'noted' AND circle + 0 IN ({numbers(circles)})"
    where += (" AND subject = ?" if subject else "") + (" AND seq < ?" if before else "")
    parameters = [*filter(None, (subject, before)), limit]
    return select(db, f"{where} ORDER BY seq DESC LIMIT ?", parameters)


def notes_on(db: Database, ids: Sequence[str]) -> dict[str, list[Event]]:
    """The `noted` events of each memory that has any. The caller has passed them by the gate."""
    found: dict[str, list[Event]] = {}
    for some in batches(ids):
        where = f"subject IN ({marks(some)}) AND type = 'event' AND kind = 'noted'"
        for event in select(db, where, some):
            found.setdefault(event.subject, []).append(event)
    return found


def noted(db: Database, circles: Circles, target: str) -> list[str]:
    """The ids of the memories that have a `noted` event with this target."""
    has_target, value = json_holds("meta", "target", target)
    return db.column(
        f"""SELECT DISTINCT subject FROM records WHERE type = 'event' AND kind = 'noted'
        AND circle IN ({numbers(circles)}) AND {has_target}""",
        (value,),
    )


def texts(db: Database, ids: Sequence[str]) -> dict[str, str]:
    """The text of those records that are stored. No gate: only to compare, never to show."""
    found: dict[str, str] = {}
    for some in batches(ids):
        found.update(db.rows(f"SELECT id, text FROM records WHERE id IN ({marks(some)})", some))
    return found
