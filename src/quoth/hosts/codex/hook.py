"""Codex's hooks. They give no exit code, and run a tool that they were told to ask about."""

from __future__ import annotations

from quoth.hosts.dialect import Dialect, text_at
from quoth.hosts.transcripts.tool_steps import patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload


class Codex(Dialect):
    host = "codex"
    actions: Mapping[str, str] = {"Bash": "shell", "apply_patch": "edit"}
    cap = 9_500  # it cuts the middle out at about 10,000
    in_bytes = True

    def refine(self, event: HookEvent, payload: Payload) -> None:
        if event.action == "edit":
            event.paths = patched_paths(text_at(payload.get("tool_input"), "command"))


DIALECT = Codex()
