"""Gemini CLI: `~/.gemini/tmp/PROJECT/chats/`, as a change log or, earlier, one JSON document."""

from __future__ import annotations

import json
import os
import re

from quoth.errors import Invalid
from quoth.hosts.transcripts.messages import aside, question_and_answer, rewind, suffixed
from quoth.hosts.transcripts.reader import (
    MISSHAPEN,
    JsonLines,
    Message,
    Reader,
    is_wrapped,
    misshapen,
    note_prompt,
    own_words,
    time_of,
)
from quoth.hosts.transcripts.tool_steps import task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row
    from quoth.ledger.payloads import Data

    class _State(ReaderState, total=False):
        latest: float  # the time of the last message


_NOTICES = ("info", "warning", "error")
_OUTCOMES = {"success": "ok", "error": "failed", "cancelled": "denied"}
_HOSTS_WORDING = ("This is the Gemini CLI. We are setting up", "System: Please continue")
_ATTACHED = "--- Content from referenced files ---"
_SHELL = r"(?s)I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following"
_PARTS = frozenset(
    "text thought thoughtSignature functionCall functionResponse inlineData fileData".split()  # noqa: SIM905
)
_UNFINISHED = ("validating", "scheduled", "awaiting_approval", "executing")  # its row comes again


class _Gemini(Reader):
    host = "gemini-cli"
    version = 1

    def confirm_typed(self, said: list[Message]) -> None:
        logged = set(logged_prompts(self.path) or ())
        for message in said:
            message.typed = (self.state["session"], message.text) in logged


class GeminiLines(_Gemini, JsonLines):
    state: _State

    def __init__(self, path: str, state: ReaderState) -> None:
        super().__init__(path, state)
        self._held: list[Message] = []

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        first = rows[0] if rows else {}
        return "sessionId" in first and not {"type", "messages", "role", "requests"} & first.keys()

    def read(self, row: Row) -> Iterator[Message]:
        """Compression writes its summary as a user's message, an acknowledgement, and a removal."""
        type = row.get("type")
        if "$patch" in row or "messages" in row.get("$set", ()):
            if len(self._held) == 2:
                self._held[0].speaker, self._held[0].data = "assistant", {"aside": "summary"}
                del self._held[1]
            yield from self.finish()
        elif type == "gemini" and len(self._held) == 1 and not row.keys() & {"model", "toolCalls"}:
            self._held += _messages(self, row)
        elif type in ("user", "gemini"):
            found = list(_messages(self, row))
            if times := [message.time for message in found if message.time]:
                self.state["latest"] = max(*times, self.state.get("latest", 0))
                if type == "user":
                    note_prompt(self.state, str(row.get("id")), times[0])
            yield from self.finish()
            if type == "user":
                self._held = found
            else:
                yield from found
        elif "$rewindTo" in row:
            yield from self.finish()
            yield from self._rewound(row["$rewindTo"])
        elif "sessionId" in row:
            _header(self, row)
        elif type not in _NOTICES and "$set" not in row:
            if row.keys() >= {"id", "content"}:
                raise ValueError("a message of an unknown type")
            self.unknown(row)

    def _rewound(self, id: str) -> Iterator[Message]:
        """The row has no time, so the rewind reaches to just past the last message."""
        if since := self.state.get("prompts", {}).get(id):
            yield rewind(since, self.state.get("latest", since) + 0.001)
        else:
            self.unread("rewind without its prompt")

    def finish(self) -> list[Message]:
        held, self._held = self._held, []
        return held

    def bookmark(self) -> ReaderState:
        # Stopped with a message in hand: the next read starts over rather than lose it.
        return {**super().bookmark(), "seal": None} if self._held else super().bookmark()


class GeminiDocument(_Gemini):
    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        with open(path, "rb") as file:
            ends = file.read(2000)
            file.seek(max(os.path.getsize(path) - 2000, 0))  # its keys may have been sorted
            ends += file.read()
        is_session = b'"sessionId"' in ends and b'"messages"' in ends
        is_editors = b'"responderUsername"' in ends  # VS Code's may have both
        return path.lower().endswith(".json") and is_session and not is_editors

    def messages(self) -> Iterator[Message]:
        try:
            document = json.loads(self.whole_text())
        except ValueError as error:
            raise Invalid(f"It is not whole JSON ({error}).") from None
        _header(self, document)
        for number, row in enumerate(document["messages"], 1):
            try:
                if row["type"] not in _NOTICES:
                    yield from _messages(self, row)
            except MISSHAPEN as error:
                self.unread("misshapen message")
                self.problem = self.problem or f"Message {number} {misshapen(error)}"


def project_folder(path: str) -> str:
    """Gemini's own folder for the project: the one that holds `chats`."""
    return path.rpartition(f"{os.sep}chats{os.sep}")[0] or os.path.dirname(path)


def logged_prompts(path: str) -> list[tuple[str, str]] | None:
    """(session, text) of the project's interactive prompts: no other enters `logs.json`.

    None if that cannot be known, as for a transcript that was copied out of Gemini's folder.
    """
    folder = project_folder(path)
    try:
        with open(os.path.join(folder, "logs.json"), "rb") as file:
            return [(row["sessionId"], row["message"].strip()) for row in json.load(file)]
    except FileNotFoundError:  # every run makes `logs`, and only an interactive one the file
        made = (os.path.exists(os.path.join(folder, name)) for name in ("logs", ".project_root"))
        return [] if all(made) else None
    except (OSError, *MISSHAPEN):
        return None


def _is_headless(reader: Reader, prompt: str) -> bool:
    """The log may know a cleared or resumed session by another id, so its words count too."""
    logged = logged_prompts(reader.path)
    return logged is not None and not any(
        session == reader.state["session"] or text == prompt.strip() for session, text in logged
    )


def _header(reader: Reader, header: Row) -> None:
    state = reader.state
    state["session"], state["folder_hash"] = str(header["sessionId"]), header.get("projectHash")
    state["time"] = time_of(header.get("startTime"))
    if header.get("kind") == "subagent":
        state["subagent"] = state["session"]
        parent = os.path.basename(os.path.dirname(reader.path))
        state["session"] = state["session"] if parent == "chats" else parent
    marker = os.path.join(project_folder(reader.path), ".project_root")
    if os.path.isfile(marker):
        with open(marker, encoding="utf-8", errors="replace") as file:
            state["folder"] = file.read().strip()


def _messages(reader: Reader, row: Row) -> Iterator[Message]:
    state = reader.state
    content: Any = row.get("displayContent") or row.get(
        "content", "" if "toolCalls" in row else None
    )
    parts = [{"text": content}] if isinstance(content, str) else content
    texts = [part["text"] for part in parts if part.get("text") and not part.get("thought")]
    for name in {name for part in parts for name in part} - _PARTS:
        reader.unread(f"part {name}")
    position: Position = {"id": row.get("id"), "time": time_of(row.get("timestamp"))}
    if row["type"] == "user":
        text = "\n".join(filter(None, map(own_words, texts))).partition(_ATTACHED)[0]
        if text and not text.startswith(_HOSTS_WORDING):
            if not state.get("attended") and not state.get("subagent"):
                state["automated"] = _is_headless(reader, text)
                state["attended"] = not state["automated"]
            human = not (state.get("subagent") or state.get("automated") or is_wrapped(text))
            if ran := re.match(_SHELL, text):  # the user's `!command`, with all that it printed
                yield from tool_step("shell", command=ran[1], outcome="", **position)
            else:
                expanded = text.startswith("/") and "displayContent" in row
                data: Data = {"slash": True} if expanded else {}
                yield Message("user" if human else "program", text, data=data, **position)
    elif row["type"] == "gemini":
        if texts:
            yield Message("assistant", "".join(texts), **position)
        for call in row.get("toolCalls") or ():
            if call.get("status") in _OUTCOMES:
                time = time_of(call.get("timestamp")) or position["time"]
                yield from _step(call, time)
                yield from _words_in(reader, call, {"id": call.get("id"), "time": time})
            elif call.get("status") not in _UNFINISHED:
                reader.unread(f"call {call.get('status')}")
    else:
        raise ValueError("a message of an unknown type")


def _words_in(reader: Reader, call: Row, position: Position) -> Iterator[Message]:
    """The questions, answers, plan or note that a finished call holds."""
    name, given, worked = call["name"], call.get("args") or {}, call["status"] == "success"
    path = str(given.get("file_path")).replace("\\", "/")
    written = given.get("content") or given.get("new_string") or ""
    if name == "ask_user":
        output = _output(call)
        answers = json.loads(output).get("answers", {}) if worked and output[:1] == "{" else {}
        speaker = "program" if reader.state.get("automated") else "user"
        for number, question in enumerate(given.get("questions") or ()):
            if question.get("type") == "yesno":
                question = {**question, "options": [{"label": "Yes"}, {"label": "No"}]}
            said, at = [answers.get(str(number), "")], suffixed(position, f"q{number}")
            yield from question_and_answer(question, said, at, speaker)
    elif name == "save_memory" and worked:
        yield aside("memory", given.get("fact") or "", suffixed(position, "memory"))
    elif worked and (own := re.search(r"/\.gemini/tmp/.*/(memory|plans)/", path)):
        yield aside("plan" if own[1] == "plans" else "memory", written, suffixed(position, own[1]))


def _output(call: Row) -> str:
    responses = [
        p.get("functionResponse", {}).get("response", {}) for p in call.get("result") or ()
    ]
    return "\n".join(str(r.get("output") or r.get("error") or "") for r in responses)


def _step(call: Row, time: float | None) -> list[Message]:
    name, given, outcome = call["name"], call.get("args") or {}, _OUTCOMES[call["status"]]
    output = _output(call)
    if re.search(r"(?m)^Exit Code: [1-9-]", output):  # a failing command still says success
        outcome = "failed"
    output = re.sub(r"(?m)^(?:</?untrusted_context>|Process Group PGID.*|Output: )", "", output)
    path = given.get("file_path") or given.get("absolute_path") or given.get("dir_path")
    return tool_step(
        name,
        command=given.get("command") if name == "run_shell_command" else None,
        path=path,
        arguments=given,
        output=output,
        outcome=outcome,
        changed=[path] if name in ("replace", "write_file") and path else (),
        tasks=task_list(given.get("todos"), "description") if name == "write_todos" else None,
        id=call.get("id"),
        time=time,
    )
