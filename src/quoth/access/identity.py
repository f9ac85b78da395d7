"""Who is calling. Every local door asks here."""

from __future__ import annotations

import io
import os
import sys

from quoth.access.gate import AGENT, PERSON, PROGRAM
from quoth.errors import Forbidden

# What agent hosts put in the environment of the processes they start.
_IN_A_SHELL_ONLY = ("CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID", "PI_SESSION_ID")
SESSION_MARKERS = ("CLAUDE_CODE_SESSION_ID", *_IN_A_SHELL_ONLY, "GEMINI_SESSION_ID")
# The hosts whose shell names no session, by their marker.
NAMELESS_HOSTS = {
    "COPILOT_AGENT": "copilot",
    "COPILOT_CLI": "copilot",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini-cli",
    "GEMINI_CLI_IN_SHELL": "gemini-cli",
    "OPENCODE": "opencode",
    "PI_CODING_AGENT": "pi",
    "WINDSURF_CASCADE_TERMINAL": "windsurf",
}
HOST_MARKERS = (
    *SESSION_MARKERS,
    *NAMELESS_HOSTS,
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLINE_ACTIVE",
    "CODEX_CI",
    "CODEX_MANAGED_BY_NPM",
    "CODEX_SESSION_ID",
    "HERMES_SESSION_ID",
    "HERMES_SESSION_PLATFORM",
    "QWEN_CODE",
)


def inside_host() -> bool:
    markers = set(filter(os.environ.get, HOST_MARKERS))
    if os.environ.get("AGENT", "").lower() not in ("amp", "goose"):  # build servers set it too
        markers.discard("AGENT")
    # Claude Code's IDE extensions set this one in the person's terminal. Its tools have none.
    if markers == {"CLAUDECODE"}:
        return not (_at_terminal() or os.isatty(2))
    return bool(markers)


def nameless_host() -> str | None:
    return next((host for name, host in NAMELESS_HOSTS.items() if os.environ.get(name)), None)


def inside_shell_tool() -> bool:
    """Whether a model's shell, and not the host itself, started this process."""
    in_shell = any(map(os.environ.get, (*_IN_A_SHELL_ONLY, "GEMINI_CLI_IN_SHELL")))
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
