"""pi's sessions: a tree of entries, in which a rewind starts a new branch."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import cached_property
from glob import escape, glob
from itertools import groupby

from quoth.hosts.pi.hook import DIALECT
from quoth.hosts.transcripts.messages import aside, restore, rewind, suffixed
from quoth.hosts.transcripts.own_output import without_own_output
from quoth.hosts.transcripts.reader import (
    MAX_LINE,
    MISSHAPEN,
    JsonLines,
    Message,
    interruption,
    is_wrapped,
    own_words,
    text_of,
    time_of,
)
from quoth.hosts.transcripts.templates import command_for, template_at
from quoth.hosts.transcripts.tool_steps import outcome_of, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row
    from quoth.hosts.transcripts.templates import Template

    class _State(ReaderState, total=False):
        leaf: str | None  # the last entry's id


_BOOKKEEPING = (
    *("context_edit", "custom", "label", "model_change"),
    *("session_info", "thinking_level_change", "usage"),
)
_BLOCKS = ("text", "image", "thinking", "toolCall")
_INPUT = "quoth-input"  # the entry in which quoth's extension says who sent the next prompt


class Pi(JsonLines):
    host = "pi"
    state: _State

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return bool(rows) and rows[0].get("type") == "session" and {"id", "cwd"} <= rows[0].keys()

    def read(self, row: Row) -> Iterator[Message]:
        type, state = row["type"], self.state
        if type == "session":
            state["session"], state["folder"], state["leaf"] = str(row["id"]), row["cwd"], None
            return
        position = _position(row)
        if self.offset == state["offset"]:  # not a row that is read again for its tool calls
            leaf, state["leaf"] = state.get("leaf"), row.get("id")
            if row.get("parentId") != leaf:
                yield from self._switch(row.get("parentId"), leaf, position["time"])
        if type == "message":
            yield from self._message(row["message"], position)
        elif type in ("compaction", "branch_summary"):
            yield aside("summary", row["summary"], position)
        elif type == "custom_message":
            yield Message("program", text_of(row["content"]), data={"notice": True}, **position)
        elif type == "custom" and row.get("customType") == _INPUT:
            self.wait(_INPUT, row["data"])
        elif type not in _BOOKKEEPING:
            self.unknown(row)

    def _switch(self, parent: str | None, leaf: str | None, now: float | None) -> Iterator[Message]:
        """A branch grows from `parent`: what leads to it stands, and the rest is taken back."""
        entries = list(self._entries_so_far())
        parents = {id: before for id, before, _ in entries}
        if not now or (parent and parent not in parents):
            return
        new, old = _ancestry(parents, parent), _ancestry(parents, leaf)
        ends = [time for _, _, time in entries[1:]] + [now]
        spans = [(id, start, end) for (id, _, start), end in zip(entries, ends, strict=False)]
        for (is_in, was_in), run in groupby(spans, lambda span: (span[0] in new, span[0] in old)):
            if is_in != was_in and (some := list(run)):
                yield (restore if is_in else rewind)(some[0][1], some[-1][2])

    def _entries_so_far(self) -> Iterator[tuple[str, str | None, float]]:
        """The id, parent and time of each entry before the one being read."""
        with open(self.path, "rb") as file:
            while file.tell() < self.offset and (line := file.readline(MAX_LINE)):
                with suppress(*MISSHAPEN):  # it was reported when it was first read
                    row = json.loads(line)
                    if time := time_of(row["timestamp"]):
                        yield row["id"], row["parentId"], time

    def _message(self, message: Row, position: Position) -> Iterable[Message]:
        match message["role"]:
            case "user":
                return self._prompt(text_of(message["content"]), position)
            case "assistant":
                return self._reply(message, position)
            case "toolResult":
                return self._result(message, position)
            case "bashExecution":
                return _shell_escape(message, position)
            case "custom" | "hookMessage":
                text = text_of(message["content"])
                return [Message("program", text, data={"notice": True}, **position)]
            case role if role != "system":
                self.unread(f"message {role}")
        return ()

    def _prompt(self, text: str, position: Position) -> list[Message]:
        if not (sent := self.waited(_INPUT)):  # it ran without quoth's extension
            self.state["automated"] = False
            if command := command_for(text, self._templates):
                return [Message("user", command, data={"slash": True}, **position)]
            text = own_words(text)
            return [Message("program" if is_wrapped(text) else "user", text, **position)]
        by_person = sent["by"] == "person"
        self.state["attended"] = by_person or self.state.get("attended", False)
        self.state["automated"] = not self.state["attended"]
        speaker, text = "user" if by_person else "program", sent.get("typed", text)
        if "typed" in sent and text.startswith("/"):  # what it expanded to is not the user's
            return [Message(speaker, text, data={"slash": True}, **position)]
        return [Message(speaker, text, typed=by_person, **position)]

    @cached_property
    def _templates(self) -> list[Template]:
        """The user's, which lie beside the sessions, and the project's."""
        home = self.path.rpartition(f"{os.sep}sessions{os.sep}")[0]
        places = [home or os.path.expanduser("~/.pi/agent"), f"{self.state['folder']}/.pi"]
        patterns = (os.path.join(escape(place), "prompts", "*.md") for place in places)
        return [template_at(path) for pattern in patterns for path in glob(pattern)]

    def _reply(self, message: Row, position: Position) -> Iterator[Message]:
        for block in message["content"]:
            if block["type"] == "toolCall":
                self.wait(block["id"], block)
            elif block["type"] not in _BLOCKS:
                self.unread(f"block {block['type']}")
        yield Message("assistant", text_of(message["content"]), **position)
        if message.get("stopReason") == "aborted":
            yield interruption(**suffixed(position, "stop"))

    def _result(self, message: Row, position: Position) -> Iterator[Message]:
        for number, call in enumerate((message.get("nestedCalls") or {}).get("calls", ())):
            outcome = {"ok": "ok", "error": "failed"}.get(call["status"], "")
            yield from _step(call, outcome, call.get("error", ""), suffixed(position, str(number)))
        if call := self.waited(message["toolCallId"]):
            output = without_own_output(text_of(message["content"]))
            yield from _step(call, "failed" if message.get("isError") else "ok", output, position)


def _ancestry(parents: dict[str, str | None], id: str | None) -> set[str]:
    found = set()
    while id and id not in found:
        found.add(id)
        id = parents.get(id)
    return found


def _step(call: Row, outcome: str, output: str, position: Position) -> list[Message]:
    given, action = call.get("arguments") or {}, DIALECT.actions.get(call["name"])
    path = given.get("path")
    return tool_step(
        call["name"],
        outcome=outcome,
        command=given.get("command") if action == "shell" else None,
        path=path,
        arguments=given,
        output=output,
        changed=[path] if path and action == "edit" else (),
        **position,
    )


def _shell_escape(message: Row, position: Position) -> list[Message]:
    if message.get("excludeFromContext"):  # with `!!`, the user kept it from the model
        return []
    outcome = outcome_of(message.get("exitCode"))
    return tool_step(
        "shell", outcome=outcome, command=message["command"], output=message["output"], **position
    )


def _position(row: Row) -> Position:
    """An entry's id is short. With its time, it names the same entry in a fork's copy too."""
    id = row.get("id") and f"{row['id']}@{row['timestamp']}"
    return {"id": id, "time": time_of(row.get("timestamp"))}
