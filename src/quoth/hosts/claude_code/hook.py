"""Claude Code's hooks."""

from __future__ import annotations

import os

from quoth.hosts import all_hosts
from quoth.hosts.dialect import AFTER_TOOL, Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class ClaudeCode(Dialect):
    host = "claude-code"
    events: Mapping[str, str] = {**Dialect.events, "PostToolUseFailure": AFTER_TOOL}
    actions: Mapping[str, str] = {
        **dict.fromkeys(("Bash", "PowerShell", "Monitor"), "shell"),
        **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "Write"), "edit"),
        "Read": "read",
        "Grep": "search",
    }

    def actual_host(self, payload: Payload) -> str:
        if os.environ.get("CLAUDE_CODE_SESSION_ID", 0) == payload.get("session_id"):
            return self.host  # without loading the others
        return next((name for name, host in all_hosts().items() if host.sent(payload)), self.host)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0":
            event.attended = False
        if event.kind == AFTER_TOOL:
            event.failed = event.name == "PostToolUseFailure" and not payload.get("is_interrupt")

    def can_ask(self, event: HookEvent) -> bool:
        return True  # with no one there, it denies

    def render_verdict(self, event: HookEvent, reply: Reply) -> Payload:
        answer = super().render_verdict(event, reply)
        if reply.verdict == "block":  # or the blocked text is written to the transcript
            specific = {"hookEventName": event.name, "suppressOriginalPrompt": True}
            answer["hookSpecificOutput"] = specific
        return answer


DIALECT = ClaudeCode()
