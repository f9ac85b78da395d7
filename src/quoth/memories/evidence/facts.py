"""File facts: claims about a file that code can check, and therefore words itself.

A claim is `{path, key, value}` for a value in JSON, TOML or YAML, or `{path, line}`.
"""

import re
from difflib import get_close_matches
from typing import Any

from quoth.errors import Invalid
from quoth.ledger.redaction import MARK, redact
from quoth.memories.evidence import key_paths, project_files
from quoth.system.git import run_git

Claim = dict[str, str]
MAX_VALUE = 300
_SECRET_KEY = r"""(?ix) (passw(or)?d|passphrase|secret|token|credentials?|(api|private|access).?key)
    ["']?\s*[:=]"""


def establish(
    root: str, path: str, *, key: str = "", value: str | None = None, line: str = ""
) -> Claim:
    """The claim, if the file bears it out. With no `value`, it is whatever the file has."""
    if bool(key.strip()) == bool(line.strip()):
        raise Invalid("A fact is either a key, such as engines.node, or a line. Give one of them.")
    if line.strip():
        claim = {"path": path, "line": " ".join(line.split())}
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


def wording(claim: Claim) -> str:
    if "line" in claim:
        return f"`{claim['path']}` has the line `{claim['line']}`"
    return f"`{claim['path']}` `{claim['key']}` is `{claim['value']}`"


def objection(root: str, claim: Claim) -> str | None:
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


def _value(root: str, claim: Claim) -> str | None:
    data = key_paths.parse(claim["path"], _content(root, claim["path"]))
    value: Any = key_paths.value_at(data, claim["key"])
    if value is key_paths.MISSING:
        return None
    is_plain = isinstance(value, str) and value.isprintable() and value.strip() == value != ""
    return value if is_plain else key_paths.canonical(value)


def _shown(text: str) -> str:
    return MARK if re.search(_SECRET_KEY, text) else redact(text)[:MAX_VALUE]
