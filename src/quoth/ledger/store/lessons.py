"""Finding lessons by what their payload says of when they matter."""

from __future__ import annotations

from quoth.ledger.store.reads import newest
from quoth.ledger.store.rows import MAY_STAND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Memory
    from quoth.ledger.store.database import Database


def standing(
    db: Database, circles: Sequence[int], kinds: Sequence[str], limit: int
) -> list[Memory]:
    """The newest live memories that are cued `always`, or tagged as a preference."""
    where = f"type = 'memory' AND status = 'live' AND kind = ? AND {MAY_STAND}"
    return newest(db, circles, where, [(kind,) for kind in kinds], limit)
