"""Changing files that belong to a host or a person, so that the change can be taken back."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.errors import Invalid
from quoth.system import jsonc
from quoth.system.home import write_private

_BOM = "\ufeff"
_BACKUP = ".before-quoth"

Edit = Callable[[Any], None]


@dataclass
class Part:
    """quoth's part of one file. `add` and `remove` take and give its text, empty for no file."""

    path: Path
    what: str
    add: Callable[[str], str]
    remove: Callable[[str], str]
    backed_up: bool = True

    @property
    def backup(self) -> Path:
        return self.path.with_name(self.path.name + _BACKUP)

    @property
    def state(self) -> str:
        """`wired`, `absent`, or `outdated` when what is there is not what setup would write."""
        text = read_text(self.path).removeprefix(_BOM)
        if self.remove(text) == text:
            return "absent"
        return "wired" if self.add(text) == text else "outdated"


@dataclass
class Change:
    part: Part
    before: str
    after: str
    removing: bool

    def to_json(self) -> dict[str, str]:
        return {"path": str(self.part.path), "what": self.part.what}


def plan(part: Part, *, remove: bool) -> Change | None:
    """None when the file is as it should be. Raises Invalid on one that cannot be read."""
    before = read_text(part.path)
    text = before.removeprefix(_BOM)
    edited = part.remove(text) if remove else part.add(text)
    if edited == text:
        return None
    after = before.removesuffix(text) + edited
    if remove and part.backed_up:
        with suppress(Invalid):  # if nothing else has changed since, give back the very bytes
            original = read_text(part.backup)
            was = original.removeprefix(_BOM)
            if part.remove(was) == was and part.remove(part.add(was)) == edited:
                after = original
    return Change(part, before, after, remove)


def apply(planned: Change) -> None:
    part = planned.part
    change = plan(part, remove=planned.removing)  # the host may have written since
    if not change:
        return
    target = Path(os.path.realpath(part.path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise Invalid(f"{part.path} is read-only. Make it writable, or add the {part.what} there.")
    if part.backed_up and not change.removing and part.state == "absent":
        part.backup.unlink(missing_ok=True)
        if target.exists():
            write_private(str(part.backup), change.before)
    if change.after or part.backup.exists() or part.path.is_symlink():
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = target.stat().st_mode if target.exists() else None
        write_private(str(target), change.after)
        target.chmod(mode or (0o600 if part.backed_up else 0o644))
    else:
        target.unlink()
    if change.removing and read_text(part.backup) == change.after:
        part.backup.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """Line ends and byte-order mark included."""
    try:
        return path.read_bytes().decode("utf-8")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError as error:
        raise Invalid(f"{path} is not UTF-8 text, and was left as it is. Save it so.") from error
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error


def json_part(path: Path, what: str, add: Edit, remove: Edit, *, comments: bool = False) -> Part:
    """`add` and `remove` change the parsed file in place. `comments`: the host allows them."""

    def edited(edit: Edit, text: str) -> str:
        data = parse_json(path, text, comments=comments)
        _shaped(path, edit, data)
        if data == parse_json(path, text, comments=comments):
            return text
        return jsonc.rewrite(text if text.strip() else "{}\n", data)

    return Part(path, what, lambda text: edited(add, text), lambda text: edited(remove, text))


def parse_json(path: Path, text: str, *, comments: bool) -> dict[str, Any]:
    text = text.removeprefix(_BOM)
    try:
        data = jsonc.parse(text if text.strip() else "{}", comments=comments)
    except (ValueError, RecursionError) as error:
        why = f"{error}" if comments else f"{error}; this file may hold no comments or last commas"
        raise untouched(path, f"is not valid JSON ({why})") from error
    if not isinstance(data, dict):
        raise untouched(path, "does not hold a JSON object")
    return data


def toml_part(path: Path, what: str, add: Edit, remove: Edit) -> Part:
    import tomlkit

    def edited(edit: Edit, text: str) -> str:
        try:
            document = tomlkit.parse(text)
        except tomlkit.exceptions.TOMLKitError as error:
            raise untouched(path, f"is not valid TOML ({error})") from error
        before = document.unwrap()
        _shaped(path, edit, document)
        if document.unwrap() == before:
            return text
        written = tomlkit.dumps(document)
        return written.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else written

    return Part(path, what, lambda text: edited(add, text), lambda text: edited(remove, text))


def own_file(path: Path, what: str, content: str, mark: str) -> Part:
    """A file that is all quoth's, and is known by `mark`. Another's is never replaced."""

    def add(text: str) -> str:
        if text and mark not in text:
            raise untouched(path, "was not written by quoth")
        return content

    return Part(path, what, add, lambda text: "" if mark in text else text, backed_up=False)


def _shaped(path: Path, edit: Edit, data: Any) -> None:
    try:
        edit(data)
    except (AttributeError, TypeError, ValueError) as error:
        problem = f"has a setting of a shape that its host does not document ({error})"
        raise untouched(path, problem) from error


def untouched(path: Path, problem: str) -> Invalid:
    """The error for a settings file that quoth will not edit."""
    return Invalid(f"{path} {problem}. It was left as it is: mend or move it, then try again.")
