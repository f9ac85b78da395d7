"""Times are seconds since the epoch inside quoth, and ISO 8601 in UTC outside it."""

from __future__ import annotations

from quoth.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import UTC, datetime
else:  # the same classes; Python 3.11's `datetime` first defines a set that it throws away
    from _datetime import UTC, datetime

DAY = 86_400.0
_AGES = ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (3600.0, "h"), (60.0, "min"))


def to_iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """A time with no offset is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        if not 1 < moment.year < 9999:  # stands for "never", and might not convert back
            raise ValueError
    except ValueError:
        raise Invalid(f"{text!r} is not a time. Write it like 2026-03-20T11:15:00Z.") from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def in_local_zone(seconds: float | None = None) -> datetime:
    """That time, or now, as this machine's clock shows it."""
    return (datetime.now() if seconds is None else datetime.fromtimestamp(seconds)).astimezone()


def ago(then: float, now: float) -> str:
    for length, unit in _AGES:
        if now - then >= length:
            return f"{int((now - then) // length)}{unit} ago"
    return "just now"
