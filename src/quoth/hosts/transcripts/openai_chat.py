"""Chat messages in OpenAI's shape, as Hermes and the monitor hold them in memory."""

from __future__ import annotations

import json
import re

from quoth.hosts.transcripts.reader import Message, text_of
from quoth.hosts.transcripts.tool_steps import task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.hosts.transcripts.reader import Row

_RECALLED = r"(?s)<memory-context>.*?</memory-context>"
_EDITORS = r"(?i)write|edit|patch|replace|create"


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
