"""An experience expires unless its error recurs."""

from __future__ import annotations

import time

from quoth.model.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.model.records import Event, Record

RECURRED = "recurred"  # the target of the event that renews an experience
LIFETIME = 90 * DAY


def last_seen(experience: Record, events: Sequence[Event]) -> float:
    return max([experience.time, *(e.time for e in events if e.meta.get("target") == RECURRED)])


def has_expired(experience: Record, events: Sequence[Event]) -> bool:
    is_kept = experience.pinned or experience.trust == "approved"
    return not is_kept and time.time() - last_seen(experience, events) > LIFETIME
