"""Reading sessions as wholes, within the circles that the gate let through."""

from __future__ import annotations

from quoth.ledger.store.reads import newest, within
from quoth.ledger.store.rows import json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.records import Memory, Turn
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.reads import Circles


def checkpoints_on(
    db: Database, circles: Circles, branch: str, since: float, limit: int
) -> list[Memory]:
    """The newest checkpoints of the sessions that a person ended on a branch."""
    attended, *values = json_holds("meta", "checkpoint", "attended")
    on_branch, named = json_holds("data", "branch", branch)
    where = f"""type = 'memory' AND status = 'live' AND kind = 'summary' AND time >= ?
        AND {attended} AND {on_branch}"""
    found: list[Memory] = newest(db, circles, where, [(since, *values, named)], limit)
    return [checkpoint for checkpoint in found if checkpoint.branch == branch]


def last_words(db: Database, circles: Circles, session: str, limit: int) -> list[Turn]:
    """A session's last turns in order, with only those tool steps that changed a file."""
    changes, changed = json_holds("data", "changed")
    return select(
        db,
        f"""session = ? AND type = 'turn' AND status = 'live' AND {within(circles)}
        AND (kind <> 'tool' OR {changes}) ORDER BY seq DESC LIMIT ?""",
        (session, changed, limit),
    )[::-1]
