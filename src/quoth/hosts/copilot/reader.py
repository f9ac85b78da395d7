"""The event log of a Copilot CLI session. VS Code writes a part of the same for its hooks."""

from __future__ import annotations

import json

from quoth.hosts.copilot import hook
from quoth.hosts.transcripts.messages import aside, question_and_answer, rewind, suffixed
from quoth.hosts.transcripts.reader import (
    JsonLines,
    Message,
    interruption,
    is_wrapped,
    own_words,
    time_of,
)
from quoth.hosts.transcripts.tool_steps import task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row

    class _State(ReaderState, total=False):
        opening: bool  # the CLI has started, and not yet said whether a person is there
        latest: float  # the time of the last row that gave a message


_FIRST_PROMPT = "first prompt"
_AFTER_A_PROMPT = ("assistant.message", "user.message", "abort", "session.shutdown")
_TICK = 0.001

# The rows of Copilot's transcripts that hold nothing of the conversation, or only a copy.
_SESSION = """auto_mode_resolved autopilot_objective_changed canvas.recorded canvas.removed
    binary_asset compaction_start completion_receipt context_cleared error fusion_change_checkpoint
    fusion_commit_started fusion_completed fusion_handoff fusion_resolved fusion_route_failed
    handoff info mode_changed mode_notice_delivered model_change model_deselected
    permission_recovery permissions_changed plan_changed remote_steerable_changed
    request_body_compression_disabled schedule_cancelled schedule_created schedule_rearmed
    session_limits_changed shutdown truncation usage_checkpoint usage_record warning
    workspace_file_changed"""
_ASSISTANT = "fusion_phase_completed fusion_phase_failed reasoning turn_end turn_start"

_IGNORED_ROWS = {
    *(f"session.{name}" for name in _SESSION.split()),
    *(f"assistant.{name}" for name in _ASSISTANT.split()),
    "system.notification",
}
# Every type that begins so.
_IGNORED_FAMILIES = (
    *("external_tool.", "hook.", "mcp.", "model."),
    *("permission.", "skill.", "subagent.", "tool_search."),
)


class Copilot(JsonLines):
    host = "copilot"
    has_twin = True
    state: _State

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return bool(rows) and rows[0].get("type") == "session.start" and "data" in rows[0]

    def read(self, row: Row) -> Iterator[Message]:
        type, state = row["type"], self.state
        if type == "system.message" and "agentId" not in row:
            self._note_mode(row["data"]["content"])
            yield from self._first_prompt()
        elif type in _AFTER_A_PROMPT and self.peek(_FIRST_PROMPT):
            yield from self._first_prompt()
        if type == "user.message" and state.get("opening"):
            self.wait(_FIRST_PROMPT, row)
            return
        state["subagent"] = row.get("agentId")
        for message in self._row(type, row, row["data"], _position(row)):
            state["latest"] = message.time or state.get("latest", 0)
            yield message

    def _row(self, type: str, row: Row, data: Row, position: Position) -> Iterable[Message]:
        match type:
            case "user.message":
                return self._prompt(data, position)
            case "assistant.message":
                return [Message("assistant", data.get("content") or "", **position)]
            case "session.task_complete":
                return [Message("assistant", data.get("summary") or "", **position)]
            case "tool.execution_start" | "tool.user_requested":
                self.wait(data["toolCallId"], data)
            case "tool.execution_complete":
                return self._step(data, position)
            case "human_response.recorded":
                return self._response(data, position)
            case "session.compaction_complete":
                return [aside("summary", data.get("summaryContent") or "", position)]
            case "abort":
                return [interruption(**position)]
            case "session.info" if data.get("infoType") == "rewind" and position["time"]:
                # What was rewound is gone from the file: it lay between the last row and this.
                return [rewind(self.state["latest"] + _TICK, position["time"])]
            case "session.start" | "session.resume" | "session.context_changed":
                self._note_place(type, data, position)
            case "system.message":
                pass
            case _ if type not in _IGNORED_ROWS and not type.startswith(_IGNORED_FAMILIES):
                self.unknown(row)
        return ()

    def _note_place(self, type: str, data: Row, position: Position) -> None:
        state, context = self.state, data.get("context") or data
        state["folder"] = state.get("folder") or context.get("cwd")
        state["branch"] = context.get("branch") or state.get("branch")
        if type == "session.start":
            state["session"], state["latest"] = str(data["sessionId"]), position["time"] or 0
            state["automated"] = state["attended"] = False
        if type != "session.context_changed":
            state["opening"] = "vscodeVersion" not in data

    def _note_mode(self, system_prompt: str) -> None:
        """Only its first lines tell `copilot -p` from a session at a terminal."""
        if self.state.get("opening"):
            head = system_prompt[:400]
            self.state["automated"] = "non-interactive mode" in head
            self.state["attended"] = "You are an interactive tool" in head

    def _first_prompt(self) -> Iterator[Message]:
        if row := self.waited(_FIRST_PROMPT):
            self.state["opening"] = False
            yield from self.read(row)

    def _prompt(self, data: Row, position: Position) -> list[Message]:
        """`content` is what the user sees of it. What a skill expands to is in another field."""
        state, text = self.state, own_words(data["content"])
        by_program = (
            state.get("automated")
            or state["subagent"]
            or data.get("source") not in (None, "user")
            or data.get("isAutopilotContinuation")
            or is_wrapped(text)
        )
        is_command = data["content"] not in (data.get("transformedContent") or data["content"])
        if by_program or (is_command and not text.startswith("/")):  # as `/review` words it
            return [Message("program", text, **position)]
        if is_command:
            return [Message("user", text, data={"slash": True}, **position)]
        return [Message("user", text, typed=bool(state.get("attended")), **position)]

    def _step(self, data: Row, position: Position) -> list[Message]:
        if not (call := self.waited(data["toolCallId"])):
            return []
        name, arguments = call["toolName"], call.get("arguments")
        given, action = arguments if isinstance(arguments, dict) else {}, hook.ACTIONS.get(name)
        error, result = data.get("error") or {}, data.get("result") or {}
        output = result.get("content") or error.get("message") or ""
        output = output.partition(f'\n\nTool "{name}" succeeded. Additional guidance')[0]
        failed: bool | None = False
        if action == "shell":
            output, failed = hook.without_status(output)
            code = (data.get("shellExecution") or {}).get("exitCode")
            failed = failed if code is None else code != 0
        outcome = {True: "failed", False: "ok", None: ""}[failed if data["success"] else True]
        paths = hook.paths_in(arguments)
        return tool_step(
            name,
            outcome="denied" if error.get("code") in ("denied", "rejected") else outcome,
            command=given.get("command") if action == "shell" else None,
            path=paths[0] if len(paths) == 1 else None,
            arguments=given,
            output=output,
            changed=paths if action == "edit" else (),
            tasks=task_list(given.get("todoList"), "title"),
            **position,
        )

    def _response(self, data: Row, position: Position) -> Iterator[Message]:
        response = data["response"]
        speaker = "user" if data["actor"] == "human_response" else "program"
        match response["responseKind"]:
            case "ask_user":
                yield from _form(response, position, speaker)
            case "user_input":
                options = [{"label": choice} for choice in response.get("choices") or ()]
                question = {"question": response["question"], "options": options}
                yield from question_and_answer(question, [response["answer"]], position, speaker)
            case "exit_plan_mode":
                plan = response.get("planContent") or response["summary"]
                approved = response["approved"] if speaker == "user" else None
                yield aside("plan", plan, position, approved=approved)
                yield Message(speaker, response.get("feedback") or "", **suffixed(position, "said"))
            case kind:
                self.unread(f"response {kind}")


def _form(response: Row, position: Position, speaker: str) -> Iterator[Message]:
    """Each field of the agent's form, as a question of its own."""
    for number, (name, field) in enumerate(response["requestedSchema"]["properties"].items()):
        labels, value = _labels(field), response["content"].get(name)
        values = value if isinstance(value, list) else [] if value is None else [value]
        answers = [labels.get(text, text) for text in map(_as_text, values)]
        asked = f"{response['message']}\n{field.get('description') or field.get('title') or name}"
        question = {"question": asked, "options": [{"label": x} for x in labels.values()]}
        yield from question_and_answer(question, answers, suffixed(position, f"q{number}"), speaker)


def _labels(field: Row) -> dict[str, str]:
    """What the user saw for each value that the agent offered. A default is one of those."""
    choices = field.get("items") or field
    labels = {value: value for value in choices.get("enum", ())}
    labels |= dict(zip(labels, choices.get("enumNames", ()), strict=False))
    labels |= {o["const"]: o["title"] for o in choices.get("oneOf") or choices.get("anyOf") or ()}
    if field.get("type") == "boolean":
        return {"true": "Yes", "false": "No"}
    if not labels and field.get("default") not in (None, ""):
        return {_as_text(field["default"]): _as_text(field["default"])}
    return labels


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _position(row: Row) -> Position:
    return {"id": row.get("id"), "time": time_of(row.get("timestamp"))}
