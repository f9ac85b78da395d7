"""A record as JSON: one line of an export, or one item of an exchange."""

from __future__ import annotations

import math
import re
from typing import Any

from quoth.model.errors import Invalid
from quoth.model.records import KINDS, SPEAKERS, TRUSTS, Record, make_record
from quoth.model.times import from_iso, to_iso

_ID = re.compile(r"[0-9a-f]{16}")
_PAIR = re.compile(r"[0-9a-f]{16}/([0-9a-f]{16}|public)")
_WORD = re.compile(r"[\w-]{1,40}", re.ASCII)
_MAX_NAME = 1000
_MAX_NESTING = 16
_YEAR_9000 = 221_845_392_000


def encode(record: Record) -> dict[str, Any]:
    """The record itself, and for readers of an export its present `status` and `trust`."""
    return {
        "id": record.id,
        "type": record.type,
        "kind": record.kind,
        "text": record.text,
        "trust": record.trust,
        "status": record.status,
        "time": to_iso(record.time),
        "author": record.author,
        "audience": record.audience,
        "project": record.project,
        "session": record.session,
        "subject": record.subject,
        "sources": record.sources,
        "meta": record.meta,
        "data": record.data,
    }


def decode(item: Any) -> Record:
    """Raises Invalid, naming the field, on anything that the rest of quoth could trip over."""
    if not isinstance(item, dict):
        raise Invalid("a record must be a JSON object")
    _check(item, _FIELDS, required=("id", "type", "kind", "time", "author"))
    fields = {name: item[name] for name in _FIELDS if item.get(name) is not None}
    fields["time"] = from_iso(fields["time"])
    if not 0 <= fields["time"] < _YEAR_9000:
        raise Invalid("its time is out of range")
    record = make_record(**fields)
    _check(record.meta, _META, required=_NEEDS.get((record.type, record.kind), ()))
    kinds = {"memory": KINDS, "turn": SPEAKERS}.get(record.type)
    if (kinds and record.kind not in kinds) or (record.type == "event" and not record.subject):
        raise Invalid(f"it is not a whole {record.type}")
    if record.type == "memory":
        _check(record.meta, {"trust": TRUSTS.__contains__}, required=("trust",))
        _check(record.data, _MEMORY_DATA)
        if record.meta["trust"] == "verbatim" and record.text and not record.data.get("evidence"):
            raise Invalid("it is marked verbatim but has no quote")
    if item.get("status") == "forgotten":
        record.status, record.text, record.data = "forgotten", "", {}
    return record


def _check(values: dict[str, Any], checks: dict[str, Any], required: tuple[str, ...] = ()) -> None:
    for name, is_good in checks.items():
        value = values.get(name)
        if value is None and name in required:
            raise Invalid(f"its {name} is missing")
        if value is not None and not is_good(value):
            raise Invalid(f"its {name} is malformed")


def _matching(pattern: re.Pattern[str]) -> Any:
    return lambda value: isinstance(value, str) and pattern.fullmatch(value)


def _list_of(is_good: Any) -> Any:
    return lambda value: isinstance(value, list | tuple) and all(map(is_good, value))


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_name(value: Any) -> bool:
    """Text for the envelope, which is stored as it is and may be indexed."""
    return isinstance(value, str) and len(value) <= _MAX_NAME and not re.search(_UNFIT, value)


def _is_object(value: Any, is_text: Any = _is_text) -> bool:
    return isinstance(value, dict) and _is_json(value, is_text, _MAX_NESTING)


def _is_json(value: Any, is_text: Any, room: int) -> bool:
    if isinstance(value, dict):
        return all(map(_is_name, value)) and _is_json(list(value.values()), is_text, room)
    if isinstance(value, list | tuple):
        return room > 0 and all(_is_json(item, is_text, room - 1) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    return bool(is_text(value)) if isinstance(value, str) else True


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_evidence(value: Any) -> bool:
    return isinstance(value, dict) and all(_is_text(value.get(n)) for n in ("quote", "speaker"))


_UNFIT = "[\0\ud800-\udfff]"
_FIELDS = {
    "id": _matching(_ID),
    "type": _matching(_WORD),
    "kind": _matching(_WORD),
    "time": _is_text,
    "author": _matching(_ID),
    "audience": _list_of(_matching(_PAIR)),
    "project": _matching(_ID),
    "session": _is_name,
    "subject": _matching(_ID),
    "sources": _list_of(_matching(_ID)),
    "meta": lambda value: _is_object(value, _is_name),
    "text": _is_text,
    "data": _is_object,
}
_META = {
    "follows": _list_of(_matching(_ID)),
    "target": _is_name,
    "by": _matching(_ID),
    "span": lambda value: _list_of(_is_count)(value) and len(value) == 2,
    "facts": lambda value: (
        isinstance(value, dict)
        and all(map(_is_name, value.values()))
        and {"type", "root"} <= {*value}
    ),
    "shares": _list_of(_matching(_PAIR)),
    "importance": _is_count,
    "trust": _is_name,
    "turn": _is_name,
}
_MEMORY_DATA = {"evidence": _list_of(_is_evidence), "tags": _list_of(_is_text), "branch": _is_text}
_NEEDS: dict[tuple[str, str], tuple[str, ...]] = {
    ("event", "superseded"): ("by",),
    ("event", "created"): ("facts",),
    **{
        ("event", action): ("target",)
        for action in ("shared", "unshared", "linked", "granted", "revoked", "set")
    },
}
