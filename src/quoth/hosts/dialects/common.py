"""The shape of hook that Claude Code introduced and most hosts follow."""

from __future__ import annotations

import os

from quoth.hosts import moment as moments
from quoth.hosts.moment import Moment
from quoth.hosts.reply import Reply
from quoth.model.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    Payload = dict[str, Any]


def text_at(payload: object, *names: str) -> str:
    """The first of these fields that holds text."""
    found = map(payload.get, names) if isinstance(payload, dict) else ()
    return next((value for value in found if value and isinstance(value, str)), "")


class Dialect:
    host = ""
    events: Mapping[str, str] = {
        "SessionStart": moments.START,
        "UserPromptSubmit": moments.PROMPT,
        "PreToolUse": moments.BEFORE_TOOL,
        "PostToolUse": moments.AFTER_TOOL,
        "Stop": moments.TURN_END,
        "PreCompact": moments.COMPACTION,
        "SessionEnd": moments.SESSION_END,
        "SubagentStart": moments.SUBAGENT_START,
        "SubagentStop": moments.SUBAGENT_END,
    }
    actions: Mapping[str, str] = {}  # the host's tools that run, read or edit something
    injects: tuple[str, ...] = (
        moments.START,
        moments.PROMPT,
        moments.BEFORE_TOOL,
        moments.AFTER_TOOL,
        moments.SUBAGENT_START,
    )
    cap = 10_000
    in_bytes = False
    event_field = "hook_event_name"
    session_fields: tuple[str, ...] = ("session_id",)

    def matchers(self) -> dict[str, str]:
        """The events to ask the host for, each with the pattern of tools that matter at it."""
        wanted = {moments.BEFORE_TOOL: ("shell", "edit"), moments.AFTER_TOOL: ("shell",)}
        if moments.BEFORE_TOOL not in self.injects:  # what was due before an edit comes after it
            wanted[moments.AFTER_TOOL] = wanted[moments.BEFORE_TOOL]
        return {
            event: "|".join(
                tool for tool, does in self.actions.items() if does in wanted.get(kind, ())
            )
            for event, kind in self.events.items()
        }

    def really(self, payload: Payload) -> str:
        """The host that sent this, since some run the hooks that were written for another."""
        return self.host

    def read(self, payload: Payload) -> Moment | None:
        """None for an event that quoth has no use for."""
        event = text_at(payload, self.event_field)
        if not event:
            raise Invalid(f"Its input has no {self.event_field}.")
        if not (kind := self.kind_of(event)):
            return None
        session = text_at(payload, *self.session_fields)
        moment = Moment(kind, self.host, event, session, self.folder(payload))
        moment.transcript = text_at(payload, "agent_transcript_path", "transcript_path") or None
        moment.source = text_at(payload, "source")
        moment.subagent = bool(payload.get("agent_id"))
        moment.prompt = text_at(payload, "prompt")
        moment.last_message = text_at(payload, "last_assistant_message")
        if moment.kind in (moments.BEFORE_TOOL, moments.AFTER_TOOL):
            self._read_tool(moment, payload)
        self.refine(moment, payload)
        moment.paths = [os.path.normpath(os.path.join(moment.folder, p)) for p in moment.paths]
        return moment

    def kind_of(self, event: str) -> str | None:
        return self.events.get(event)

    def folder(self, payload: Payload) -> str:
        return text_at(payload, "cwd") or os.getcwd()

    def refine(self, moment: Moment, payload: Payload) -> None:
        """Fill in what this host tells in a way of its own."""

    def find_transcript(self, home: str, moment: Moment) -> str | None:
        return moment.transcript

    def can_ask(self, moment: Moment) -> bool:
        return False

    def reply_to(self, moment: Moment) -> Reply:
        cap = self.cap if moment.kind in self.injects else 0
        return Reply(cap, in_bytes=self.in_bytes, can_ask=self.can_ask(moment))

    def render(self, moment: Moment, reply: Reply) -> Payload | str:
        """The JSON to print, if any; or a reason, for a host that blocks only by exit code."""
        answer: Payload = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.verdict:
            return answer | self.render_verdict(moment, reply)
        if reply.context:
            specific = {"hookEventName": moment.event, "additionalContext": reply.context}
            answer["hookSpecificOutput"] = specific
        return answer

    def render_verdict(self, moment: Moment, reply: Reply) -> Payload:
        if reply.verdict == "block":
            return {"decision": "block", "reason": reply.reason}
        decision = {"permissionDecision": reply.verdict, "permissionDecisionReason": reply.reason}
        return {"hookSpecificOutput": {"hookEventName": moment.event, **decision}}

    def _read_tool(self, moment: Moment, payload: Payload) -> None:
        given, response = payload.get("tool_input"), payload.get("tool_response")
        moment.tool = text_at(payload, "tool_name")
        moment.action = self.actions.get(moment.tool, "other")
        if moment.action == "shell":
            moment.command = text_at(given, "command", "cmd")
        elif path := text_at(given, "file_path", "notebook_path", "filePath", "path"):
            moment.paths = [path] if moment.action != "other" else []
        streams = [text_at(response, name) for name in ("stdout", "stderr", "output")]
        moment.output = text_at(payload, "error", "tool_response") or "\n".join(
            filter(None, streams)
        )
