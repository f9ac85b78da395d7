"""Who is calling. Every local door asks here."""

from __future__ import annotations

import io
import os
import sys

from quoth.access.gate import AGENT, PERSON, PROGRAM
from quoth.errors import Forbidden

# What agent hosts put in the environment of the processes they start.
SESSION_MARKERS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID")
HOST_MARKERS = (
    *SESSION_MARKERS,
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_CI",
    "CODEX_MANAGED_BY_NPM",
    "CODEX_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "HERMES_SESSION_ID",
    "HERMES_SESSION_PLATFORM",
    "OPENCODE",
)


def inside_host() -> bool:
    return any(os.environ.get(marker) for marker in HOST_MARKERS)


def inside_shell_tool() -> bool:
    """Whether a model's shell, and not the host itself, started this process."""
    in_shell = any(map(os.environ.get, ("CODEX_THREAD_ID", "GEMINI_CLI_IN_SHELL")))
    return in_shell or os.environ.get("AI_AGENT", "").endswith("_agent")


def host_session() -> str | None:
    """The id of the host session that started this process, where the host tells."""
    return next(filter(None, map(os.environ.get, SESSION_MARKERS)), None)


def identify(door: str, *, as_person: bool = False) -> str:
    """The caller's role at a door: `cli`, `python`, `mcp` or `hook`."""
    if door in ("mcp", "hook") or inside_host():
        if as_person:
            raise Forbidden(
                "This process runs inside an agent host, so it cannot act as the person. "
                "Ask the user to run it in their own terminal."
            )
        return AGENT
    return PERSON if as_person or (door == "cli" and _at_terminal()) else PROGRAM


def _at_terminal() -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    # Windows calls NUL a terminal too. Python opens that as a file, and a console otherwise.
    return sys.platform != "win32" or not isinstance(getattr(sys.stdin.buffer, "raw", 0), io.FileIO)
