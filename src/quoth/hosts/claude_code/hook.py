"""Claude Code's hooks."""

from __future__ import annotations

import os

from quoth.hosts.dialect import AFTER_TOOL, Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class ClaudeCode(Dialect):
    host = "claude-code"
    events: Mapping[str, str] = {**Dialect.events, "PostToolUseFailure": AFTER_TOOL}
    actions: Mapping[str, str] = {
        **dict.fromkeys(("Bash", "PowerShell"), "shell"),
        **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "Write"), "edit"),
        "Read": "read",
    }

    def actual_host(self, payload: Payload) -> str:
        if os.path.basename(text_at(payload, "transcript_path")).startswith("rollout-"):
            return "codex"  # which installs Claude Code's plugins
        if "cursor_version" in payload or "workspace_roots" in payload:
            return "cursor"
        if os.environ.get("DEVIN_PROJECT_DIR") and not payload.get("transcript_path"):
            return "devin"
        return self.host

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
