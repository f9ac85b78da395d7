"""What forgetting needs of the store: finding every copy of a text, and leaving no bytes."""

from __future__ import annotations

import json
import time

from quoth.errors import StoreError
from quoth.ledger.store import keywords
from quoth.ledger.store.database import batches, containing, marks, numbers
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import Any

    from quoth.ledger.records import Event, Record
    from quoth.ledger.store.database import Database

# Between two slices of a long task. On SQLite, a writer that waits tries again every 0.1 s.
PAUSE_SECONDS = 0.11
_READER_MILLISECONDS = 3000


def holding(
    db: Database, circles: Sequence[int], words: Sequence[str], *, or_unicode: bool = False
) -> Iterator[Record]:
    """The records whose text or data has one of these ASCII words in any case; all, for "".

    With `or_unicode`, also those that are not ASCII, since they may spell it another way.
    """
    like = "LIKE ? ESCAPE '!'" if db.dialect == "sqlite" else "ILIKE ? ESCAPE '!'"
    size = "LENGTH(CAST({} AS BLOB))" if db.dialect == "sqlite" else "OCTET_LENGTH({})"
    patterns = [containing(word) for word in set(words) for _ in range(2)]
    tests = [f"text {like} OR data {like}" for _ in set(words)]
    if or_unicode:
        tests += [f"LENGTH({column}) < {size.format(column)}" for column in ("text", "data")]
    return _all(db, circles, f"({' OR '.join(tests) or '1 = 0'})", patterns)


def events_on_all(db: Database, subjects: Sequence[str]) -> dict[str, list[Event]]:
    """Each subject's history. The caller has already passed the subjects through the gate."""
    found: dict[str, list[Event]] = {subject: [] for subject in subjects}
    for some in batches(subjects):
        where = f"subject IN ({marks(some)}) AND type = 'event'"
        for event in sorted(select(db, where, some), key=lambda event: event.seq):
            found[event.subject].append(event)
    return found


def replacements_by(db: Database, circles: Sequence[int], ids: Collection[str]) -> list[Event]:
    """The events by which these memories replaced others."""
    rows = db.rows(
        f"""SELECT seq, meta FROM records WHERE type = 'event' AND kind = 'superseded'
        AND status <> 'forgotten' AND {within(circles)} ORDER BY seq"""
    )
    seqs = [seq for seq, meta in rows if json.loads(meta or "{}").get("by") in ids]
    return select(db, f"seq IN ({numbers(seqs)}) ORDER BY seq")


def of_session(db: Database, circles: Sequence[int], session: str) -> Iterator[Record]:
    return _all(db, circles, "session = ?", [session])


def of_project(db: Database, circles: Sequence[int], ids: Collection[str]) -> Iterator[Record]:
    return _all(db, circles, f"project IN ({marks(list(ids))})", list(ids))


def by_id(db: Database, id: str) -> Record | None:
    """A record by its id.

    With no gate: the caller only learns whether a tombstone for it is its own to write.
    """
    return next(iter(select(db, "id = ?", (id,))), None)


def sessions_like(db: Database, circles: Sequence[int], prefix: str) -> list[str]:
    return db.column(
        f"""SELECT DISTINCT session FROM records WHERE session >= ? AND session < ?
        AND status <> 'forgotten' AND {within(circles)} ORDER BY session LIMIT 10""",
        (prefix, prefix + "\U0010ffff"),
    )


def derived_from(db: Database, circles: Sequence[int], ids: Sequence[str]) -> Iterator[Record]:
    for some in batches(ids):
        where = f"id IN (SELECT derived FROM derivations WHERE source IN ({marks(some)}))"
        yield from _all(db, circles, where, some)


def purge(db: Database) -> bool:
    """Rewrite the files so that nothing erased is left in them. Call it outside a transaction.

    False when a long read by another process keeps the write-ahead log from being emptied.
    """
    try:
        with db:
            keywords.scrub(db)
        if db.dialect != "sqlite":
            return True
        if not _empty_log(db):
            return False
        # `secure_delete` misses the copies that a page keeps of rows moved out of it.
        db.run("VACUUM")
        return _empty_log(db)
    except StoreError as error:
        if error.busy:
            return False
        raise


def _empty_log(db: Database) -> bool:
    wait = db.value("PRAGMA busy_timeout")
    db.run(f"PRAGMA busy_timeout = {min(wait, _READER_MILLISECONDS):d}")  # writers wait meanwhile
    try:
        deadline = time.monotonic() + wait / 1000
        while True:
            [(is_busy, pages, _)] = db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
            # With no count of pages, another process is copying the log, and SQLite did not wait.
            if not is_busy or pages >= 0 or time.monotonic() > deadline:
                return not is_busy
            time.sleep(PAUSE_SECONDS)
    finally:
        db.run(f"PRAGMA busy_timeout = {wait:d}")


def _all(
    db: Database, circles: Sequence[int], where: str, parameters: Sequence[Any]
) -> Iterator[Record]:
    seqs = db.column(
        f"""SELECT seq FROM records WHERE {where} AND status <> 'forgotten' AND {within(circles)}
        ORDER BY seq""",
        parameters,
    )
    for some in batches(seqs):
        yield from select(db, f"seq IN ({numbers(some)}) ORDER BY seq")
