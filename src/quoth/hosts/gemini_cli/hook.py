"""Gemini CLI's hooks. It takes no context before a tool, and hangs on `ask` when headless."""

from __future__ import annotations

from quoth.hosts import dialect
from quoth.hosts.dialect import Dialect, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import HookEvent, Payload, Reply


class GeminiCli(Dialect):
    host = "gemini-cli"
    # PreCompress is left out: it fires before every request, compressing or not.
    events: Mapping[str, str] = {
        "SessionStart": dialect.START,
        "BeforeAgent": dialect.PROMPT,
        "BeforeTool": dialect.BEFORE_TOOL,
        "AfterTool": dialect.AFTER_TOOL,
        "AfterAgent": dialect.TURN_END,
        "SessionEnd": dialect.SESSION_END,
    }
    actions: Mapping[str, str] = {
        "run_shell_command": "shell",
        "replace": "edit",
        "write_file": "edit",
        "read_file": "read",
    }
    injects = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL)

    def refine(self, event: HookEvent, payload: Payload) -> None:
        # Headless, the start hook's context leads the prompt. Its angle brackets are escaped.
        while event.prompt.startswith("<hook_context>") and "</hook_context>" in event.prompt:
            event.prompt = event.prompt.partition("</hook_context>")[2].lstrip()
        event.compaction_mark = b'"removeIds":["'
        event.last_message = text_at(payload, "prompt_response")
        if event.kind == dialect.AFTER_TOOL:
            response = payload.get("tool_response")
            told = text_at(response, "llmContent")
            event.output = text_at(response, "returnDisplay") or told
            code = told.rpartition("\nExit Code: ")[2].partition("\n")[0]
            event.failed = (event.action == "shell" and code.isdigit() and code != "0") or bool(
                isinstance(response, dict) and response.get("error")
            )

    def render_verdict(self, event: HookEvent, reply: Reply) -> Payload:
        return {"decision": reply.verdict, "reason": reply.reason}


DIALECT = GeminiCli()
