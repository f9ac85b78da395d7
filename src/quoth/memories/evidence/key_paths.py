"""Values in JSON, TOML and YAML files, by key path."""

import json
import re
from typing import Any

from quoth.errors import Invalid
from quoth.system import jsonc

MISSING: Any = object()
_FORMATS = {"json": "JSON", "jsonc": "JSON", "toml": "TOML", "yaml": "YAML", "yml": "YAML"}
_MAX_VALUES = 200_000  # YAML aliases can make a small file endless


def format_of(path: str) -> str | None:
    return _FORMATS.get(path.rpartition(".")[2].lower())


def parse(path: str, content: bytes) -> Any:
    """A file's data as JSON values. Several YAML documents make a list."""
    kind = format_of(path)
    if not kind:
        raise Invalid(f"{path} is not JSON, TOML or YAML. State one of its lines instead.")
    try:
        text = content.decode("utf-8-sig")
        if kind == "JSON":
            return jsonc.parse(text, comments=True)  # as in tsconfig.json
        return _plain(_toml(text) if kind == "TOML" else _yaml(text), [_MAX_VALUES])
    except (ValueError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise Invalid(f"{path} is not valid {kind} in UTF-8: {reason}. Mend it first.") from None


def value_at(data: Any, key: str) -> Any:
    """The value at `engines.node`, `jobs[0].name` or `exports."./a.js"`, else MISSING."""
    if not key:
        return data
    if isinstance(data, list):
        step = re.match(r"\[(\d{1,9})\]\.?|(\d{1,9})(?:\.|$)", key)
        if not step or (index := int(step[1] or step[2])) >= len(data):
            return MISSING
        return value_at(data[index], key[step.end() :])
    # A key may itself hold dots, so the file's own keys decide where a step ends.
    for name in sorted(data, key=len, reverse=True) if isinstance(data, dict) else ():
        for spelling in (name, f'"{name}"', f'["{name}"]'):
            rest = key.removeprefix(spelling)
            if rest != key and rest[:1] in ("", ".", "["):
                found = value_at(data[name], rest.removeprefix("."))
                if found is not MISSING:
                    return found
    return MISSING


def canonical(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
            value = super().construct_object(node, deep)
            if not node.tag.startswith("!"):
                return value
            return f"{node.tag} {value}" if isinstance(value, str) else {node.tag: value}

    try:
        # Every scalar stays as written: `3.10` is not 3.1, and the key `on` is not True.
        documents = list(yaml.load_all(text, Loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"see line {mark.line + 1}" if mark else "bad characters") from None
    return documents[0] if len(documents) == 1 else documents


def _plain(value: Any, room: list[int]) -> Any:
    room[0] -= 1
    if room[0] < 0:
        raise ValueError("it has too many values")
    if isinstance(value, dict):
        own = {key: _plain(item, room) for key, item in value.items()}
        bases = own["<<"] if isinstance(own.get("<<"), list) else [own.get("<<")]  # YAML's merge
        if not all(isinstance(base, dict) for base in bases):
            return own
        return {k: v for part in [*bases[::-1], own] for k, v in part.items() if k != "<<"}
    if isinstance(value, list):
        return [_plain(item, room) for item in value]
    return value if isinstance(value, str | int | float) else value.isoformat()
