"""Copilot's hooks. The CLI and VS Code send much the same, and want different answers."""

from __future__ import annotations

import os

from quoth.hosts import dialect
from quoth.hosts.copilot import HOST, in_cli
from quoth.hosts.dialect import Dialect, text_at
from quoth.hosts.transcripts.tool_steps import patched_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.hosts.dialect import Answer, HookEvent, Payload, Reply


ACTIONS = {
    **dict.fromkeys(("Bash", "bash", "powershell", "local_shell", "run_in_terminal"), "shell"),
    **dict.fromkeys(("Edit", "Write", "edit", "create", "apply_patch"), "edit"),
    **dict.fromkeys(("create_file", "insert_edit_into_file", "edit_notebook_file"), "edit"),
    **dict.fromkeys(("replace_string_in_file", "multi_replace_string_in_file"), "edit"),
    **dict.fromkeys(("Read", "view", "read_file"), "read"),
    **dict.fromkeys(("Grep", "grep", "rg", "grep_search"), "search"),
}


class Copilot(Dialect):
    host = "copilot"
    events: Mapping[str, str] = {**Dialect.events, "PostToolUseFailure": dialect.AFTER_TOOL}
    actions: Mapping[str, str] = ACTIONS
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
            event.paths = paths_in(payload.get("tool_input"))
        if event.name == "PostToolUseFailure":
            event.failed = True
        elif told := text_at(payload.get("tool_result"), "text_result_for_llm"):
            is_shell = event.action == "shell"
            event.output, event.failed = without_status(told) if is_shell else (told, False)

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


# Copilot's tools, which have one name in the CLI, another in its hooks and a third in VS Code.


def paths_in(given: object) -> list[str]:
    """The files that a tool's input names. The CLI gives a patch as bare text."""
    if not isinstance(given, dict):
        return patched_paths(given) if isinstance(given, str) else []
    edits = [given, *(given.get("replacements") or ())]
    named = [text_at(edit, "path", "filePath", "file_path") for edit in edits]
    patched = patched_paths(text_at(given, "input", "patch"))
    return list(dict.fromkeys(filter(None, named + patched)))


def without_status(output: str) -> tuple[str, bool | None]:
    """A shell's output less the CLI's last line, and whether that line tells of a failure."""
    rest, _, last = output.rpartition("\n")
    before, found, code = last.rpartition(" with exit code ")
    if not (found and before.startswith("<") and code.endswith(">")):
        return output, None
    return rest, code != "0>"
