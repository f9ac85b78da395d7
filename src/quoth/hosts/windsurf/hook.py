"""The hooks of Windsurf's Cascade agent. They take no context, and block only by exit code."""

from __future__ import annotations

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class Windsurf(Dialect):
    host = "windsurf"
    events: Mapping[str, str] = {
        "pre_user_prompt": dialect.PROMPT,
        "pre_run_command": dialect.BEFORE_TOOL,
        "pre_write_code": dialect.BEFORE_TOOL,
        "post_cascade_response_with_transcript": dialect.TURN_END,
    }
    injects = ()
    event_field = "agent_action_name"
    session_fields = ("trajectory_id",)

    def folder(self, payload: Payload) -> str:
        return text_at(payload.get("tool_info"), "cwd") or super().folder(payload)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        info = payload.get("tool_info")
        event.prompt = text_at(info, "user_prompt")
        event.transcript = text_at(info, "transcript_path") or None
        if event.kind == dialect.BEFORE_TOOL:
            event.tool = event.name.removeprefix("pre_")
            event.action = "shell" if event.tool == "run_command" else "edit"
            event.command = text_at(info, "command_line")
            event.paths = [path] if (path := text_at(info, "file_path")) else []

    def render(self, event: HookEvent, reply: Reply) -> Payload | str:
        return reply.reason or {}


DIALECT = Windsurf()
