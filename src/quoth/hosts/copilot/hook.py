"""Copilot's hooks. The CLI and VS Code send much the same, and want different answers."""

from __future__ import annotations

import os

from quoth.hosts import dialect
from quoth.hosts.copilot import HOST, in_cli, tools
from quoth.hosts.dialect import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import Answer, HookEvent, Payload, Reply


class Copilot(Dialect):
    host = "copilot"
    events: Mapping[str, str] = {**Dialect.events, "PostToolUseFailure": dialect.AFTER_TOOL}
    actions: Mapping[str, str] = tools.ACTIONS
    cap = 9_500
    in_bytes = True
    # In the CLI, a subagent has a `session_id` of its own.
    session_fields = ("parent_agent_id", "session_id", "sessionId")

    def read(self, payload: Payload) -> HookEvent | None:
        """The CLI does not name a subagent's start, and older VS Code names events otherwise."""
        name = "SubagentStart" if "agentName" in payload else payload.get("hookEventName")
        return super().read({self.event_field: name, **payload})

    def refine(self, event: HookEvent, payload: Payload) -> None:
        event.transcript_due = in_cli()
        if event.action in ("read", "edit"):
            event.paths = tools.paths_in(payload.get("tool_input"))
        if event.name == "PostToolUseFailure":
            event.failed = True
        elif told := text_at(payload.get("tool_result"), "text_result_for_llm"):
            is_shell = event.action == "shell"
            event.output, event.failed = tools.without_status(told) if is_shell else (told, False)

    def find_transcript(self, home: str, event: HookEvent) -> str | None:
        """The CLI names it at the end of a turn only."""
        if event.transcript or not (in_cli() and event.session and HOST.transcripts):
            return event.transcript
        variable, usual, below = HOST.transcripts
        folder = os.path.expanduser(os.environ.get(variable) or usual)
        return os.path.join(folder, below, os.path.basename(event.session), "events.jsonl")

    def can_ask(self, event: HookEvent) -> bool:
        return True  # with no one there, it denies

    def render(self, event: HookEvent, reply: Reply) -> Answer:
        if not in_cli():
            if reply.verdict == "block":
                return {"continue": False, "stopReason": reply.reason}
            return super().render(event, reply)
        # The CLI shows no `systemMessage`, but it does show lines of progress before the answer.
        shown = [{"type": "progress", "message": line} for line in reply.notice.splitlines()]
        if reply.verdict:
            return [*shown, self.render_verdict(event, reply)]
        return [*shown, {"additionalContext": reply.context} if reply.context else {}]


DIALECT = Copilot()
