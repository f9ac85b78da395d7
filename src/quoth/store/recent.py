"""The latest things said, across sessions."""

from __future__ import annotations

from quoth.store.reads import newest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Record, Turn
    from quoth.store.database import Database


def said(db: Database, circles: Sequence[int], limit: int, before: Record | None) -> list[Turn]:
    """The last turns that are not tool steps, in order."""
    where = "type = 'turn' AND kind <> 'tool' AND status = 'live'"
    where += " AND (time, seq) < (?, ?)" * bool(before)
    return newest(db, circles, where, [(before.time, before.seq) if before else ()], limit)[::-1]
