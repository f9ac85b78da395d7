"""What capture asks about turns that it has stored before, whatever their status."""

from __future__ import annotations

from quoth.ledger.store.database import batches, marks
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Turn
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.reads import Circles


def stored_turns(db: Database, circles: Circles, ids: Sequence[str]) -> dict[str, Turn]:
    found: dict[str, Turn] = {}
    for some in batches(ids):
        turns = select(db, f"id IN ({marks(some)}) AND type = 'turn' AND {within(circles)}", some)
        found.update((turn.id, turn) for turn in turns)
    return found


def turns_at(db: Database, circles: Circles, session: str, times: Sequence[float]) -> list[Turn]:
    """A session's turns at exactly these times."""
    ours = f"session = ? AND type = 'turn' AND {within(circles)}"
    return [
        turn
        for some in batches(times)
        for turn in select(db, f"{ours} AND time IN ({marks(some)})", (session, *some))
    ]


def session_times(db: Database, circles: Circles, session: str) -> tuple[float, float]:
    """The time of a session's last turn, and when any of its records was last forgotten."""
    ours = f"FROM records WHERE session = ? AND {within(circles)}"
    latest = db.value(f"SELECT MAX(time) {ours} AND type = 'turn'", (session,))
    forgot_at = db.value(
        f"""SELECT MAX(time) FROM records WHERE type = 'event' AND kind = 'forgotten'
        AND subject IN (SELECT id {ours} AND type IN ('turn', 'memory'))""",
        (session,),
    )
    return latest or 0, forgot_at or float("-inf")


def blanked_since(db: Database, time: float) -> list[tuple[Turn, float]]:
    """Turns of which a part was forgotten at or after a time, each with when it last was.

    No gate, since `forget` reaches across projects: only to compare, never to show.
    """
    latest = db.rows(
        """SELECT subject, MAX(time) FROM records
        WHERE type = 'event' AND kind = 'forgotten' AND time >= ? GROUP BY subject""",
        (time,),
    )
    partly = "id = ? AND type = 'turn' AND status <> 'forgotten'"
    return [(turn, at) for subject, at in latest for turn in select(db, partly, (subject,))]
