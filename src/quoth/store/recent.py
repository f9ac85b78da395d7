"""The latest things said, across sessions."""

from __future__ import annotations

from quoth.store.database import numbers
from quoth.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Record, Turn
    from quoth.store.database import Database


def said(db: Database, circles: Sequence[int], limit: int, before: Record | None) -> list[Turn]:
    """The last turns that are not tool steps, in order. One walk of the index for each circle."""
    where = "type = 'turn' AND kind <> 'tool' AND circle = ? AND status = 'live'"
    where += " AND (time, seq) < (?, ?)" * bool(before)
    values = [*((before.time, before.seq) if before else ()), limit]
    sql = f"SELECT time, seq FROM records WHERE {where} ORDER BY time DESC, seq DESC LIMIT ?"
    found = [row for circle in circles for row in db.rows(sql, (circle, *values))]
    seqs = [seq for _, seq in sorted(found, reverse=True)[:limit]]
    return select(db, f"seq IN ({numbers(seqs)}) ORDER BY time, seq")
