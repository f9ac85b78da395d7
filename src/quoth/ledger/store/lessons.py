"""Finding lessons by what their payload says of when they matter."""

from __future__ import annotations

from quoth.ledger.store.reads import newest
from quoth.ledger.store.rows import json_holds, json_mentions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Memory
    from quoth.ledger.store.database import Database


def standing(
    db: Database, circles: Sequence[int], kinds: Sequence[str], tag: str, limit: int
) -> list[Memory]:
    """The newest live memories that are cued `always`, or that have this tag."""
    is_always, always = json_holds("data", "always")
    has_tag, tagged = json_mentions("data", f'["{tag}"]')
    where = f"type = 'memory' AND status = 'live' AND kind = ? AND ({is_always} OR {has_tag})"
    return newest(db, circles, where, [(kind, always, tagged) for kind in kinds], limit)
