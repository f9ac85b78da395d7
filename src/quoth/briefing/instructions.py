"""What the host's own instruction files already tell the agent."""

from __future__ import annotations

import os
from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.projects import Place

# host: (files in the project, the user's own file)
_FILES = {
    "claude-code": (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), "~/.claude/CLAUDE.md"),
    "codex": (("AGENTS.md", "AGENTS.override.md"), "~/.codex/AGENTS.md"),
    "gemini-cli": (("GEMINI.md",), "~/.gemini/GEMINI.md"),
}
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
        texts = []
        for host, (names, own) in _FILES.items():
            if self._host in (None, host) or (self._host not in _FILES and host == "codex"):
                found = [_read(folder, name) for folder in self._folders for name in names]
                if host == "claude-code" and (not any(found) or "@AGENTS.md" in "".join(found)):
                    found += [_read(folder, "AGENTS.md") for folder in self._folders]
                texts += [*found, _read("", own) if self._host in (None, host) else ""]
        return _sentences("\n".join(texts)) if any(texts) else ""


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
