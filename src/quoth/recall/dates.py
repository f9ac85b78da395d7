"""The stretch of time that a query names, such as "last week" or "in March"."""

import re
import time
from datetime import date, datetime, timedelta, timezone, tzinfo

from quoth.ledger.times import DAY

Span = tuple[float, float]

_ONE_DAY = timedelta(days=1)
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {
    word: count
    for count, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"a": 1, "an": 1, "couple": 2, "few": 3}
_UNITS = {"hour": DAY / 24, "day": DAY, "week": 7 * DAY, "month": 30.4 * DAY, "year": 365 * DAY}
# What is left of a span's phrase in a query's words, where it would only mislead.
_RELATIVE_WORDS = frozenset(
    ["ago", "last", "past", "yesterday", "today", *_COUNTS, *_UNITS, *(f"{u}s" for u in _UNITS)]
)

_COUNT = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)?"
_UNIT = rf"({'|'.join(_UNITS)})s?"
_MONTH = "|".join([*_MONTHS, "sept", *(month[:3] for month in _MONTHS)])
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(in|during|last|this|early|late|mid|of) )?(?:{_DAY} (?:of )?)?({_MONTH})\b\.?"
    rf"(?: {_DAY}\b)?(?:,? ?((?:19|20)\d\d)\b)?"
)


def zone_at(utc_offset: int) -> tzinfo | None:
    """The zone of a caller with this offset: None for this process's, whose summers are known."""
    is_ours = utc_offset == time.localtime().tm_gmtoff
    return None if is_ours else timezone(timedelta(seconds=utc_offset))


def span_named(query: str, now: float, latest: float, zone: tzinfo | None = None) -> Span | None:
    """When the query says that something happened, counted back from `now` in the days of `zone`.

    A date with no year is the last such one before `latest`, the time of the newest record.
    """
    text = " ".join(query.lower().split())
    try:
        newest, current = (datetime.fromtimestamp(at, zone) for at in (min(now, latest), now))
        if days := _on_the_calendar(text, newest.date()):
            return _midnight(days[0], zone), _midnight(days[1], zone)
        return _counted_back(text, current)
    except (ValueError, OverflowError, OSError):  # such as 31 February
        return None


def relative_words(query: str) -> frozenset[str]:
    """The words of a query that say when, counted back from now, and not what."""
    lengths = re.findall(rf"\b{_COUNT} {_UNIT}\b", query.lower())
    return _RELATIVE_WORDS | {count for count, _ in lengths}


def _on_the_calendar(text: str, today: date) -> tuple[date, date] | None:
    """The first day named, and the day after the last."""
    if found := re.search(r"(?a)\b\d{4}-\d\d-\d\d\b", text):
        start = date.fromisoformat(found[0])
        return start, start + _ONE_DAY
    spans = []
    for lead, day_before, name, day_after, year in _DATE.findall(text):
        day = int(day_before or day_after or 0)
        if not (lead or day or year):  # "may" and "march" are verbs too
            continue
        month = [month[:3] for month in _MONTHS].index(name[:3]) + 1
        year = int(year or today.year - ((month, day) > (today.month, today.day)))
        start = date(year, month, day or 1)
        next_month = date(year + month // 12, month % 12 + 1, 1)
        spans.append((start, start + _ONE_DAY if day else next_month))
    if spans:
        return min(spans)[0], max(spans)[1]
    if found := re.search(r"\b(?:in|during|of) ((?:19|20)\d\d)\b", text):
        return date(int(found[1]), 1, 1), date(int(found[1]) + 1, 1, 1)
    return None


def _counted_back(text: str, current: datetime) -> Span | None:
    now, today, weekday = current.timestamp(), current.date(), current.weekday()

    def days(back: int, length: int = 1) -> Span:
        start = today - back * _ONE_DAY
        return _midnight(start, current.tzinfo), _midnight(
            start + length * _ONE_DAY, current.tzinfo
        )

    if found := re.search(rf"\b{_COUNT} {_UNIT} ago\b", text):
        unit = _UNITS[found[2]]
        then = now - _count(found[1]) * unit
        return then - unit / 2, then + unit / 2
    if found := re.search(rf"\b(?:last|past) {_COUNT} {_UNIT}\b", text):
        return now - _count(found[1]) * _UNITS[found[2]], now
    if found := re.search(rf"\b(?:last|past|on) ({'|'.join(_WEEKDAYS)}|weekend)\b", text):
        day, length = (5, 2) if found[1] == "weekend" else (_WEEKDAYS.index(found[1]), 1)
        return days((weekday - day) % 7 or 7, length)
    if found := re.search(r"\b(the last|last|past|this) (week|month|year)\b", text):
        passed = {"week": weekday, "month": today.day - 1, "year": today.timetuple().tm_yday - 1}
        began = days(passed[found[2]])[0]
        if found[1] == "this":
            return began, now
        unit = _UNITS[found[2]]
        return (began - unit, began) if found[1] == "last" else (now - unit, now)
    if re.search(r"\b(yesterday|last night)\b", text):
        return days(1)
    if re.search(r"\b(today|this morning|this afternoon)\b", text):
        return days(0)
    return None


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS[word]


def _midnight(day: date, zone: tzinfo | None) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()
