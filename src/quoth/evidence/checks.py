"""Whether a tool call falls under a rule's check, which is `{commands, paths, ask}`."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from functools import cached_property

from quoth.evidence import shell
from quoth.system.git import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.projects import Place

_WRITES_ALL = ("rm", "mv", "tee", "touch", "truncate", "rmdir", "unlink")
_WRITES_LAST = ("cp", "ln", "rsync")
_NOT_LITERAL = str.maketrans("*?|&;", "     ", "\"'\\")


class Call:
    """A shell command, or the files that an edit changes, made from `folder`."""

    def __init__(
        self, place: Place, folder: str, command: str = "", edited: Sequence[str] = ()
    ) -> None:
        self.place = place
        self.folder = folder
        self.command = command
        self.edited = edited

    def breaks(self, check: dict[str, Any]) -> str | None:
        """The first of a check's patterns that this call matches."""
        for pattern in check.get("commands", ()):
            if self._runs(pattern):
                return str(pattern)
        for pattern in check.get("paths", ()):
            if self._writes(pattern):
                return str(pattern)
        return None

    def _runs(self, pattern: str) -> bool:
        literals = pattern.partition("[")[0].translate(_NOT_LITERAL).split()
        if not all(literal.rpartition("/")[2] in self._unquoted for literal in literals):
            return False  # nearly always, and without parsing or compiling anything
        wanted = [" ".join(forms[0]) for c in shell.commands(pattern) if (forms := c.forms())]
        run = [[shell.spelled(words) for words in command.forms()] for command in self._commands]
        return bool(wanted) and any(
            all(map(_any_starts_with, run[start:], wanted))
            for start in range(len(run) - len(wanted) + 1)
        )

    def _writes(self, pattern: str) -> bool:
        if not self._written:
            return False
        pattern = os.path.expanduser(pattern).replace(os.sep, "/")
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        # As in .gitignore: with no slash it matches at any depth, and a folder covers its files.
        parts = parts if "/" in pattern.rstrip("/") else ["**", *parts]
        return any(
            _under(path.strip("/").split("/"), parts)
            for absolute, relative in self._written
            for path in (relative, absolute if os.path.isabs(pattern) else None)
            if path
        )

    @cached_property
    def _unquoted(self) -> str:
        return self.command.replace('"', "").replace("'", "").replace("\\", "")

    @cached_property
    def _commands(self) -> list[shell.Command]:
        return shell.commands(self.command)

    @cached_property
    def _written(self) -> list[tuple[str, str | None]]:
        """Each changed file's full path, and its path in the project if it is in there."""
        folder = self.folder
        paths = [os.path.join(folder, path) for path in self.edited]
        for command in self._commands:
            program, *rest = (command.forms() or [[""]])[-1]
            named = map(os.path.expanduser, [*command.outputs, *_targets(program, rest)])
            paths += [os.path.join(folder, path) for path in named]
            if program in ("cd", "pushd") and rest:
                folder = os.path.join(folder, os.path.expanduser(rest[-1]))
        paths = [os.path.realpath(path.replace("\0", "")) for path in paths]
        return [(path.replace(os.sep, "/"), self._in_project(path)) for path in paths]

    def _in_project(self, path: str) -> str | None:
        root, ours, theirs = self.place.root, self.place.checkout, find_checkout(path)
        if ours and theirs and ours.common == theirs.common:  # any worktree of the project
            root = theirs.root
        inside = path.startswith(os.path.join(root, ""))
        return os.path.relpath(path, root).replace(os.sep, "/") if inside else None


def _targets(program: str, arguments: list[str]) -> list[str]:
    """The files that a well-known command changes."""
    if program == "git" and arguments[:1] in (["rm"], ["mv"]):
        program, *arguments = arguments
    operands = [word for word in arguments if word and not word.startswith("-")]
    if program in ("sed", "perl"):
        in_place = any(word.startswith(("-i", "-Ei", "-pi", "--in-place")) for word in arguments)
        return operands[1:] if in_place else []
    return operands if program in _WRITES_ALL else operands[-1:] if program in _WRITES_LAST else []


def _any_starts_with(forms: list[str], pattern: str) -> bool:
    return any(fnmatchcase(form, pattern) or fnmatchcase(form, f"{pattern} *") for form in forms)


def _under(path: list[str], pattern: list[str]) -> bool:
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_under(path[skipped:], pattern[1:]) for skipped in range(len(path) + 1))
    is_literal = not set("*?[") & set(pattern[0])
    return (
        bool(path)
        and (path[0] == pattern[0] or (not is_literal and _like(path[0], pattern[0])))
        and _under(path[1:], pattern[1:])
    )


def _like(name: str, pattern: str) -> bool:
    literals = pattern.partition("[")[0].replace("?", "*").split("*")
    return all(literal in name for literal in literals) and fnmatchcase(name, pattern)
