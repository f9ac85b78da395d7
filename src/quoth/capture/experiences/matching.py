"""Telling that a command has failed in a way that an experience knows."""

from __future__ import annotations

import re

from quoth.system import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from quoth.ledger.records import Memory

KNOWN = 200  # how many experiences are compared with a failure
_ENDS = 10_000  # an error is at the start of an output or at its end
# Programs that only look, or only arrange the shell. Their output may show an error, but is none.
_LOOKERS = frozenset(
    """[ awk cat cd command cut diff du echo false file find for grep head jq less ls lsof nl
    printenv printf ps pwd rg sed sleep sort stat tail test tr tree true type uniq wc
    which""".split()  # noqa: SIM905
)
_GIT_LOOKS = ("status", "diff", "log", "show", "grep", "blame", "ls-files", "rev-parse", "branch")
_ABSENT = r"(?m)sh:.{0,20} (\w+): (?:command )?not found$|sh:.{0,9} command not found: (\w+)$"
_NOISE = (
    (r"\x1b\[[0-9;]*m", ""),
    (r"(?<![^\s'\"`(=])[\w.~@-]*/[\w./@-]*/", ""),  # folders
    (r"(?m)^(?:\(eval\)|(?:ba|z|da)?sh):(?: eval:)?(?: line)? ?(?:\d+:)? ", ""),
    # A port tells one service from another. Other numbers only tell one run from another.
    (r"(port |host:|0\.[01]:|::)(\d+)|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+", r"\1\2"),
)


def actions(command: str, output: str = "") -> list[list[str]]:
    """The words of each of a line's commands that does more than look, or `output` finds absent."""
    absent = {"".join(name) for name in re.findall(_ABSENT, output)} if "found" in output else ()
    found = (each.run for each in shell.commands(command) if each.forms)
    return [words for words in found if words[0] in absent or not only_looks(words)]


def signature(text: str) -> str:
    """An error without what differs from one run of it to the next."""
    text = text.lower()
    for noise, kept in _NOISE:
        text = re.sub(noise, kept, text)
    return " ".join(text.split())


def ends_of(output: str) -> str:
    return output if len(output) <= 2 * _ENDS else f"{output[:_ENDS]}\n{output[-_ENDS:]}"


def matching(experiences: Iterable[Memory], command: str, output: str) -> Memory | None:
    """The first experience whose error is in a command's output."""
    ends = ends_of(output)
    lowered = ends.lower()
    likely = [m for m in experiences if "signature" in m.data and m.data["clue"] in lowered]
    if not likely:
        return None
    seen, run = signature(ends), {words[0] for words in actions(command, ends)}
    for memory in likely if run else ():
        # An error that names no cause is the same one only if the same program gives it.
        if memory.data["signature"] in seen and memory.data.get("program") in (None, *run):
            return memory
    return None


def only_looks(words: list[str]) -> bool:
    if words[0] == "git":
        operands = shell.arguments("git", words[1:])[1]
        return not operands or operands[0] in _GIT_LOOKS
    is_looker = words[0] in _LOOKERS and not shell.written(words)
    return is_looker or words[-1] in ("--help", "--version", "-h")
