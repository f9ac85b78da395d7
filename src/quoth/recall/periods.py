"""The stretch of time that a filter names, in ISO 8601 or in ordinary words."""

from __future__ import annotations

import re
import time

from quoth.errors import Invalid
from quoth.ledger.times import DAY, end_of, start_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.times import When

_UNITS = {"h": DAY / 24, "d": DAY, "w": 7 * DAY}


def period(when: When) -> tuple[float | None, float | None]:
    """The first and last instant of a period, such as "Tuesday", "last week", "3d" or a date."""
    if not isinstance(when, str) or re.match(r"\s*\d{4}", when):
        return start_of(when), end_of(when)
    words, now = when.strip().lower(), time.time()
    if found := re.fullmatch(r"(\d{1,3}) ?([hdw])", words):
        return now - int(found[1]) * _UNITS[found[2]], now
    from quoth.recall.dates import span_named  # its patterns take a while to compile

    for lead in ("", "on ", "in ", "last "):
        if span := span_named(lead + words, now, now):
            return span[0], span[1] - 0.001
    raise Invalid(
        f"{when!r} is not a time. Write it like 2026-03-20, Tuesday, yesterday or '3 days ago'."
    )


def earliest(when: When) -> float | None:
    return period(when)[0]


def latest(when: When) -> float | None:
    """Where `3d` is the last three days as a start, as an end it is three days ago."""
    is_age = isinstance(when, str) and re.fullmatch(r"\d{1,3} ?[hdw]", when.strip().lower())
    return period(when)[0 if is_age else 1]
