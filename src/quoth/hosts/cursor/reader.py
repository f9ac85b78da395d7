"""Cursor's agent transcripts. They hold no ids, no tool results, and a time only in prompts."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime, timedelta

from quoth.hosts.transcripts.reader import JsonLines, Message, text_of
from quoth.hosts.transcripts.tool_steps import task_list, tool_step
from quoth.system.slugs import folders_spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from quoth.hosts.transcripts.reader import ReaderState, Row

_EDITS = ("Write", "StrReplace", "Delete")
_TIME = r"<timestamp>\w+, ([^<(]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"


class Cursor(JsonLines):
    host = "cursor"
    lasting_ids = False

    def __init__(self, path: str, state: ReaderState) -> None:
        super().__init__(path, state)
        project, found, below = path.partition(f"{os.sep}agent-transcripts{os.sep}")
        if found and "folder" not in state:
            folders = folders_spelled(os.path.basename(project), _slug)
            state["folder"] = folders[0] if len(folders) == 1 else None
        if f"{os.sep}subagents{os.sep}" in below and "subagent" not in state:
            state.update({"subagent": state["session"], "session": below.partition(os.sep)[0]})
        state["time"] = None  # rows without one date from when the file was last written

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return any(
            row.keys() == {"role", "message"} and isinstance(row["message"], dict) for row in rows
        )

    def read(self, row: Row) -> Iterator[Message]:
        if "role" not in row:
            return None if row.get("type") == "turn_ended" else self.unknown(row)
        content = row["message"]["content"]
        text = text_of(content)
        if row["role"] == "user":
            yield self._prompt(text)
            return None
        yield Message("assistant", text.replace("[REDACTED]", ""))  # where its reasoning was
        for block in content if isinstance(content, list) else ():
            if block.get("type") == "tool_use":
                yield from _step(block["name"], block.get("input"))
            elif block.get("type") not in ("text", "thinking"):
                self.unread(f"block {block.get('type')}")
        return None

    def _prompt(self, text: str) -> Message:
        before, wrapped, rest = text.partition("<user_query>")
        said = rest.rpartition("</user_query>")[0] or rest if wrapped else text
        is_users = (wrapped or not text.lstrip().startswith("<")) and "subagent" not in self.state
        return Message("user" if is_users else "program", said, time=_time(before))


def _step(name: str, given: Any) -> list[Message]:
    given = given if isinstance(given, dict) else {}
    path = given.get("path")
    return tool_step(
        str(given.get("server", "")) + name,
        outcome="",
        command=given.get("command"),
        path=path,
        arguments=given,
        changed=[path] if path and name in _EDITS else (),
        tasks=None if given.get("merge") else task_list(given.get("todos"), "content"),
    )


def _time(text: str) -> float | None:
    if not (found := re.search(_TIME, text)):
        return None
    try:
        written = datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=UTC)
    except ValueError:
        return None
    offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
    return (written + offset if found[2] == "-" else written - offset).timestamp()


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", path).strip("-")
