"""The reads behind checks of evidence and of rules."""

from __future__ import annotations

from quoth.store.database import marks, numbers
from quoth.store.reads import within
from quoth.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Event, Memory, Turn
    from quoth.store.database import Database
    from quoth.store.reads import Circles

_BATCH = 500


def notes_on(db: Database, ids: Sequence[str]) -> dict[str, list[Event]]:
    """The `noted` events of each memory that has any. The caller has passed them by the gate."""
    found: dict[str, list[Event]] = {}
    for start in range(0, len(ids), _BATCH):
        some = ids[start : start + _BATCH]
        where = f"subject IN ({marks(some)}) AND type = 'event' AND kind = 'noted'"
        for event in select(db, where, some):
            found.setdefault(event.subject, []).append(event)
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
    return select(
        db,
        f"""seq > ? AND type = 'memory' AND (trust = 'verbatim' OR data LIKE ?)
        AND status <> 'forgotten' AND {within(circles)} ORDER BY seq LIMIT ?""",
        (after, '%"evidence":%', limit),
    )


def latest_turns(
    db: Database, circles: Circles, speakers: Sequence[str], *, after: int = 0, limit: int
) -> list[Turn]:
    """The last turns of these speakers to arrive after the seq `after`, newest first."""
    return select(
        db,
        f"""seq > ? AND type = 'turn' AND kind IN ({marks(speakers)}) AND status = 'live'
        AND {within(circles)} ORDER BY seq DESC LIMIT ?""",
        (after, *speakers, limit),
    )


def sessions_by_age(db: Database, circles: Circles) -> list[str]:
    """The sessions that have turns, by the time of their last."""
    return db.column(
        f"""SELECT session FROM records WHERE session IS NOT NULL AND type = 'turn'
        AND {within(circles)} GROUP BY session ORDER BY MAX(time), session"""
    )
