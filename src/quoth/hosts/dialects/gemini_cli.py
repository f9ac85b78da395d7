"""Gemini CLI's hooks. It takes no context before a tool, and hangs on `ask` when headless."""

from __future__ import annotations

from quoth.hosts import moment as moments
from quoth.hosts.dialects.common import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialects.common import Payload
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


class GeminiCli(Dialect):
    host = "gemini-cli"
    # PreCompress is left out: it fires before every request, compressing or not.
    events: Mapping[str, str] = {
        "SessionStart": moments.START,
        "BeforeAgent": moments.PROMPT,
        "BeforeTool": moments.BEFORE_TOOL,
        "AfterTool": moments.AFTER_TOOL,
        "AfterAgent": moments.TURN_END,
        "SessionEnd": moments.SESSION_END,
    }
    actions: Mapping[str, str] = {
        "run_shell_command": "shell",
        "replace": "edit",
        "write_file": "edit",
        "read_file": "read",
    }
    injects = (moments.START, moments.PROMPT, moments.AFTER_TOOL)

    def refine(self, moment: Moment, payload: Payload) -> None:
        # Headless, the start hook's context leads the prompt. Its angle brackets are escaped.
        while moment.prompt.startswith("<hook_context>") and "</hook_context>" in moment.prompt:
            moment.prompt = moment.prompt.partition("</hook_context>")[2].lstrip()
        moment.compaction_mark = b'"removeIds":["'
        moment.last_message = text_at(payload, "prompt_response")
        if moment.kind == moments.AFTER_TOOL:
            response = payload.get("tool_response")
            told = text_at(response, "llmContent")
            moment.output = text_at(response, "returnDisplay") or told
            code = told.rpartition("\nExit Code: ")[2].partition("\n")[0]
            moment.failed = (moment.action == "shell" and code.isdigit() and code != "0") or bool(
                isinstance(response, dict) and response.get("error")
            )

    def render_verdict(self, moment: Moment, reply: Reply) -> Payload:
        return {"decision": reply.verdict, "reason": reply.reason}


DIALECT = GeminiCli()
