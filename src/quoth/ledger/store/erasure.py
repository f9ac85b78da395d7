"""What forgetting needs of the store: finding every copy of a text, and leaving no bytes."""

from __future__ import annotations

from quoth.errors import StoreError
from quoth.ledger.store import keywords
from quoth.ledger.store.database import containing, marks, numbers
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from typing import Any

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

_BATCH = 500
_READER_MILLISECONDS = 3000


def holding(db: Database, circles: Sequence[int], word: str) -> Iterator[Record]:
    """The records whose text or data has this ASCII word in any case; all, if it is empty."""
    like = "LIKE ? ESCAPE '!'" if db.dialect == "sqlite" else "ILIKE ? ESCAPE '!'"
    return _all(db, circles, f"(text {like} OR data {like})", [containing(word)] * 2)


def of_session(db: Database, circles: Sequence[int], session: str) -> Iterator[Record]:
    return _all(db, circles, "session = ?", [session])


def of_project(db: Database, circles: Sequence[int], ids: Collection[str]) -> Iterator[Record]:
    return _all(db, circles, f"project IN ({marks(list(ids))})", list(ids))


def by_id(db: Database, id: str) -> Record | None:
    """With no gate: the caller only learns whether a tombstone for it is its own to write."""
    return next(iter(select(db, "id = ?", (id,))), None)


def sessions_like(db: Database, circles: Sequence[int], prefix: str) -> list[str]:
    return db.column(
        f"""SELECT DISTINCT session FROM records WHERE session >= ? AND session < ?
        AND status <> 'forgotten' AND {within(circles)} ORDER BY session LIMIT 10""",
        (prefix, prefix + "\U0010ffff"),
    )


def derived_from(db: Database, circles: Sequence[int], ids: Sequence[str]) -> Iterator[Record]:
    for start in range(0, len(ids), _BATCH):
        some = ids[start : start + _BATCH]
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
        return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")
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
    for start in range(0, len(seqs), _BATCH):
        yield from select(db, f"seq IN ({numbers(seqs[start : start + _BATCH])}) ORDER BY seq")
