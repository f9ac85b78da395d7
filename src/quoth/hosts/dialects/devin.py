"""The hooks of Devin Local, Windsurf's newer agent. It names no transcript and no folder."""

from __future__ import annotations

import os

from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


class Devin(Dialect):
    host = "devin"
    events: Mapping[str, str] = {
        "SessionStart": moments.START,
        "UserPromptSubmit": moments.PROMPT,
        "PreToolUse": moments.BEFORE_TOOL,
        "PostToolUse": moments.AFTER_TOOL,
        "Stop": moments.TURN_END,
        "PostCompaction": moments.COMPACTION,
        "SessionEnd": moments.SESSION_END,
    }
    actions: Mapping[str, str] = {"exec": "shell", "edit": "edit", "write": "edit", "read": "read"}
    injects = (moments.START, moments.PROMPT, moments.AFTER_TOOL)

    def folder(self, payload: Payload) -> str:
        return os.environ.get("DEVIN_PROJECT_DIR") or super().folder(payload)

    def refine(self, moment: Moment, payload: Payload) -> None:
        moment.only_record = True
        response = payload.get("tool_response")
        if isinstance(response, dict) and "success" in response:
            moment.failed = not response["success"]
            moment.output = f"{moment.output}\n{text_at(response, 'error')}".strip()

    def render_verdict(self, moment: Moment, reply: Reply) -> Payload:
        return {"decision": "block", "reason": reply.reason}


DIALECT = Devin()
