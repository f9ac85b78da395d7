"""OpenCode's custom commands. It stores what one expands to exactly as if it had been typed.

So a prompt is compared with the templates in the project's and the user's settings.
"""

from __future__ import annotations

import json
import os
import re
from glob import escape, glob

_PLACEHOLDER = r"(\$ARGUMENTS|\$\d+|!`[^`]*`)"
_IN_SETTINGS = r'"([^"\n]+)"\s*:\s*\{[^{}]*?"template"\s*:\s*("(?:[^"\\\n]|\\.)*")'
_FILES = ("command/**/*.md", "commands/**/*.md", "skill/*/SKILL.md", "skills/*/SKILL.md")
_LEAST_WORDING = 12  # characters; a template with fewer is little but the user's own arguments
# How those that come with OpenCode begin.
_BUILT_IN = (
    ("init", "Create or update `AGENTS.md` for this repository."),
    ("init", "Please analyze this codebase and create an AGENTS.md file"),
    ("review", "You are a code reviewer. Your job is to review code changes"),
)


class Commands:
    """The templates that apply in a folder."""

    def __init__(self, folder: str) -> None:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        places = [os.path.join(config, "opencode")]
        self.templates: list[tuple[str, str]] = []
        while folder != os.path.dirname(folder):
            self._read_settings(folder)
            places += [os.path.join(folder, name) for name in (".opencode", ".claude", ".agents")]
            folder = os.path.dirname(folder)
        for place in filter(os.path.isdir, places):
            self._read_settings(place)
            for pattern in _FILES:
                for path in glob(os.path.join(escape(place), pattern), recursive=True):
                    name = os.path.basename(path.removesuffix(f"{os.sep}SKILL.md"))
                    body = re.sub(r"(?s)\A---\n.*?\n---\n", "", _text(path))
                    self.templates.append((name.removesuffix(".md"), body))

    def typed_for(self, prompt: str) -> str | None:
        """The command that expands to this prompt, with its arguments, or None if none does."""
        for name, template in self.templates:
            if (arguments := _arguments(template.strip(), prompt.strip())) is not None:
                return f"/{name} {arguments}".strip()
        return next((f"/{name}" for name, start in _BUILT_IN if prompt.startswith(start)), None)

    def _read_settings(self, folder: str) -> None:
        for name in ("opencode.json", "opencode.jsonc"):
            for command, quoted in re.findall(_IN_SETTINGS, _text(os.path.join(folder, name))):
                self.templates.append((command, json.loads(quoted, strict=False)))


def _arguments(template: str, prompt: str) -> str | None:
    """What fills the template's placeholders, or None if the prompt is not made from it."""
    opening, *rest = re.split(_PLACEHOLDER, template)
    pieces = [piece.strip() for piece in rest[1::2]]
    if len(opening + "".join(pieces)) < _LEAST_WORDING or not prompt.startswith(opening.strip()):
        return None
    position, filled = len(opening.strip()), []
    for placeholder, piece in zip(rest[::2], pieces, strict=True):
        end = prompt.find(piece, position) if piece else len(prompt)
        if end < 0:
            return None
        is_last = piece or placeholder == rest[-2]  # of several in a row
        if placeholder.startswith("$") and is_last:
            filled.append(prompt[position:end].strip())
        position = end + len(piece)
    return " ".join(dict.fromkeys(filter(None, filled))) if rest else prompt[position:].strip()


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
