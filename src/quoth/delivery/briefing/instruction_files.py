"""What the host's own instruction files already tell the agent."""

from __future__ import annotations

import os
from functools import cached_property

from quoth.hosts import all_hosts, host_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.projects import Place

_MAX_READ = 200_000
_PUNCTUATION = str.maketrans(dict.fromkeys("`*_\"'’“”.,;:!()#>-。、", " "))
_FILLERS = ("please ", "also ", "and ", "remember ", "that ", "from now on ")


class InstructionFiles:
    """With no `host`, those of any host. With one that is not known, `AGENTS.md`."""

    def __init__(self, place: Place | None, host: str | None) -> None:
        self._folders = {place.root, place.folder} if place else set()
        self._host = host

    def say(self, text: str) -> bool:
        """Whether a sentence there starts with these words: "do not X" does not say "X"."""
        return bool(self._said) and len(text) < 1000 and _sentences(text) in self._said

    @cached_property
    def _said(self) -> str:
        hosts = [host_of(self._host)] if self._host else all_hosts().values()
        texts = {host.instructions(self._read_here).strip() for host in hosts}
        texts |= {_read("", host.user_instruction_file) for host in hosts}
        return _sentences("\n".join(texts)) if any(texts) else ""

    def _read_here(self, name: str) -> str:
        return "\n".join(filter(None, (_read(folder, name) for folder in self._folders)))


def _sentences(text: str) -> str:
    lines = text.lower().replace(". ", "\n").replace(": ", "\n").translate(_PUNCTUATION).split("\n")
    plain = []
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        for filler in _FILLERS:
            line = line.removeprefix(filler)
        plain.append(line)
    return "\n" + " \n".join(plain) + " "


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, os.path.expanduser(name))
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_READ)
    except OSError:
        return ""
