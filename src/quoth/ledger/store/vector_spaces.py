"""Spaces: each profile's vectors, and which entries still wait for theirs."""

from __future__ import annotations

import json

from quoth.ledger.store import entries, tallies, vectors
from quoth.ledger.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, NotRequired, TypedDict

    from quoth.ledger.store.database import Database, Row

    class Definition(TypedDict):
        """The arguments of a `recall.profiles.Profile`, which decide what its vectors mean."""

        model: str
        url: NotRequired[str]
        dimensions: NotRequired[int]
        query_prefix: NotRequired[str]
        passage_prefix: NotRequired[str]
        english: NotRequired[bool]


TYPES = ("memory", "turn", "commit")  # in the order in which they are embedded
# A tool step is looked for by its exact words, and a checkpoint only repeats its turns.
_WANTED = "kind NOT IN ('tool', 'checkpoint', 'plain commit')"
_NO_END = 1 << 62


class Space:
    """`background` holds the vectors of some fixed sentences, by which the model is known."""

    def __init__(self, id: int, name: str, profile: str, background: bytes) -> None:
        self.id = id
        self.name = name
        self.profile: Definition = json.loads(profile)
        self.background = bytes(background)


def every(db: Database) -> dict[str, Space]:
    rows = db.rows("SELECT id, name, profile, background FROM spaces ORDER BY id")
    return {row[1]: Space(*row) for row in rows}


def create(db: Database, name: str, profile: Definition, background: bytes) -> Space:
    """An empty space, in place of any of that name."""
    with db:
        drop(db, name)
        db.run(
            "INSERT INTO spaces (name, profile, background, high) VALUES (?, ?, ?, 0)",
            (name, json.dumps(profile), background),
        )
        return every(db)[name]


def drop(db: Database, name: str) -> None:
    with db:
        for space in db.column("DELETE FROM spaces WHERE name = ? RETURNING id", (name,)):
            db.run("DELETE FROM vectors WHERE space = ?", (space,))
            db.run("DELETE FROM gaps WHERE space = ?", (space,))


def waiting(
    db: Database, space: int, circles: Sequence[int], type: str, limit: int, but: Sequence[str]
) -> list[Row]:
    """(entry, seq, length) of some entries in these circles that lack their vectors."""
    found: list[Row] = []
    for low, high in _open_ranges(db, space, type):
        found += db.rows(
            f"SELECT id, seq, length {_lacking(circles, but)} LIMIT ?",
            (type, low, high, space, *but, limit - len(found)),
        )
    return found


def count_waiting(
    db: Database,
    space: int,
    circles: Sequence[int] | None,
    most: int | None = None,
    but: Sequence[str] = (),
) -> int:
    """How many entries lack their vectors, leaving out the turns of the hosts in `but`.

    With no circles, in the whole store. Counting may stop at `most`.
    """
    return sum(
        _count(db, _lacking(circles, but), (type, low, high, space, *but), most)
        for type in TYPES
        for low, high in _open_ranges(db, space, type)
    )


def count_wanted(db: Database, circles: Sequence[int] | None, most: int | None = None) -> int:
    wanted = f"FROM entries WHERE {_within(circles)} AND {_WANTED}"
    if circles is None or most:
        return _count(db, wanted, (), most)
    said = sum(count for kind, count in tallies.speakers(db, circles).items() if kind != "tool")
    return said + _count(db, f"{wanted} AND type IN ('memory', 'commit')", (), None)


def _count(db: Database, source: str, values: Sequence[Any], most: int | None) -> int:
    source = f"FROM (SELECT 1 {source} LIMIT {most}) AS counted" if most else source
    return int(db.value(f"SELECT COUNT(*) {source}", values))


def next_waiting(db: Database, space: int, limit: int, but: Sequence[str]) -> tuple[str, list[Row]]:
    """The type and (entry, seq, length) of the newest entries that wait, in the whole store.

    Follow it with `passed`. Whatever is found to be done on the way is not looked at again.
    """
    _open_gap(db, space)
    for type in TYPES:
        sql = "SELECT low, high FROM gaps WHERE space = ? AND type = ? ORDER BY high DESC"
        for low, high in db.rows(sql, (space, type)):
            sql = f"SELECT id, seq, length {_lacking(None, but)} ORDER BY id DESC LIMIT ?"
            if rows := db.rows(sql, (type, low, high, space, *but, limit)):
                return type, rows
            passed(db, space, type, low + 1)
    return "", []


def passed(db: Database, space: int, type: str, entry: int) -> None:
    """The gap that holds this entry is filled from there up."""
    with db:
        db.run(
            "UPDATE gaps SET high = ? WHERE space = ? AND type = ? AND low < ? AND high >= ?",
            (entry - 1, space, type, entry, entry),
        )
        db.run("DELETE FROM gaps WHERE high <= low")


def store(db: Database, space: int, rows: Sequence[tuple[int, int, bytes]]) -> None:
    """Keep (entry, part, vector) rows, unless their entry or space went while they were made."""
    with db:
        standing = set(
            db.column(
                f"""SELECT id FROM entries WHERE id IN ({numbers({row[0] for row in rows})})
                AND EXISTS (SELECT 1 FROM spaces WHERE spaces.id = ?)""",
                (space,),
            )
        )
        vectors.table_of(db).add(space, [row for row in rows if row[0] in standing])


def _open_gap(db: Database, space: int) -> None:
    if entries.newest(db)[0] > _high(db, space):
        with db:
            low, high = _high(db, space), entries.newest(db)[0]
            if high > low:
                rows = [(space, type, low, high) for type in TYPES]
                db.run_many("INSERT INTO gaps VALUES (?, ?, ?, ?)", rows)
                db.run("UPDATE spaces SET high = ? WHERE id = ?", (high, space))


def _high(db: Database, space: int) -> int:
    return int(db.value("SELECT high FROM spaces WHERE id = ?", (space,)) or 0)


def _open_ranges(db: Database, space: int, type: str) -> list[Row]:
    """One statement, so that a gap opened meanwhile is not missed."""
    return db.rows(
        f"""SELECT high, {_NO_END}
        FROM (SELECT COALESCE(MAX(high), 0) AS high FROM spaces WHERE id = ?) AS done
        WHERE high < (SELECT MAX(id) FROM entries)
        UNION ALL SELECT low, high FROM gaps WHERE space = ? AND type = ?""",
        (space, space, type),
    )


def _within(circles: Sequence[int] | None) -> str:
    return "TRUE" if circles is None else f"circle IN ({numbers(circles)})"


def _lacking(circles: Sequence[int] | None, but: Sequence[str]) -> str:
    """Takes the type, the two ends of a range of entries, the space, and the hosts in `but`."""
    of_hosts = f"type = 'turn' AND {tallies.of_hosts(but)}" if but else "FALSE"
    return f"""FROM entries WHERE {_within(circles)} AND type = ? AND id > ? AND id <= ?
        AND {_WANTED}
        AND NOT EXISTS (SELECT 1 FROM vectors WHERE entry = entries.id AND space = ?)
        AND NOT ({of_hosts})"""
