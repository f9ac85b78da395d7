"""File facts: claims about a file that code can check, and therefore words itself.

A claim is `{path, key, value}` for a value in JSON, TOML or YAML, or `{path, line}`.
"""

import json
import re
from difflib import get_close_matches
from typing import Any

from quoth.errors import Invalid
from quoth.ledger.payloads import FileFact
from quoth.ledger.redaction import MARK, redact
from quoth.memories.evidence import project_files
from quoth.system import jsonc
from quoth.system.git import run_git

MAX_VALUE = 300
_SECRET_KEY = r"""(?ix) (passw(or)?d|passphrase|secret|token|credentials?|(api|private|access).?key)
    ["']?\s*[:=]"""

MISSING: Any = object()
_FORMATS = {"json": "JSON", "jsonc": "JSON", "toml": "TOML", "yaml": "YAML", "yml": "YAML"}
_MAX_VALUES = 200_000  # YAML aliases can make a small file endless


def establish(
    root: str, path: str, *, key: str = "", value: str | None = None, line: str = ""
) -> FileFact:
    """The claim, if the file bears it out. With no `value`, it is whatever the file has."""
    if bool(key.strip()) == bool(line.strip()):
        raise Invalid("A fact is either a key, such as engines.node, or a line. Give one of them.")
    if line.strip():
        claim: FileFact = {"path": path, "line": " ".join(line.split())}
    else:
        claim = {"path": path, "key": key.strip()}
        claim["value"] = _value(root, claim) or ""
        if not claim["value"]:
            raise Invalid(f"{path} has no key {key}. Write its path like engines.node or jobs[0].")
    stated = claim.get("line") or f'{claim["key"]}: "{claim["value"]}"'
    if len(stated) > MAX_VALUE:
        raise Invalid(f"A fact holds up to {MAX_VALUE} characters. State a smaller part.")
    if redact(stated) != stated or re.search(_SECRET_KEY, stated):
        raise Invalid("That looks like a secret, and quoth stores none. State something else.")
    if "key" in claim and value and value.strip() not in (claim["value"], f'"{claim["value"]}"'):
        raise Invalid(f"That is not so: {wording(claim)}. Leave the value out to store that.")
    if problem := objection(root, claim):
        raise Invalid(f"That is not so: {problem}. Give the whole line as the file has it.")
    return claim


def wording(claim: FileFact) -> str:
    if "line" in claim:
        return f"`{claim['path']}` has the line `{claim['line']}`"
    return f"`{claim['path']}` `{claim['key']}` is `{claim['value']}`"


def objection(root: str, claim: FileFact) -> str | None:
    """What the file says instead, or None while the claim holds."""
    if project_files.read(root, claim["path"]) is None:
        return "the file is gone"
    if "line" in claim:
        text = _content(root, claim["path"]).decode("utf-8-sig", "replace")
        lines = [" ".join(line.split()) for line in text.splitlines()]
        if claim["line"] in lines:
            return None
        close = get_close_matches(claim["line"], lines[:5000], n=1)
        return f"the nearest line is now `{_shown(close[0])}`" if close else "the line is gone"
    value = _value(root, claim)
    if value == claim["value"]:
        return None
    return f"it is now `{_shown(value)}`" if value else "the key is gone"


def _content(root: str, path: str) -> bytes:
    # What git is told to ignore is where local passwords are kept.
    if run_git(root, "check-ignore", "--", f"./{path}"):
        raise Invalid(f"git ignores {path}, so it may hold secrets. Name a file that is shared.")
    return project_files.read(root, path) or b""


def _value(root: str, claim: FileFact) -> str | None:
    data = parse(claim["path"], _content(root, claim["path"]))
    value: Any = value_at(data, claim["key"])
    if value is MISSING:
        return None
    is_plain = isinstance(value, str) and value.isprintable() and value.strip() == value != ""
    return value if is_plain else canonical(value)


def _shown(text: str) -> str:
    return MARK if re.search(_SECRET_KEY, text) else redact(text)[:MAX_VALUE]


# Values in JSON, TOML and YAML files, by key path.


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
