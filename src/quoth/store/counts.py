"""The counts of `quoth stats`."""

from __future__ import annotations

from quoth.store.database import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.store.database import Database


def memories_by(db: Database, circles: Sequence[int]) -> dict[str, dict[str, int]]:
    """Live memories by `trust`, and all that are not forgotten by `status`."""
    found: dict[str, dict[str, int]] = {"trust": {}, "status": {}}
    for status, trust, count in db.rows(
        f"""SELECT status, trust, COUNT(*) FROM records WHERE type = 'memory'
        AND circle IN ({numbers(circles)}) AND status <> 'forgotten' GROUP BY status, trust"""
    ):
        found["status"][status] = found["status"].get(status, 0) + count
        if status == "live":
            found["trust"][trust] = count
    return found


def turns(db: Database, circles: Sequence[int]) -> tuple[dict[str, int], int]:
    """Turns by speaker, and how many sessions they are from."""
    rows = db.rows(
        f"""SELECT session, kind, COUNT(*) FROM records WHERE type = 'turn' AND session IS NOT NULL
        AND circle IN ({numbers(circles)}) AND status = 'live' GROUP BY session, kind"""
    )
    speakers: dict[str, int] = {}
    for _, speaker, count in rows:
        speakers[speaker] = speakers.get(speaker, 0) + count
    return speakers, len({row[0] for row in rows})
