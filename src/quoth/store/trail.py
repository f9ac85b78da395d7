"""The audit trail: events in order of arrival."""

from __future__ import annotations

from quoth.store.database import numbers
from quoth.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Event
    from quoth.store.database import Database


def events(
    db: Database, circles: Sequence[int], *, subject: str | None, limit: int, before: int | None
) -> list[Event]:
    """Newest first. What a check of a memory noted is its bookkeeping, and is left out."""
    where = f"type = 'event' AND kind <> 'noted' AND circle + 0 IN ({numbers(circles)})"
    where += " AND subject = ?" * bool(subject) + " AND seq < ?" * bool(before)
    parameters = [*filter(None, (subject, before)), limit]
    return select(db, f"{where} ORDER BY seq DESC LIMIT ?", parameters)
