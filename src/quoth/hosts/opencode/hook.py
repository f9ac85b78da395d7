"""What quoth's OpenCode plugin (`setup.js`) sends, in the common shape."""

from __future__ import annotations

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect, text_at
from quoth.hosts.opencode import sessions
from quoth.hosts.transcripts.tool_steps import patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload


class OpenCode(Dialect):
    host = "opencode"
    actions: Mapping[str, str] = {
        **dict.fromkeys(("bash", "shell"), "shell"),
        **dict.fromkeys(("edit", "multiedit", "write", "apply_patch", "patch"), "edit"),
        "read": "read",
    }
    injects = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL, dialect.SUBAGENT_START)

    def find_transcript(self, home: str, event: HookEvent) -> str | None:
        if event.kind in (dialect.BEFORE_TOOL, dialect.AFTER_TOOL) or not event.session:
            return None
        return sessions.touch_stub(home, sessions.usual_database(), event.session)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        if patch := text_at(payload.get("tool_input"), "patchText"):
            event.paths = patched_paths(patch)
        if event.kind == dialect.AFTER_TOOL:
            event.failed = bool(payload.get("failed"))


DIALECT = OpenCode()
