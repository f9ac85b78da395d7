"""How a host starts quoth. The words hold no version, so an upgrade needs no new approval."""

import os
import re
import shlex
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOOK_SECONDS = 10
_HOOK = re.compile(r"""quoth(\.exe)?["']? hook [a-z]""")


@dataclass
class Launcher:
    home: str
    agent: str | None = None  # for a host that works in no project

    @property
    def program(self) -> list[str]:
        """In full, since a host started from the desktop does not have the shell's PATH."""
        name = "quoth.exe" if os.name == "nt" else "quoth"
        for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
            if (script := Path(sysconfig.get_path("scripts", scheme), name)).exists():
                return [script.as_posix()]
        return [Path(sys.executable).as_posix(), "-P", "-m", "quoth"]

    def hook_words(self, host: str) -> list[str]:
        return [*self.program, "hook", host, "--home", Path(self.home).as_posix()]

    def hook(
        self, host: str, *, powershell: bool = os.name == "nt", blocks_by_exit: bool = False
    ) -> str:
        """It succeeds even once quoth is uninstalled, or Gemini CLI would block every prompt."""
        words = self.hook_words(host)
        if not powershell:
            return shlex.join(words) + ("" if blocks_by_exit else " || true")
        if host != "gemini-cli" and shlex.join(words) == " ".join(words):
            return " ".join(words)  # reads the same in cmd and in PowerShell
        quoted = [w if w.replace("-", "").isalpha() else _single_quoted(w) for w in words]
        return f"& {' '.join(quoted)}; exit {'$LASTEXITCODE' if blocks_by_exit else 0}"

    def server(self) -> dict[str, Any]:
        """The entry for `mcpServers`. Some hosts pass a server none of their environment."""
        words = [*self.program, "mcp", *(["--agent", self.agent] if self.agent else [])]
        return {"command": words[0], "args": words[1:], "env": {"QUOTH_HOME": self.home}}


def is_our_hook(handler: object) -> bool:
    return isinstance(handler, dict) and bool(_HOOK.search(str(handler.get("command"))))


def _single_quoted(word: str) -> str:
    return "'" + word.replace("'", "''") + "'"
