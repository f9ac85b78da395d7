"""The stretch of time that a query names, such as "last week" or "in March"."""

import re
from datetime import UTC, datetime

from quoth.ledger.times import DAY

Span = tuple[float, float]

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
RELATIVE_WORDS = frozenset(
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


def span_named(query: str, now: float, latest: float) -> Span | None:
    """When the query says that something happened, counted back from `now`.

    A date with no year is the last such one before `latest`, the time of the newest record.
    """
    text = " ".join(query.lower().split())
    try:
        return _on_the_calendar(text, min(now, latest)) or _counted_back(text, now)
    except (ValueError, OverflowError, OSError):  # such as 31 February
        return None


def _on_the_calendar(text: str, now: float) -> Span | None:
    if found := re.search(r"\b(\d{4})-(\d\d)-(\d\d)\b", text):
        start = _midnight(*map(int, found.groups()))
        return start, start + DAY
    spans = []
    for lead, day_before, name, day_after, year in _DATE.findall(text):
        day = int(day_before or day_after or 0)
        if not (lead or day or year):  # "may" and "march" are verbs too
            continue
        month = [month[:3] for month in _MONTHS].index(name[:3]) + 1
        this_year = datetime.fromtimestamp(now, UTC).year
        year = int(year or this_year - (_midnight(this_year, month, day or 1) > now))
        start = _midnight(year, month, day or 1)
        spans.append((start, start + DAY if day else _midnight(year + month // 12, month % 12 + 1)))
    if spans:
        return min(spans)[0], max(spans)[1]
    if found := re.search(r"\b(?:in|during|of) ((?:19|20)\d\d)\b", text):
        return _midnight(int(found[1])), _midnight(int(found[1]) + 1)
    return None


def _counted_back(text: str, now: float) -> Span | None:
    today = now - now % DAY
    weekday = datetime.fromtimestamp(now, UTC).weekday()
    if found := re.search(rf"\b{_COUNT} {_UNIT} ago\b", text):
        unit = _UNITS[found[2]]
        then = now - _count(found[1]) * unit
        return then - unit / 2, then + unit / 2
    if found := re.search(rf"\b(?:last|past) {_COUNT} {_UNIT}\b", text):
        return now - _count(found[1]) * _UNITS[found[2]], now
    if found := re.search(rf"\b(?:last|past|on) ({'|'.join(_WEEKDAYS)}|weekend)\b", text):
        day, length = (5, 2) if found[1] == "weekend" else (_WEEKDAYS.index(found[1]), 1)
        start = today - ((weekday - day) % 7 or 7) * DAY
        return start, start + length * DAY
    if found := re.search(r"\b(the last|last|past|this) (week|month|year)\b", text):
        date = datetime.fromtimestamp(now, UTC)
        began = {
            "week": today - weekday * DAY,
            "month": _midnight(date.year, date.month),
            "year": _midnight(date.year),
        }[found[2]]
        if found[1] == "this":
            return began, now
        unit = _UNITS[found[2]]
        return (began - unit, began) if found[1] == "last" else (now - unit, now)
    if re.search(r"\b(yesterday|last night)\b", text):
        return today - DAY, today
    if re.search(r"\b(today|this morning|this afternoon)\b", text):
        return today, today + DAY
    return None


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS[word]


def _midnight(year: int, month: int = 1, day: int = 1) -> float:
    return datetime(year, month, day, tzinfo=UTC).timestamp()
