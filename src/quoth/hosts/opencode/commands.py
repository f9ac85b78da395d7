"""OpenCode's custom commands. It stores what one expands to exactly as if it had been typed.

So a prompt is compared with the templates in the project's and the user's settings.
"""

from __future__ import annotations

import json
import os
import re
from glob import escape, glob

from quoth.hosts.transcripts.templates import command_for, template_at, text_in

_IN_SETTINGS = r'"([^"\n]+)"\s*:\s*\{[^{}]*?"template"\s*:\s*("(?:[^"\\\n]|\\.)*")'
_FILES = ("command/**/*.md", "commands/**/*.md", "skill/*/SKILL.md", "skills/*/SKILL.md")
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
                paths = glob(os.path.join(escape(place), pattern), recursive=True)
                self.templates += map(template_at, paths)

    def typed_for(self, prompt: str) -> str | None:
        """The command that expands to this prompt, with its arguments, or None if none does."""
        if command := command_for(prompt, self.templates):
            return command
        return next((f"/{name}" for name, start in _BUILT_IN if prompt.startswith(start)), None)

    def _read_settings(self, folder: str) -> None:
        for name in ("opencode.json", "opencode.jsonc"):
            for command, quoted in re.findall(_IN_SETTINGS, text_in(os.path.join(folder, name))):
                self.templates.append((command, json.loads(quoted, strict=False)))
