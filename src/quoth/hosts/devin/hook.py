"""The hooks of Devin Local, Windsurf's newer agent. It names no transcript and no folder."""

from __future__ import annotations

import os

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect, text_at
from quoth.hosts.transcripts.tool_steps import patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class Devin(Dialect):
    host = "devin"
    events: Mapping[str, str] = {
        "SessionStart": dialect.START,
        "UserPromptSubmit": dialect.PROMPT,
        "PreToolUse": dialect.BEFORE_TOOL,
        "PostToolUse": dialect.AFTER_TOOL,
        "Stop": dialect.TURN_END,
        "PostCompaction": dialect.COMPACTION,
        "SessionEnd": dialect.SESSION_END,
    }
    actions: Mapping[str, str] = {
        "exec": "shell",
        **dict.fromkeys(("edit", "write", "apply_patch", "notebook_edit"), "edit"),
        **dict.fromkeys(("read", "notebook_read"), "read"),
        "grep": "search",
    }
    injects = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL)

    def folder(self, payload: Payload) -> str:
        return os.environ.get("DEVIN_PROJECT_DIR") or super().folder(payload)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        event.only_record = True
        event.last_message = event.last_message or text_at(payload, "summary")
        given, response = payload.get("tool_input"), payload.get("tool_response")
        if event.tool == "apply_patch" and not event.paths:  # its field's name is not documented
            texts = given.values() if isinstance(given, dict) else [given]
            event.paths = patched_paths("\n".join(map(str, texts)))
        if isinstance(response, dict) and "success" in response:
            event.failed = not response["success"]
            event.output = f"{event.output}\n{text_at(response, 'error')}".strip()

    def render_verdict(self, event: HookEvent, reply: Reply) -> Payload:
        return {"decision": "block", "reason": reply.reason}


DIALECT = Devin()
