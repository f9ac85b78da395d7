"""Tallies: how many of a session's records have each speaker, host, branch, file and so on.

Filters and counts read these few rows instead of every turn. They follow the entries, in the same
transaction, and a row goes with the last record that it counts.
"""

from __future__ import annotations

from quoth.ledger.records import derive_id
from quoth.ledger.store import local
from quoth.ledger.store.database import containing, marks, numbers
from quoth.ledger.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database, Row
    from quoth.ledger.store.reads import Circles

SPEAKER, HOST, BRANCH, SUBAGENT, COMMIT = "speaker", "host", "branch", "subagent", "commit"
CHANGED, FILE = "changed", "file"  # a path that was written, and one that was only read or named

_DUE = "tallies:due"  # in `local`: the last entry of an earlier version that is not yet counted
_UNSETTLED = "tallies:unsettled"  # in `local`: that version's worker may have written since
_SLICE = 5000
_ONE = "circle = ? AND field = ? AND session = ? AND key = ?"


def add(db: Database, added: Iterable[tuple[int, Record]]) -> None:
    """Count records, each given with its circle."""
    _add_rows(db, _rows(added))


def remove(db: Database, removed: Sequence[tuple[int, int, Record]]) -> None:
    """Stop counting records, each given with its entry and circle, and as it was counted."""
    due = local.get(db, _DUE, 0)
    rows = _rows((circle, record) for entry, circle, record in removed if entry > due)
    db.run_many(
        f"UPDATE tallies SET records = records - ? WHERE {_ONE}",
        [(row[5], *row[:4]) for row in rows],
    )
    db.run_many(f"DELETE FROM tallies WHERE {_ONE} AND records <= 0", [row[:4] for row in rows])


def settle_upgrade(db: Database) -> None:
    """Start the count over, once. Call it when the earlier version's worker is sure to be gone.

    That worker finishes its step even if the store is upgraded under it, and tallies nothing.
    """
    if local.get(db, _UNSETTLED):
        with db:
            db.run("DELETE FROM tallies")
            local.put(db, _DUE, db.value("SELECT MAX(id) FROM entries") or 0)
            local.delete(db, _UNSETTLED)


def count_earlier(db: Database) -> bool:
    """Count a slice of what an earlier version stored. False once all is done."""
    if (due := local.get(db, _DUE)) is None:
        return False
    sql = "SELECT seq, circle FROM entries WHERE id > ? AND id <= ? AND session IS NOT NULL"
    # Reading takes the time, so it is done without the lock.
    circles: dict[int, int] = dict(db.rows(sql, (due - _SLICE, due)))
    rows = _rows((circles[r.seq], r) for r in select(db, f"seq IN ({numbers(circles)})"))
    with db:
        if local.get(db, _DUE) == due and dict(db.rows(sql, (due - _SLICE, due))) == circles:
            _add_rows(db, rows)
            if due > _SLICE:
                local.put(db, _DUE, due - _SLICE)
            else:
                local.delete(db, _DUE)
    return True


def speakers(db: Database, circles: Circles) -> dict[str, int]:
    """How many turns each speaker has."""
    rows = _read(db, circles, SPEAKER, "value, SUM(records)", "GROUP BY value")
    return {speaker: int(count) for speaker, count in rows}


def every_session(db: Database, circles: Circles) -> list[str]:
    """Those that have a turn."""
    return [row[0] for row in _read(db, circles, SPEAKER, "DISTINCT session")]


def sessions_with(db: Database, circles: Circles, field: str, value: str) -> set[str]:
    return {row[0] for row in _read(db, circles, field, "session", "AND key = ?", derive_id(value))}


def sessions_with_several(db: Database, circles: Circles, field: str) -> set[str]:
    """Those whose records do not all have the same value."""
    rows = _read(db, circles, field, "session", "GROUP BY session HAVING MIN(key) < MAX(key)")
    return {row[0] for row in rows}


def holding(db: Database, circles: Circles, field: str, text: str) -> list[tuple[str, str]]:
    """(value, session) wherever the value may hold this text. The caller looks closer."""
    like = "AND value LIKE ? ESCAPE '!'"
    return _read(db, circles, field, "value, session", like, containing(_storable(text)))


def of_hosts(hosts: Sequence[str]) -> str:
    """A condition in SQL, which takes these hosts: that an entry's session is from one of them."""
    return f"""EXISTS (SELECT 1 FROM tallies WHERE tallies.circle = entries.circle
        AND field = '{HOST}' AND tallies.session = entries.session AND value IN ({marks(hosts)}))"""


def _read(
    db: Database, circles: Circles, field: str, columns: str, rest: str = "", *values: str
) -> list[Row]:
    while count_earlier(db):  # just after an upgrade, the worker may not have finished
        pass
    where = f"circle IN ({numbers(circles)}) AND field = ?"
    return db.rows(f"SELECT {columns} FROM tallies WHERE {where} {rest}", (field, *values))


def _add_rows(db: Database, rows: Sequence[Row]) -> None:
    db.run_many(
        """INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (circle, field, session, key)
        DO UPDATE SET records = tallies.records + excluded.records""",
        rows,
    )


def _rows(records: Iterable[tuple[int, Record]]) -> list[Row]:
    counts: dict[tuple[int, str, str, str], int] = {}
    for circle, record in records:
        if session := record.session:
            for field, value in _values(record):
                key = circle, field, session, str(value)
                counts[key] = counts.get(key, 0) + 1
    return [
        (circle, field, session, derive_id(value), _storable(value), count)
        for (circle, field, session, value), count in counts.items()
    ]


def _values(record: Record) -> Iterator[tuple[str, object]]:
    meta, data = record.meta, record.data
    if host := meta.get("host"):  # also of an imported memory
        yield HOST, host
    if record.type == "turn":
        yield SPEAKER, record.kind
        if record.kind != "tool" or data.get("branch"):  # few steps name theirs
            yield BRANCH, data.get("branch") or ""
        if subagent := meta.get("subagent"):
            yield SUBAGENT, subagent
        for commit in data.get("commits", ()):
            yield COMMIT, commit.partition(" ")[0].lower()
        changed = data.get("changed", ())
        for path in changed:
            yield CHANGED, path
        for path in data.get("files", ()):
            if path not in changed:
                yield FILE, path
    elif record.kind == "summary":  # which stands for a session whose turns are not here
        recap = data.get("recap", {})
        if host := recap.get("host"):
            yield HOST, host
        if branch := data.get("branch") or recap.get("branch"):
            yield BRANCH, branch
        for path in recap.get("changed", ()) if record.status == "live" else ():
            yield CHANGED, path


def _storable(text: str) -> str:
    """JSON can hold a NUL, and PostgreSQL's text cannot."""
    return text.encode("utf-8", "replace").decode().replace("\0", "")
