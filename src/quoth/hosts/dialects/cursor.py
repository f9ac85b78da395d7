"""Cursor's hooks."""

from __future__ import annotations

import json
import os

from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


class Cursor(Dialect):
    host = "cursor"
    events: Mapping[str, str] = {
        "sessionStart": moments.START,
        "beforeSubmitPrompt": moments.PROMPT,
        "preToolUse": moments.BEFORE_TOOL,
        "postToolUse": moments.AFTER_TOOL,
        "postToolUseFailure": moments.AFTER_TOOL,
        "stop": moments.TURN_END,
        "preCompact": moments.COMPACTION,
        "sessionEnd": moments.SESSION_END,
    }
    actions: Mapping[str, str] = {
        "Shell": "shell",
        **dict.fromkeys(("Write", "StrReplace", "Delete"), "edit"),
        "Read": "read",
    }
    injects = (moments.START, moments.PROMPT, moments.AFTER_TOOL)
    session_fields = ("conversation_id", "session_id")

    def kind_of(self, event: str) -> str | None:
        """Run from Claude Code's settings, a hook may get that host's name for the event."""
        return self.events.get(event) or Dialect.events.get(event)

    def folder(self, payload: Payload) -> str:
        roots = payload.get("workspace_roots")
        if not (isinstance(roots, list) and roots and isinstance(roots[0], str)):
            return super().folder(payload)
        return roots[0].lstrip("/") if os.name == "nt" else roots[0]  # it writes /c:/dev

    def refine(self, moment: Moment, payload: Payload) -> None:
        if payload.get("is_background_agent"):
            moment.attended = False
        if moment.event == "postToolUseFailure":
            moment.output = text_at(payload, "error_message", "error")
            moment.failed = not payload.get("is_interrupt")
        elif moment.kind == moments.AFTER_TOOL:
            moment.output = text_at(payload, "tool_output")
            try:
                result = json.loads(moment.output)
                moment.failed = result["exitCode"] != 0
                moment.output = "\n".join(
                    text_at(result, s) for s in ("stdout", "stderr", "output")
                )
            except (ValueError, KeyError, TypeError):
                pass  # only a shell's output is JSON with an exit code

    def render(self, moment: Moment, reply: Reply) -> Payload:
        if reply.verdict == "block":
            return {"continue": False, "user_message": reply.reason}
        if reply.verdict:
            told = {"user_message": reply.reason, "agent_message": reply.reason}
            return {"permission": reply.verdict, **told}
        answer: Payload = {"continue": True} if moment.kind == moments.PROMPT else {}
        return {**answer, "additional_context": reply.context} if reply.context else {}


DIALECT = Cursor()
