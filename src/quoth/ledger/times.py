"""Times are seconds since the epoch inside quoth, and ISO 8601 in UTC in what it writes out.

A day, and a time that a person types with no offset, are those of this machine's time zone.
"""

from __future__ import annotations

from quoth.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import UTC, date, datetime, timedelta, tzinfo

    When = date | float | str | None
else:  # the same classes; Python 3.11's `datetime` first defines a set that it throws away
    from _datetime import UTC, datetime, timedelta

DAY = 86_400.0
CLOCK_SLACK = DAY  # a time further ahead than this came from a wrong clock
_AGES = ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (3600.0, "h"), (60.0, "min"))


def to_iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def from_iso(text: str, zone: tzinfo | None = UTC) -> float:
    """Seconds since the epoch. A time with no offset is in `zone`, where None is this machine's."""
    try:
        when = datetime.fromisoformat(text.strip().upper())
        if not 1 < when.year < 9999:  # stands for "never", and might not convert back
            raise ValueError
        return (when if when.tzinfo else when.replace(tzinfo=zone)).timestamp()
    except (ValueError, OSError):  # Windows knows no local time before 1970
        raise Invalid(f"{text!r} is not a time. Write it like 2026-03-20T11:15:00Z.") from None


def start_of(when: When) -> float | None:
    """Seconds for a time that a person gave, as for `--since`. A bare date is its midnight."""
    if when is None or isinstance(when, int | float):
        return when
    return from_iso(when if isinstance(when, str) else when.isoformat(), zone=None)


def end_of(when: When) -> float | None:
    """A time as seconds, for `--until`: a bare date includes its whole day, however long it is."""
    seconds = start_of(when)
    if when is None or seconds is None:
        return None
    if not isinstance(when, int | float) and len(str(when).strip()) <= len("2026-03-20"):
        next_day = datetime.fromisoformat(str(when).strip()) + timedelta(days=1)
        seconds = next_day.timestamp() - 0.001
    return round(seconds, 3)  # as records' times are


def local_date(seconds: float) -> str:
    """The user's day at that time, like 2026-03-20."""
    return datetime.fromtimestamp(seconds).date().isoformat()


def in_local_zone(seconds: float | None = None) -> datetime:
    """That time, or now, as this machine's clock shows it."""
    return (datetime.now() if seconds is None else datetime.fromtimestamp(seconds)).astimezone()


def ago(then: float, now: float) -> str:
    if then > now + CLOCK_SLACK:
        return "dated in the future"
    for length, unit in _AGES:
        if now - then >= length:
            return f"{int((now - then) // length)}{unit} ago"
    return "just now"
