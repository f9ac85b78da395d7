"""JSON settings as people keep them. An edit leaves comments and layout elsewhere untouched."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))")
_LAST_COMMAS = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object, or an element of an array, whose key is then its place."""

    key: str | int
    value: Any
    start: int
    value_start: int
    end: int


def parse(text: str, *, comments: bool) -> Any:
    """Raises ValueError. With `comments`, a comma before a closing bracket may stand too."""
    return json.loads(_bare(text) if comments else text)


def rewrite(text: str, wanted: Any) -> str:
    """The text with the fewest changes that make it mean `wanted`."""
    while edit := _first_edit(text, _bare(text), None, wanted):
        text = edit
    return text


def _bare(text: str) -> str:
    """Plain JSON with everything in the same place."""
    return _blank(_LAST_COMMAS, _blank(_COMMENTS, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda m: re.sub(r"[^\r\n]", " ", m[0]) if m[1] else m[0], text)


def _first_edit(text: str, bare: str, item: _Item | None, wanted: Any) -> str | None:
    start = item.value_start if item else _skip(bare, 0)
    value, end = (item.value, item.end) if item else _DECODER.raw_decode(bare, start)
    if json.dumps(value, sort_keys=True) == json.dumps(wanted, sort_keys=True):
        return None
    if type(value) is not type(wanted) or not isinstance(value, dict | list):
        return text[:start] + _written(text, wanted, _indent(text, start)) + text[end:]
    items = _items(bare, start)
    goal = wanted if isinstance(wanted, dict) else dict(enumerate(wanted))
    present = {found.key: found for found in items}  # of a repeated key, the last counts
    if isinstance(wanted, list) and len(wanted) < len(items):
        gone = next((i for i, kept in enumerate(wanted) if items[i].value != kept), len(wanted))
        return _without(text, items, gone, start, end)
    for place, found in enumerate(items):
        if found.key not in goal:
            return _without(text, items, place, start, end)
    for key, member in goal.items():
        if key not in present:
            name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
            return _with(text, items, name, member, start, end)
        if edit := _first_edit(text, bare, present[key], member):
            return edit
    return None


def _items(bare: str, start: int) -> list[_Item]:
    items: list[_Item] = []
    at = _skip(bare, start + 1)
    while bare[at] not in "]}":
        key, key_end = _DECODER.raw_decode(bare, at) if bare[start] == "{" else (len(items), at)
        value, end = _DECODER.raw_decode(bare, value_start := _skip(bare, key_end))
        items.append(_Item(key, value, at, value_start, end))
        at = _skip(bare, end)
    return items


def _with(text: str, items: list[_Item], name: str, value: Any, start: int, end: int) -> str:
    if items and "\n" not in text[start:end]:
        at = items[-1].end
        return f"{text[:at]}, {name}{json.dumps(value, ensure_ascii=False)}{text[at:]}"
    outer = _indent(text, start)
    indent = _indent(text, items[-1].start) if items else outer + _step(text)
    entry = _newline(text) + indent + name + _written(text, value, indent)
    at = len(text[: end - 1].rstrip())  # after any comment on the last one
    if not items:
        return text[:at] + entry + _newline(text) + outer + text[end - 1 :]
    last = items[-1].end
    if _comma_after(text, last) is None:
        return f"{text[:last]},{text[last:at]}{entry}{text[at:]}"
    return f"{text[:at]}{entry},{text[at:]}"


def _without(text: str, items: list[_Item], place: int, start: int, end: int) -> str:
    item = items[place]
    head, tail = text[: item.start], text[item.end :]
    if (comma := _comma_after(text, item.end)) is not None:
        tail = text[item.end : comma] + text[comma + 1 :]
    elif place and (comma := _comma_after(text, items[place - 1].end)):
        head = head[:comma] + head[comma + 1 :]
    if len(items) == 1 and not (head[start + 1 :] + text[item.end : end - 1]).strip(", \t\r\n"):
        return text[: start + 1] + text[end - 1 :]
    head = head.rstrip(" \t")
    if tail.lstrip(" \t").startswith(("\r", "\n")):  # its line goes with it
        head = head.removesuffix("\n").removesuffix("\r")
    return head + tail


def _comma_after(text: str, end: int) -> int | None:
    rest = _blank(_COMMENTS, text[end:]).lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _written(text: str, value: Any, indent: str) -> str:
    lines = json.dumps(value, indent=_step(text), ensure_ascii=False)
    return lines.replace("\n", _newline(text) + indent)


def _skip(bare: str, at: int) -> int:
    return found.end() if (found := _BETWEEN.match(bare, at)) else at


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    return found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
