"""The hooks of Windsurf's Cascade agent. They take no context, and block only by exit code."""

from __future__ import annotations

from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


class Windsurf(Dialect):
    host = "windsurf"
    events: Mapping[str, str] = {
        "pre_user_prompt": moments.PROMPT,
        "pre_run_command": moments.BEFORE_TOOL,
        "pre_write_code": moments.BEFORE_TOOL,
        "post_cascade_response_with_transcript": moments.TURN_END,
    }
    injects = ()
    event_field = "agent_action_name"
    session_fields = ("trajectory_id",)

    def folder(self, payload: Payload) -> str:
        return text_at(payload.get("tool_info"), "cwd") or super().folder(payload)

    def refine(self, moment: Moment, payload: Payload) -> None:
        info = payload.get("tool_info")
        moment.prompt = text_at(info, "user_prompt")
        moment.transcript = text_at(info, "transcript_path") or None
        if moment.kind == moments.BEFORE_TOOL:
            moment.tool = moment.event.removeprefix("pre_")
            moment.action = "shell" if moment.tool == "run_command" else "edit"
            moment.command = text_at(info, "command_line")
            moment.paths = [path] if (path := text_at(info, "file_path")) else []

    def render(self, moment: Moment, reply: Reply) -> Payload | str:
        return reply.reason or {}


DIALECT = Windsurf()
