"""Reads that do not pass the gate, for sync, imports and checks. The caller applies it."""

from __future__ import annotations

from quoth.ledger.store.database import batches, marks
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Event, Record
    from quoth.ledger.store.database import Database

_IS_PROPOSAL, _PROPOSES = json_holds("meta", "proposes")


def by_ids(db: Database, ids: Sequence[str]) -> dict[str, Record]:
    found = []
    for some in batches(ids):
        found += select(db, f"id IN ({marks(some)})", some)
    return {record.id: record for record in found}


def referrers(db: Database, ids: Sequence[str]) -> list[tuple[str, str]]:
    """(id, author) for each event on one of these ids, and each record erased along with one.

    A proposal is left out: it is nothing without its target, which may well be a colleague's.
    """
    found = []
    for some in batches(ids):
        found += db.rows(
            f"""SELECT subject, author FROM records WHERE subject IN ({marks(some)})
            AND type = 'event' UNION
            SELECT source, author FROM derivations JOIN records ON id = derived
            WHERE source IN ({marks(some)}) AND NOT {_IS_PROPOSAL}""",
            [*some, *some, _PROPOSES],
        )
    return found


def resting_on(db: Database, ids: Sequence[str]) -> list[Record]:
    """The records that would be erased along with one of these ids. Proposals are left out."""
    found = []
    for some in batches(ids):
        derived = f"SELECT derived FROM derivations WHERE source IN ({marks(some)})"
        found += select(db, f"id IN ({derived}) AND NOT {_IS_PROPOSAL}", [*some, _PROPOSES])
    return found


def page(
    db: Database, circles: Sequence[int], after: int, upto: int, limit: int, *, turns: bool
) -> list[Record]:
    """Records in these circles, in order of arrival. Commits never travel."""
    types = "AND type <> 'commit'" if turns else "AND type NOT IN ('turn', 'commit')"
    where = f"seq > ? AND seq <= ? AND {within(circles)} {types} ORDER BY seq LIMIT ?"
    return select(db, where, (after, upto, limit))


def unshares(db: Database, after: int, upto: int) -> list[Event]:
    return select(
        db, "seq > ? AND seq <= ? AND kind = 'unshared' AND type = 'event'", (after, upto)
    )


def erased_with(db: Database, source: str) -> list[Record]:
    """The forgotten records that derive directly from this one."""
    derived = "SELECT derived FROM derivations WHERE source = ?"
    return select(db, f"id IN ({derived}) AND status = 'forgotten'", (source,))


def tombstones_on(db: Database, ids: Sequence[str]) -> list[Event]:
    found = []
    for some in batches(ids):
        found += select(db, f"subject IN ({marks(some)}) AND kind = 'forgotten'", some)
    return found


def tombstones(db: Database) -> list[Event]:
    return select(db, "type = 'event' AND kind = 'forgotten' ORDER BY seq")


def holds_anything(db: Database) -> bool:
    return bool(db.rows("SELECT 1 FROM records WHERE type <> 'event' LIMIT 1"))
