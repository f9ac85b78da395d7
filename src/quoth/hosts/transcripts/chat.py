"""Chat JSON Lines: a session a file, each row `{role, content}` and maybe `id`, `name`, `time`."""

from __future__ import annotations

from quoth.errors import Invalid
from quoth.hosts.transcripts.reader import JsonLines, Message, text_of
from quoth.hosts.transcripts.tool_steps import tool_step
from quoth.ledger.times import from_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import Row
    from quoth.ledger.payloads import Data

SPEAKERS = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "model", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_LAST_SECOND = 253_402_214_400  # of the year 9999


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
