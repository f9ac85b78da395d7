"""Rules that bind: which of them a tool call breaks, and a count of what they stopped."""

from __future__ import annotations

import os
import time
from fnmatch import fnmatchcase
from functools import cached_property

from quoth.access.other_projects import mark_other_projects
from quoth.access.scopes import mark_colleagues
from quoth.ledger.store.memories import binding_rules
from quoth.system import counters, shell
from quoth.system.git import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.access.projects import Place
    from quoth.ledger.payloads import RuleCheck
    from quoth.ledger.records import Memory

    class Stops(TypedDict):
        count: int
        last: list[Any]  # {time, session, pattern}, newest first


_KEPT = 20

_NOT_LITERAL = str.maketrans("*?|&;=", "      ", "\"'\\")


def broken_rule(
    ctx: Context, folder: str, command: str = "", edited: Sequence[str] = ()
) -> tuple[Memory, str] | None:
    """The rule that a call breaks, and by which pattern. Refusing goes before asking."""
    if not ctx.place:
        return None
    call = Call(ctx.place, folder, command, edited)
    rules = sorted(
        binding_rules(ctx.db, ctx.searchable), key=lambda r: bool(r.data["check"].get("ask"))
    )
    for rule in rules:
        if pattern := call.breaks(rule.data["check"]):
            mark_colleagues(ctx, [rule])
            mark_other_projects(ctx, [rule])
            if not rule.colleague and not rule.elsewhere:  # only the user's rules for here bind
                return rule, pattern
    return None


def note_stop(ctx: Context, rule: Memory, pattern: str) -> None:
    """Count a call that a rule stopped.

    Only the pattern's place in the rule is kept: the call itself is in the session's turns.
    """
    stop = {"time": time.time(), "session": ctx.session, "pattern": patterns(rule).index(pattern)}
    counters.add(ctx.home, rule.id, stop)


def stops(ctx: Context, rule: Memory) -> Stops:
    """What a rule has stopped on this machine."""
    found = counters.entries(ctx.home, rule.id)
    last = [stop | {"pattern": patterns(rule)[stop["pattern"]]} for stop in found[::-1][:_KEPT]]
    return {"count": len(found), "last": last}


def patterns(rule: Memory) -> list[str]:
    check = rule.data.get("check", {})
    return [*check.get("commands", ()), *check.get("paths", ())]


# Whether a tool call falls under a rule's check, which is `{commands, paths, ask}`.


class Call:
    """A shell command, or the files that an edit changes, made from `folder`."""

    def __init__(
        self, place: Place, folder: str, command: str = "", edited: Sequence[str] = ()
    ) -> None:
        self.place = place
        self.folder = folder
        self.command = command
        self.edited = edited

    def breaks(self, check: RuleCheck) -> str | None:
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
        needed = (word.rpartition("/")[2] for word in literals if not word.startswith("-"))
        if not all(word in self._unquoted for word in needed):
            return False  # nearly always, and without parsing or compiling anything
        wanted = [command for command in shell.commands(pattern) if command.forms]
        run = self._commands
        return bool(wanted) and any(
            all(map(_is_like, run[start : start + len(wanted)], wanted))
            for start in range(len(run) - len(wanted) + 1)
        )

    def _writes(self, pattern: str) -> bool:
        if not self._written:
            return False
        pattern = os.path.expanduser(pattern).replace(os.sep, "/")
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        # As in .gitignore: with no slash it matches at any depth, and a folder covers its files.
        anywhere = "/" not in pattern.rstrip("/") and pattern.rstrip("/") != ".git"
        return any(
            _under(path.strip("/").split("/"), (["**"] if anywhere else []) + parts)
            for absolute, relative in self._written
            for path in (relative, absolute if os.path.isabs(pattern) else None)
            if path and not (anywhere and path.startswith(".git/"))
        )

    @cached_property
    def _unquoted(self) -> str:
        return self.command.replace('"', "").replace("'", "").replace("\\", "")

    @cached_property
    def _commands(self) -> list[shell.Command]:
        return shell.commands(self.command, self.folder)

    @cached_property
    def _written(self) -> list[tuple[str, str | None]]:
        """Each changed file's full path, and its path in the project if it is in there."""
        paths = [os.path.join(self.folder, path) for path in self.edited]
        for command in self._commands:
            outputs = [(word, "") for word in command.outputs]
            for word, name in outputs + shell.written(command.run):
                path = shell.path_from(command.folder, word)
                if not path.startswith(shell.UNKNOWN):
                    is_folder = name and (word.endswith("/") or os.path.isdir(path))
                    paths.append(os.path.join(path, name) if is_folder else path)
        paths = [os.path.realpath(path.replace("\0", "")) for path in paths]
        return [(path.replace(os.sep, "/"), self._in_project(path)) for path in paths]

    def _in_project(self, path: str) -> str | None:
        root, ours, theirs = self.place.root, self.place.checkout, find_checkout(path)
        if ours and theirs and ours.common == theirs.common:  # any worktree of the project
            root = theirs.root
        inside = path.startswith(os.path.join(root, ""))
        return os.path.relpath(path, root).replace(os.sep, "/") if inside else None


def _is_like(command: shell.Command, pattern: shell.Command) -> bool:
    wanted = pattern.forms[0]
    return (command.piped or not pattern.piped) and any(
        _starts_with(words, wanted) or _has_parts(words, wanted) for words in command.forms
    )


def _starts_with(words: list[str], wanted: list[str]) -> bool:
    """As text, in which a `*` may span words. Quoted text is data, unless it is a plain operand."""

    def is_data(word: str) -> bool:
        is_quoted = isinstance(word, shell.Quoted) and (wanted[0][:1] == "*" or word[:1] == "-")
        return is_quoted or " " in word or "\n" in word

    line, pattern = " ".join("\0" if is_data(word) else word for word in words), " ".join(wanted)
    return fnmatchcase(line, pattern) or fnmatchcase(line, f"{pattern} *")


def _has_parts(words: list[str], wanted: list[str]) -> bool:
    """The same program and first operands, and the wanted options wherever they stand."""
    if words[0] != wanted[0]:
        return False
    options, operands = shell.arguments(words[0], words[1:])
    wanted_options, first = shell.arguments(words[0], wanted[1:])
    return (
        len(operands) >= len(first)
        and all(map(_same_word, operands, first))
        and all(
            any(fnmatchcase(n, name) and (not value or _same_word(v, value)) for n, v in options)
            for name, value in wanted_options
        )
    )


def _same_word(word: str, pattern: str) -> bool:
    is_seen = len(word.split()) <= 1 or isinstance(pattern, shell.Quoted)
    return is_seen and fnmatchcase(word.removeprefix("./"), pattern.removeprefix("./"))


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
