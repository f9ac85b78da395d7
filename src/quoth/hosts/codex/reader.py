"""Codex rollouts: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`.

What the user and the agent said comes from events: `item_completed` in new rollouts, and
`user_message` and `agent_message` in old ones. The `response_item` rows are the model's view,
where the user's role also holds instructions and notices, so they serve only for tool calls.
The very first rollouts have nothing else, and no envelope around their rows.
"""

from __future__ import annotations

import json
import os
import re

from quoth.hosts.codex import review, scripts
from quoth.hosts.transcripts.messages import aside, question_and_answer, rewind, suffixed
from quoth.hosts.transcripts.reader import (
    MAX_LINE,
    JsonLines,
    Message,
    interruption,
    is_from_host,
    is_wrapped,
    note_prompt,
    open_rows,
    own_words,
    text_of,
    time_of,
)
from quoth.hosts.transcripts.tool_steps import outcome_of, patched_paths, task_list, tool_step
from quoth.system.git import normal_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from quoth.hosts.transcripts.reader import Position, Reader, ReaderState, Row
    from quoth.ledger.payloads import Data

    class _State(ReaderState, total=False):
        thread: str
        own: _State  # the header of the thread itself, after a copy of its parent's
        turn: str | None
        count: int  # of messages in the turn
        expected: list[str]  # the roles whose events the turn should have
        heard: bool
        recorded: list[str]  # the kinds of call that this version writes events for
        planned: bool  # the agent has proposed a plan since the last prompt


_ENVELOPES = ("session_meta", "event_msg", "response_item")
_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_REQUEST = "## My request for Codex:"
_PLANS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced")
_APPROVAL = "Implement the plan."  # what choosing that option sends
_AUTOMATION = r"Automation: .*\nAutomation ID: "

# What Codex writes that holds nothing of the conversation, or repeats a row that is read.
_IGNORED_ROWS = (
    "turn_context",
    "token_usage_record",
    "world_state",
    "retained_context",
    "reasoning",
)
_IGNORED_EVENTS = frozenset(
    """agent_reasoning agent_reasoning_raw_content agent_reasoning_section_break
    collab_agent_interaction_end collab_agent_spawn_end collab_close_end collab_resume_end
    collab_waiting_end context_compacted dynamic_tool_call_request dynamic_tool_call_response
    entered_review_mode error exited_review_mode guardian_assessment image_generation_end
    item_started mcp_tool_call_end sub_agent_activity task_complete thread_goal_updated
    thread_name_updated thread_settings_applied token_count undo_completed view_image_tool_call
    warning""".split()  # noqa: SIM905
)
_IGNORED_COMPLETED_ITEMS = frozenset(
    """CollabAgentToolCall ContextCompaction DynamicToolCall EnteredReviewMode ExitedReviewMode
    HookPrompt ImageGeneration ImageView Reasoning Sleep SubAgentActivity""".split()  # noqa: SIM905
)
_IGNORED_RESPONSE_ITEMS = frozenset(
    """additional_tools compaction compaction_summary context_compaction ghost_snapshot
    image_generation_call message reasoning tool_search_call tool_search_output web_search_call
    """.split()  # noqa: SIM905
)


class Codex(JsonLines):
    host = "codex"
    version = 1
    state: _State

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return any(
            (row.get("type") in _ENVELOPES and "payload" in row) or "record_type" in row
            for row in rows
        )

    def read(self, row: Row) -> Iterator[Message]:
        type, payload = row.get("type"), row.get("payload", row)
        if type == "session_meta" or (type is None and "instructions" in row):
            self._header(payload)
            if not self.offset:
                yield from reverted(self, payload, time_of(row.get("timestamp")))
        elif type == "event_msg":
            yield from self._event(payload, time_of(row.get("timestamp")))
        elif type == "compacted":
            self.state["expected"] = []
            yield from self._summary(payload.get("message") or "", time_of(row.get("timestamp")))
        elif type == "response_item" or type in (*_CALLS, *_OUTPUTS, "message"):
            yield from self._item(payload, time_of(row.get("timestamp")), bare=payload is row)
        elif type not in _IGNORED_ROWS and "record_type" not in row:
            self.unknown(row)

    def _header(self, meta: Row) -> None:
        """A fork or a subagent may begin with a copy of its parent, header and all."""
        state, source, git = self.state, meta.get("source"), meta.get("git") or {}
        inner = source.get("subagent") if isinstance(source, dict) else None
        spawn = inner.get("thread_spawn", {}) if isinstance(inner, dict) else {}
        parent = spawn.get("parent_thread_id") or meta.get("parent_thread_id")
        header: _State = {
            "session": str(parent or meta["id"]),
            "subagent": meta["id"] if parent or isinstance(source, dict) else None,
            "automated": source in ("exec", "mcp") or meta.get("thread_source") == "automation",
            "attended": source in ("cli", "vscode"),
        }
        state.update(header)
        if not self.offset or "own" not in state:
            state.update(
                {
                    "thread": meta["id"],
                    "own": header,
                    "folder": meta.get("cwd"),
                    "branch": git.get("branch"),
                    "origin": git.get("repository_url") and normal_url(git["repository_url"]),
                    "time": time_of(meta.get("timestamp")),
                    "turn": None,
                }
            )

    def _event(self, event: Row, time: float | None) -> Iterator[Message]:
        type, state = event["type"], self.state
        if type in ("task_complete", "turn_aborted"):  # such as a server that is left running
            for call in self.abandoned():
                yield from self._answered(call, "", time)
        if type == "task_started":
            state.update({"turn": event.get("turn_id"), "count": 0, "expected": [], "heard": False})
            # These ids sort by time, so a turn younger than the thread is no longer the copy.
            if "own" in state and str(state["turn"]) > state["thread"]:
                state.update(state["own"])
        elif type == "item_completed":
            yield from self._completed(event["item"], time)
        elif type == "user_message":
            yield from self._prompt(event["message"], self._position(time))
        elif type == "agent_message":
            yield Message("assistant", review.in_words(event["message"]), **self._position(time))
        elif type == "exec_command_end":
            yield from self._command(event, event["call_id"], time)
        elif type == "patch_apply_end":
            yield from self._patch(event, event["call_id"], event.get("success", True), time)
        elif type == "turn_aborted":
            yield interruption(**self._position(time))
        elif type == "web_search_end":
            yield from tool_step(
                "web_search", arguments=event, outcome="", id=event["call_id"], time=time
            )
        elif type == "thread_rolled_back":
            yield from self._rolled_back(event["num_turns"], time)
        elif type == "task_complete" and state.get("expected", [])[1:] and not state.get("heard"):
            raise ValueError("a prompt and its answer, and no event for either")
        elif type not in _IGNORED_EVENTS:
            self.unread(f"event {type}")

    def _rolled_back(self, turns: int, time: float | None) -> Iterator[Message]:
        prompts = list(self.state.get("prompts", {}).items())
        if turns > 0 and prompts and time:
            self.state["prompts"] = dict(prompts[:-turns])
            yield rewind(prompts[-turns:][0][1], time)

    def _summary(self, text: str, time: float | None) -> Iterator[Message]:
        """It is empty where the vendor's server compacts, since the summary is then encrypted."""
        turn = self.state.get("turn")
        position: Position = {
            "id": turn and f"{turn}.{self.state.get('count')}.summary",
            "time": time,
        }
        if text:
            yield aside(
                "summary", text.partition("\n")[2] if is_from_host(text) else text, position
            )

    def _records(self, *kinds: str) -> None:
        self.state["recorded"] = sorted({*self.state.get("recorded", ()), *kinds})

    def _completed(self, item: Row, time: float | None) -> Iterator[Message]:
        type = item["type"]
        if type == "UserMessage":
            self._records("commands", "patches", "mcp")
            yield from self._prompt(text_of(item["content"]), self._position(time, item.get("id")))
        elif type == "AgentMessage":
            text = review.in_words(text_of(item["content"]))
            yield Message("assistant", text, **self._position(time, item.get("id")))
        elif type == "CommandExecution":
            yield from self._command(item, item["id"], time)
        elif type == "FileChange":
            yield from self._patch(item, item["id"], item.get("status") == "completed", time)
        elif type == "McpToolCall":
            self.waited(item["id"])
            yield from tool_step(
                f"mcp__{item['server']}__{item['tool']}",
                arguments=item.get("arguments"),
                output=str(item.get("error") or ""),
                outcome="failed" if item.get("status") == "failed" else "ok",
                id=item["id"],
                time=time,
            )
        elif type == "Plan":
            self.state["planned"] = True
            yield aside("plan", item["text"], {"id": item.get("id"), "time": time})
        elif type == "WebSearch":
            yield from tool_step("web_search", arguments=item, outcome="", id=item["id"], time=time)
        elif type not in _IGNORED_COMPLETED_ITEMS:
            self.unread(f"item {type}")

    def _prompt(self, text: str, position: Position) -> Iterator[Message]:
        state = self.state
        planned, state["planned"] = state.get("planned"), False
        if position["time"]:
            note_prompt(state, str(state.get("line")), position["time"])
        if re.match(_AUTOMATION, text):
            yield Message("program", text, **position)
            return
        if _REQUEST in text:  # an editor lists its open files first
            text = text.partition(_REQUEST)[2]
        if not text.startswith("# AGENTS.md instructions") and (text := own_words(text)):
            plan = text.startswith(_PLANS)
            hosts = plan or is_wrapped(text) or is_from_host(text)
            human = not (hosts or state.get("automated") or state.get("subagent"))
            typed = human and bool(state.get("attended"))
            data: Data = {"plan": True} if plan else {}
            if planned and text == _APPROVAL:
                data, typed = {"answer": "chosen", "approved": True}, False
            yield Message("user" if human else "program", text, typed=typed, data=data, **position)

    def _command(self, event: Row, id: str, time: float | None) -> Iterator[Message]:
        if event.get("source") != "user_shell":
            self._records("commands")
        self.waited(id)
        self.waited(f"process {event.get('process_id')}")
        outcome = (
            "denied" if event.get("status") == "declined" else outcome_of(event.get("exit_code"))
        )
        output = event.get("aggregated_output") or event.get("stderr") or ""
        command = _shell(event["command"])
        yield from tool_step(
            "shell", command=command, output=output, outcome=outcome, id=id, time=time
        )

    def _patch(self, event: Row, id: str, ok: bool, time: float | None) -> Iterator[Message]:
        self._records("patches")
        self.waited(id)
        yield from tool_step(
            "apply_patch",
            changed=list(event.get("changes") or ()),
            output=event.get("stderr") or "",
            outcome="ok" if ok else "failed",
            id=id,
            time=time,
        )

    def _item(self, item: Row, time: float | None, *, bare: bool) -> Iterator[Message]:
        type = item["type"]
        if type in _CALLS:
            self.wait(item["call_id"], item)
        elif type == "local_shell_call":
            call = {"name": "shell", "arguments": json.dumps(item["action"])}
            self.wait(item["call_id"], {**item, **call})
        elif type in _OUTPUTS:
            if call := self.peek(item["call_id"]):
                output = text_of(item["output"])
                # A running command's call stays, since a later read needs both of its rows.
                if call["name"] == "write_stdin" or not _running(output):
                    self.waited(item["call_id"])
                yield from self._answered(call, output, time)
        elif type == "message" and item["role"] in ("user", "assistant"):
            text = text_of(item["content"])
            if not bare:
                self.state["expected"] = sorted({*self.state.get("expected", ()), item["role"]})
                self.state["unknown"] = self.state.get("unknown") or item["role"] == "assistant"
            elif item["role"] == "assistant":
                yield Message("assistant", text)
            else:
                if folder := re.search(r"<cwd>(.+?)</cwd>", text[:2000]):
                    self.state["folder"] = self.state.get("folder") or folder[1]
                yield from self._prompt(text, {"id": None, "time": None})
        elif type not in _IGNORED_RESPONSE_ITEMS:
            self.unread(f"response_item {type}")

    def _answered(self, call: Row, output: str, time: float | None) -> Iterator[Message]:
        state = self.state
        position: Position = {"id": call["call_id"], "time": time}
        if call["name"] == "exec":
            script = call.get("input") or ""
            yield from scripts.steps_of(script, output, position, state.get("recorded", ()))
            return
        yield from self._output(call, output, time)
        if call["name"] == "request_user_input":
            answers = _object(output).get("answers") or {}
            speaker = "program" if state.get("automated") or state.get("subagent") else "user"
            for number, question in enumerate(_object(call["arguments"]).get("questions") or ()):
                given = answers.get(question.get("id"), {}).get("answers") or ()
                said = [a.removeprefix("user_note: ") for a in given if a != "None of the above"]
                at = suffixed(position, f"q{number}")
                yield from question_and_answer(question, said, at, speaker)

    def _output(self, call: Row, output: str, time: float | None) -> Iterator[Message]:
        name, given = call["name"], _object(call.get("arguments"))
        wrapped = _object(output) if output.startswith('{"output"') else {}
        head, _, body = output.partition("Output:\n")
        exited = re.search(r"(?:exited with code|Exit code:) (-?\d+)", head)
        code = int(exited[1]) if exited else wrapped.get("metadata", {}).get("exit_code")
        output = wrapped.get("output", body or output)
        if name == "write_stdin":  # the end of a command that was still running
            call = self.waited(f"process {given.get('session_id')}") if exited else {}
            if not call:
                return
            self.waited(call["call_id"])
            name, given = call["name"], _object(call["arguments"])
        elif process := _running(head):
            self.wait(f"process {process}", call)
            return
        command = _shell(given.get("cmd") or given.get("command"))
        patch = call.get("input") or given.get("input") or command or ""
        changed = patched_paths(patch)
        if changed and code is None and output:
            code = int("Success" not in output)
        yield from tool_step(
            "apply_patch" if changed else "shell" if command else name,
            command=None if changed else command,
            arguments=given,
            changed=changed,
            output=output,
            outcome=outcome_of(code) if command or changed else "ok",
            tasks=task_list(given.get("plan"), "step") if name == "update_plan" else None,
            id=call["call_id"],
            time=time,
        )

    def _position(self, time: float | None, id: str | None = None) -> Position:
        """Old events have no id, but their turn has one that survives a fork."""
        state = self.state
        state.update({"count": state.get("count", 0) + 1, "heard": True})
        return {
            "id": id or (state.get("turn") and f"{state['turn']}.{state['count']}"),
            "time": time,
        }


def _running(output: str) -> str | None:
    """The number of the process, if the output says that it has not ended."""
    found = re.search(r"Process running with session ID (\d+)", output.partition("Output:\n")[0])
    return found[1] if found else None


def _object(text: Any) -> Row:
    """Arguments as a model wrote them, which may be anything."""
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _shell(command: Any) -> str | None:
    if not isinstance(command, list):
        return command if isinstance(command, str) else None
    wrapped = len(command) >= 3 and command[-2] in ("-lc", "-c", "-Command")
    return str(command[-1]) if wrapped else " ".join(map(str, command))


# Rewinds in newer versions of Codex, which go on in a new file of the same thread.
#
# That file is named `…THREAD_SEGMENT.jsonl`. Its header says how much of an earlier file still
# counts, or nothing if the user went back to the first prompt.


def reverted(reader: Reader, header: Row, time: float | None) -> Iterator[Message]:
    """The rewind with which the reader's file begins, if it does."""
    if not time or f"{header['id']}_" not in os.path.basename(reader.path):
        return
    if not (base := header.get("history_base")):
        yield rewind(0, time)
    elif path := _segment(reader.path, base["thread_id"]):
        with open_rows(path) as file:
            file.seek(base["end_byte_offset"])
            line = file.readline(MAX_LINE)
        if line and (since := time_of(json.loads(line).get("timestamp"))):
            yield rewind(since, time)
    else:
        reader.unread("rewind without its file")


def _segment(path: str, id: str) -> str | None:
    """Beside this file, or in another day's folder."""
    folder = os.path.dirname(path)
    above, found, _ = folder.rpartition(f"{os.sep}sessions{os.sep}")
    for top in (folder, os.path.join(above, "sessions")) if found else (folder,):
        for inside, _, names in os.walk(top):
            for name in names:
                if name.removesuffix(".zst").endswith(f"{id}.jsonl"):
                    return os.path.join(inside, name)
    return None
