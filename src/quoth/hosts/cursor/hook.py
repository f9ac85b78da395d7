"""Cursor's hooks."""

from __future__ import annotations

import json
import os

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class Cursor(Dialect):
    host = "cursor"
    events: Mapping[str, str] = {
        "sessionStart": dialect.START,
        "beforeSubmitPrompt": dialect.PROMPT,
        "preToolUse": dialect.BEFORE_TOOL,
        "postToolUse": dialect.AFTER_TOOL,
        "postToolUseFailure": dialect.AFTER_TOOL,
        "stop": dialect.TURN_END,
        "preCompact": dialect.COMPACTION,
        "sessionEnd": dialect.SESSION_END,
    }
    actions: Mapping[str, str] = {
        "Shell": "shell",
        **dict.fromkeys(("Write", "StrReplace", "Delete"), "edit"),
        "Read": "read",
    }
    injects = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL)
    session_fields = ("conversation_id", "session_id")

    def kind_of(self, event: str) -> str | None:
        """Run from Claude Code's settings, a hook may get that host's name for the event."""
        return self.events.get(event) or Dialect.events.get(event)

    def folder(self, payload: Payload) -> str:
        roots = payload.get("workspace_roots")
        if not (isinstance(roots, list) and roots and isinstance(roots[0], str)):
            return super().folder(payload)
        return roots[0].lstrip("/") if os.name == "nt" else roots[0]  # it writes /c:/dev

    def refine(self, event: HookEvent, payload: Payload) -> None:
        if payload.get("is_background_agent"):
            event.attended = False
        if event.kind == dialect.AFTER_TOOL and event.command:
            event.call, event.sole_result = text_at(payload, "tool_use_id"), True
        if event.name in ("postToolUseFailure", "PostToolUseFailure"):
            event.output = text_at(payload, "error_message", "error")
            event.denied = payload.get("failure_type") == "permission_denied"
            event.failed = None if payload.get("is_interrupt") else not event.denied
        elif event.kind == dialect.AFTER_TOOL:
            event.output = text_at(payload, "tool_output")
            try:
                result = json.loads(event.output)
                event.failed = result["exitCode"] != 0
                event.output = "\n".join(text_at(result, s) for s in ("stdout", "stderr", "output"))
            except (ValueError, KeyError, TypeError):
                pass  # only a shell's output is JSON with an exit code

    def render(self, event: HookEvent, reply: Reply) -> Payload:
        if reply.verdict == "block":
            return {"continue": False, "user_message": reply.reason}
        if reply.verdict:
            told = {"user_message": reply.reason, "agent_message": reply.reason}
            return {"permission": reply.verdict, **told}
        if event.kind == dialect.BEFORE_TOOL:  # it stops a tool at an answer with no permission
            return {"permission": "allow"}
        answer: Payload = {"continue": True} if event.kind == dialect.PROMPT else {}
        return {**answer, "additional_context": reply.context} if reply.context else {}


DIALECT = Cursor()
