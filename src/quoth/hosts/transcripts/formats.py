"""The formats that belong to no host: chat JSON Lines, plain text, and OpenAI's messages."""

from __future__ import annotations

import json
import re

from quoth.errors import Invalid
from quoth.hosts.transcripts.reader import JsonLines, Message, Reader, text_of
from quoth.hosts.transcripts.tool_steps import task_list, tool_step
from quoth.ledger.redaction import redact
from quoth.ledger.times import from_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from quoth.hosts.transcripts.reader import Row
    from quoth.ledger.payloads import Data


SPEAKERS = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "model", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_LAST_SECOND = 253_402_214_400  # of the year 9999

SUFFIXES = (".md", ".markdown", ".txt", ".text")
_PASSAGE = 1200
_NAMES = "user|human|assistant|ai|agent|claude|codex|gemini|system|tool"
# `User: ...`, `**User:** ...`, `**User**: ...`, a heading `## User`, or SpecStory's
# `_**User (time)**_`.
_LABEL = re.compile(
    rf"(?i)(?:\#{{1,6}} +)?(?:\*\*)?({_NAMES})(?:\*\*)? ?:(?:\*\*)?(?:\s|$)"
    rf"|(?:\#{{1,6}} +|\*\*)({_NAMES})(?:\*\*)?\s*$"
    rf"|_\*\*({_NAMES})(?:[: ][^*]{{1,200}})?\*\*_\s*$"
)

_RECALLED = r"(?s)<memory-context>.*?</memory-context>"
_EDITORS = r"(?i)write|edit|patch|replace|create"


# Chat JSON Lines: a session a file, each row `{role, content}` and maybe `id`, `name`, `time`.


class Chat(JsonLines):
    host = "chat"
    lasting_ids = False
    strict = True

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return any(_tidy(row).keys() >= {"role", "content"} for row in rows)

    def read(self, row: Row) -> Iterator[Message]:
        row = _tidy(row)
        speaker = SPEAKERS.get(row["role"].strip().lower(), "program")
        content = row.get("content") if "tool_calls" in row else row["content"]
        text = str(content) if isinstance(content, int | float) else text_of(content)
        id = None if row.get("id") in (None, "") else str(row["id"])
        name, time = str(row.get("name") or ""), _time(row.get("time") or row.get("timestamp"))
        data: Data = {"name": name} if name else {}
        if speaker == "tool":
            if not tool_step(name or "tool", outcome=""):  # one of quoth's own
                return
            data["tool"] = name or "tool"
        yield Message(speaker, text, id=id, time=time, data=data)


def _tidy(row: Row) -> Row:
    return {key.strip().lower(): value for key, value in row.items()}


def _time(value: object) -> float | None:
    if value is None or isinstance(value, str):
        return from_iso(value) if value else None
    if isinstance(value, int | float) and 0 < value < 1000 * _LAST_SECOND:
        return value if value < _LAST_SECOND else value / 1000
    raise Invalid("its time is not a time. Write it like 2026-03-20T11:15:00Z.")


# Plain text and Markdown: a conversation if its speakers are labelled, else a document.


class Text(Reader):
    host = "text"
    lasting_ids = False

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return path.lower().endswith(SUFFIXES)

    def messages(self) -> Iterator[Message]:
        text = redact(self.whole_text())  # first, since a secret may span what is split here
        parts = list(_labelled(text))
        speakers = {speaker for speaker, _ in parts}
        # A lone `user:` in the middle of a document is a line of configuration, not a speaker.
        opens = not parts[0][1].strip() and "user" in speakers
        if not (opens or speakers >= {"user", "assistant"}):
            parts = [("program", passage) for passage in _passages(text)]
        for number, (speaker, said) in enumerate(parts):
            message = Message(speaker, said)
            message.position = str(number)
            yield message


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    speaker, fenced = "program", False
    lines: list[str] = []
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (label := _LABEL.match(line)):
            said = "\n".join(lines)
            yield speaker, said.rstrip().removesuffix("\n---") if label[3] else said
            name = (label[1] or label[2] or label[3]).lower()
            speaker = "program" if name == "system" else SPEAKERS.get(name, "assistant")
            lines = [line[label.end() :]]
        else:
            lines.append(line)
    yield speaker, "\n".join(lines)


def _passages(text: str) -> Iterator[str]:
    """Whole paragraphs, in pieces small enough to be found, with a new one at each heading."""
    passage = ""
    for paragraph in re.split(r"\n[ \t]*\n", text):
        long = len(paragraph) > 2 * _PASSAGE
        for piece in paragraph.splitlines(keepends=True) if long else [f"{paragraph}\n\n"]:
            if len(passage) + len(piece) > _PASSAGE or piece[:1] == "#":
                yield passage
                passage = ""
            passage += piece
    yield passage


# Chat messages in OpenAI's shape, as Hermes and the monitor hold them in memory.


def chat_messages(rows: list[Row], prefix: str, time: float, start: int = 0) -> list[Message]:
    """The messages from `start` on, with ids under `prefix`. Earlier rows only explain results.

    Nothing here shows that a human typed the user role, so it is `program`.
    """
    calls: dict[object, Row] = {}
    messages: list[Message] = []
    for number, row in enumerate(rows):
        calls |= {call.get("id"): call.get("function", {}) for call in row.get("tool_calls") or ()}
        if number < start:
            continue
        id, text = f"{prefix}:{number - start}", text_of(row.get("content"))
        if row.get("role") == "tool":
            messages += _step(calls.get(row.get("tool_call_id"), {}), text, id, time)
        elif row.get("role") in ("user", "assistant"):
            speaker = "assistant" if row["role"] == "assistant" else "program"
            messages.append(Message(speaker, re.sub(_RECALLED, "", text), id=id, time=time))
    return messages


def _step(call: Row, text: str, id: str, time: float) -> list[Message]:
    name, arguments = call.get("name") or "tool", _object(call.get("arguments"))
    result = _object(text)
    command = arguments.get("command") or arguments.get("cmd")
    path = arguments.get("path") or arguments.get("file_path")
    outputs = [result.get(field) for field in ("output", "stdout", "stderr", "error")]
    return tool_step(
        name,
        outcome=_outcome(result, text),
        command=" ".join(map(str, command)) if isinstance(command, list) else command,
        path=path,
        arguments=arguments,
        output="\n".join(map(str, filter(None, outputs))) or text,
        changed=[path] if path and re.search(_EDITORS, name) else [],
        tasks=task_list(result.get("todos"), "content"),
        id=id,
        time=time,
    )


def _outcome(result: Row, text: str) -> str:
    """Clients word a tool's result as they please. Where it does not say, neither do we."""
    code = result.get("exit_code", result.get("returncode"))
    if not result and (
        stated := re.search(r"(?im)^(?:process )?exit(?:ed with)? code:? (\d+)", text)
    ):
        code = int(stated[1])
    if code or result.get("error") or result.get("success") is False:
        return "failed"
    return "ok" if result or code == 0 else ""


def _object(text: Any) -> Row:
    """The JSON object that a text starts with. Hermes adds its hints after it."""
    try:
        found = json.JSONDecoder().raw_decode(text.lstrip())[0] if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
