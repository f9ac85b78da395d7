"""What a record from elsewhere must look like, so that nothing which reads it can trip.

Each field of `ledger.payloads` has its line here.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from quoth.ledger.records import TRUSTS

Validator = Callable[[Any], object]
Fields = dict[str, Validator]

_MAX_NAME = 1000
_MAX_NESTING = 16


def fault_in(
    values: Mapping[str, object], fields: Fields, required: tuple[str, ...] = ()
) -> str | None:
    for name, is_good in fields.items():
        if name not in values and name in required:
            return f"its {name} is missing"
        if name in values and not is_good(values[name]):
            return f"its {name} is malformed"
    return None


def _matching(pattern: str) -> Validator:
    matches = re.compile(pattern, re.ASCII).fullmatch
    return lambda value: isinstance(value, str) and matches(value)


def _list_of(is_good: Validator) -> Validator:
    return lambda value: isinstance(value, list | tuple) and all(map(is_good, value))


def _optional(is_good: Validator) -> Validator:
    return lambda value: value is None or is_good(value)


def _object(*required: str, **fields: Validator) -> Validator:
    return lambda value: isinstance(value, dict) and not fault_in(value, fields, required)


def _json(is_good_text: Validator) -> Validator:
    def is_good(value: Any, room: int) -> object:
        if isinstance(value, dict):
            value = [*value, *value.values()]
        if isinstance(value, list | tuple):
            return room > 0 and all(is_good(item, room - 1) for item in value)
        if isinstance(value, float):
            return math.isfinite(value)
        return is_good_text(value) if isinstance(value, str) else True

    return lambda value: isinstance(value, dict) and is_good(value, _MAX_NESTING)


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool)


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _is_span(value: Any) -> object:
    return _list_of(_is_count)(value) and len(value) == 2


def _is_facts(value: Any) -> object:
    has_both = isinstance(value, dict) and {"type", "root"} <= value.keys()
    return has_both and all(map(_is_name, value.values()))


def _is_fact(value: Any) -> object:
    is_good = _object("path", path=_is_name, line=_is_text, key=_is_text, value=_is_text)
    return is_good(value) and ("line" in value or {"key", "value"} <= value.keys())


_is_id = _matching("[0-9a-f]{16}")
_is_pairs = _list_of(_matching("[0-9a-f]{16}/([0-9a-f]{16}|public)"))
is_word = _matching(r"[\w-]{1,40}")
# Text for the envelope, which is stored as it is and may be indexed, or for a path.
_is_name = _matching(f"[^\0\ud800-\udfff]{{0,{_MAX_NAME}}}")
_is_texts = _list_of(_is_text)

ENVELOPE: Fields = {
    "id": _is_id,
    "type": is_word,
    "kind": is_word,
    "time": _is_text,
    "author": _is_id,
    "audience": _is_pairs,
    "project": _is_id,
    "session": _is_name,
    "subject": _is_id,
    "sources": _list_of(_is_id),
    "meta": _json(_is_name),
    "text": _is_text,
    "data": _json(_is_text),
}
META: Fields = {
    "follows": _list_of(_is_id),
    "target": _is_name,
    "by": _is_id,
    "span": _is_span,
    "field": is_word,
    "within": _is_span,
    "authored": lambda value: type(value) is int and 0 <= value < 2**53,
    "kept_from": _is_id,
    "said": _object("turn", "span", turn=_is_id, span=_is_span),
    "facts": _is_facts,
    "shares": _is_pairs,
    "also_replaces": _list_of(_is_id),
    "proposes": _object("action", "target", action=is_word, target=_is_id, by=_is_id),
    "importance": _is_count,
    "trust": TRUSTS.__contains__,
    "to": _is_id,
    "turn": _optional(_is_name),
    "host": _optional(_is_name),
    **dict.fromkeys(("subagent", "checkpoint", "imported"), _is_name),
    **dict.fromkeys(("typed", "automated", "pending", "keeps_pin", "by_code"), _is_flag),
    "distilled": _is_flag,
    "recent": _is_flag,
    "late": _is_flag,
}
_is_evidence = _object(
    *("quote", "speaker"),
    quote=_is_text,
    speaker=is_word,
    turn=_optional(_is_id),
    span=_optional(_is_span),
)
_is_anchor = _object(
    *("id", "path", "fingerprint"),
    id=_is_id,
    path=_is_name,
    symbol=_optional(_is_name),
    commit=_optional(_is_name),
)
DATA: Fields = {
    "evidence": _list_of(_is_evidence),
    "anchors": _list_of(_is_anchor),
    "fact": _is_fact,
    "cues": _object(always=_is_flag, chores=_is_texts, errors=_is_texts, subjects=_is_texts),
    "check": _object(commands=_is_texts, paths=_is_texts),
    "recap": _object(
        *("asked", "changed", "commits", "started", "host"),
        asked=_list_of(_object("text", "speaker", "time", "turn", text=_is_text)),
        changed=_object(),
        commits=_list_of(_object("text", text=_is_text)),
    ),
    "branch": _optional(_is_name),
    "program": _optional(_is_text),
    **dict.fromkeys(("tags", "files", "parents", "cure"), _is_texts),
    **dict.fromkeys(("label", "topic", "severity", "from", "reason"), _is_text),
    **dict.fromkeys(("signature", "clue", "file", "hash", "name"), _is_text),
    "holding": _list_of(_object()),
    # Of a turn
    **dict.fromkeys(("tool", "command", "path", "outcome", "error", "tests"), _is_text),
    **dict.fromkeys(("changed", "commits"), _is_texts),
    **dict.fromkeys(("complained", "slash", "plan", "notice", "interrupted"), _is_flag),
    **dict.fromkeys(("question", "approved"), _is_flag),
    **dict.fromkeys(("answer", "aside"), is_word),
    "tasks": _object("items", "whole", items=_list_of(_object("key", "text", "open"))),
}
# A field, and those that are read along with it.
TOGETHER = {"signature": ("clue", "cure"), "topic": ("severity",)}
