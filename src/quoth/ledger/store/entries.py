"""Entries: the short row by which search knows a turn or memory, written with it."""

from __future__ import annotations

from quoth.ledger.store import keywords, tallies, vectors
from quoth.ledger.store.database import marks, numbers
from quoth.ledger.store.rows import json_holds, json_mentions, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database, Row

    Circles = Sequence[int]

_EXPLAINED = 200  # characters; a shorter commit message says what was done, and seldom why


def holding(db: Database, circles: Circles, type: str) -> list[int]:
    """Those of the circles that hold a record of this type."""
    return db.column(
        f"""SELECT id FROM circles WHERE id IN ({numbers(circles)})
        AND EXISTS (SELECT 1 FROM entries WHERE circle = circles.id AND type = ?) ORDER BY id""",
        (type,),
    )


def first_and_last_turns(db: Database, circles: Circles | None) -> list[list[Record]]:
    """Of each of the circles that has turns, or of every such circle in the store."""
    within = "" if circles is None else f"WHERE id IN ({numbers(circles)})"
    end = "SELECT seq FROM entries WHERE circle = circles.id AND type = 'turn' ORDER BY id"
    ends = db.rows(f"SELECT ({end} LIMIT 1), ({end} DESC LIMIT 1) FROM circles {within}")
    turns = records(db, {seq for pair in ends for seq in pair if seq})
    return [[turns[seq] for seq in pair if seq in turns] for pair in ends if pair[0]]


def newest(db: Database) -> tuple[int, int, int]:
    """The last entry, retirement and vector. While these stay the same, so do the indexes."""
    [(entry, retired, vector)] = db.rows(
        """SELECT (SELECT MAX(id) FROM entries), (SELECT MAX(id) FROM retired_entries),
        (SELECT MAX(id) FROM vectors)"""
    )
    return entry or 0, retired or 0, vector or 0


def added(db: Database, circle: int, type: str, after: int, until: int, limit: int) -> list[Row]:
    """(id, seq, time, length, kind, status, session) of entries, in order."""
    return db.rows(
        """SELECT id, seq, time, length, kind, status, session FROM entries
        WHERE circle = ? AND type = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?""",
        (circle, type, after, until, limit),
    )


def retired(db: Database, after: int, until: int) -> list[int]:
    return db.column("SELECT entry FROM retired_entries WHERE id > ? AND id <= ?", (after, until))


def live(db: Database, circles: Circles, entries: Iterable[int], kinds: Sequence[str]) -> list[int]:
    """The seqs of those entries that are live, in the circles and of the kinds."""
    return db.column(
        f"""SELECT seq FROM entries WHERE id IN ({numbers(entries)})
        AND circle + 0 IN ({numbers(circles)}) AND status = 'live' AND kind IN ({marks(kinds)})""",
        kinds,
    )


def records(db: Database, seqs: Iterable[int]) -> dict[int, Record]:
    """Records by seq, with no gate: for embedding them, never for showing."""
    return {record.seq: record for record in select(db, f"seq IN ({numbers(seqs)})")}


def changed_since(db: Database, circles: Circles, at: float) -> list[Record]:
    """The memories of before a moment that something has happened to since."""
    return select(
        db,
        f"""id IN (SELECT subject FROM records WHERE subject > '' AND type = 'event' AND time > ?)
        AND type = 'memory' AND time <= ? AND circle + 0 IN ({numbers(circles)})""",
        (at, at),
    )


def count(db: Database, circles: Circles, type: str) -> int:
    sql = f"SELECT COUNT(*) FROM entries WHERE circle IN ({numbers(circles)}) AND type = ?"
    return int(db.value(sql, (type,)))


def mentioning(db: Database, circles: Circles, type: str, fragment: str) -> list[Record]:
    """Records whose `data`, as JSON, holds the fragment in any case. The caller looks closer."""
    mentions, pattern = json_mentions("data", fragment)
    return select(db, f"{_of_type(circles)} AND {mentions}", (type, pattern))


def on_branch(db: Database, circles: Circles, type: str, branch: str) -> list[int]:
    """The seqs of the records that name a branch."""
    names, pattern = json_holds("data", "branch", branch)
    sql = f"SELECT seq FROM records WHERE {_of_type(circles)} AND {names}"
    return db.column(sql, (type, pattern))


def _of_type(circles: Circles) -> str:
    return f"seq IN (SELECT seq FROM entries WHERE circle IN ({numbers(circles)}) AND type = ?)"


def add(db: Database, records: Sequence[Record]) -> dict[int, Record]:
    """Give stored records their entries. Returns them by entry."""
    by_seq = {record.seq: record for record in records if _searchable(record)}
    if not by_seq:
        return {}
    db.run_many(
        """INSERT INTO entries (kind, length, seq, circle, type, status, session, time)
        SELECT ?, ?, seq, circle, type, status, session, time FROM records WHERE seq = ?""",
        [(_kind(r), len(r.text), seq) for seq, r in sorted(by_seq.items())],
    )
    rows = _entries_of(db, by_seq)
    added = {entry: by_seq[seq] for entry, seq, _ in rows}
    tallies.add(db, ((circle, by_seq[seq]) for _, seq, circle in rows))
    keywords.index_of(db).add(added)
    return added


def remove(db: Database, records: Sequence[Record]) -> None:
    by_seq = {record.seq: record for record in records}
    rows = _entries_of(db, by_seq)
    tallies.remove(db, [(entry, circle, by_seq[seq]) for entry, seq, circle in rows])
    index, ids = keywords.index_of(db), numbers(row[0] for row in rows)
    for entry, seq, _ in rows:  # with no other write between them, which would flush the index
        index.remove(entry, by_seq[seq])
    db.run(f"INSERT INTO retired_entries (entry) SELECT id FROM entries WHERE id IN ({ids})")
    db.run(f"DELETE FROM entries WHERE id IN ({ids})")
    db.run(f"DELETE FROM vectors WHERE entry IN ({ids})")


def update(db: Database, before: Record, after: Record) -> None:
    """A record's state changed: its status, its readers, or some of its words were erased."""
    is_same = (before.status, before.readers) == (after.status, after.readers)
    if is_same and (before.text, before.data) == (after.text, after.data):
        return
    old = _retire(db, before)
    for new in add(db, [after]):
        if before.text == after.text:
            vectors.table_of(db).copy(old, new)
    db.run("DELETE FROM vectors WHERE entry = ?", (old,))


def _entries_of(db: Database, seqs: Iterable[int]) -> list[Row]:
    """(id, seq, circle) of these records' entries, in order."""
    return sorted(db.rows(f"SELECT id, seq, circle FROM entries WHERE seq IN ({numbers(seqs)})"))


def _retire(db: Database, record: Record) -> int:
    """Returns the entry that the record had, or 0."""
    rows = db.rows("DELETE FROM entries WHERE seq = ? RETURNING id, circle", (record.seq,))
    for entry, circle in rows:
        tallies.remove(db, [(entry, circle, record)])
        keywords.index_of(db).remove(entry, record)
        db.run("INSERT INTO retired_entries (entry) VALUES (?)", (entry,))
        return int(entry)
    return 0


def _searchable(record: Record) -> bool:
    if record.type == "turn" and record.status != "live":  # it was withdrawn
        return False
    return record.type in ("turn", "memory", "commit") and bool(record.text)


def _kind(record: Record) -> str:
    """Its own, but for records that are found by their words alone and never embedded."""
    if record.type == "commit" and (len(record.text) < _EXPLAINED or "recent" not in record.meta):
        return "plain commit"
    return "checkpoint" if "checkpoint" in record.meta else record.kind
