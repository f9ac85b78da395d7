"""The transcripts that Windsurf's Cascade writes for a hook: one step a row, named by its type."""

from __future__ import annotations

from quoth.hosts.transcripts.reader import JsonLines, Message
from quoth.hosts.transcripts.tool_steps import tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.transcripts.reader import ReaderState, Row

_OUTCOMES = {"error": "failed", "canceled": "denied"}


class Windsurf(JsonLines):
    host = "windsurf"
    lasting_ids = False

    def __init__(self, path: str, state: ReaderState) -> None:
        super().__init__(path, state)
        state["time"] = None  # rows have none, so they date from when the file was last written

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return any(
            row.get("type") in ("user_input", "planner_response") and row["type"] in row
            for row in rows
        )

    def read(self, row: Row) -> list[Message]:
        kind, outcome = row["type"], _OUTCOMES.get(row.get("status", ""), "")
        step = row.get(kind) or {}
        if kind == "user_input":
            return [Message("user", step["user_response"])]
        if kind == "planner_response":
            return [Message("assistant", step.get("response", ""))]
        if kind == "code_action" and step.get("path"):
            return tool_step(kind, outcome=outcome, path=step["path"], changed=[step["path"]])
        if kind == "run_command":
            if (code := step.get("exit_code")) is not None:
                outcome = "failed" if code else "ok"
            command, output = step.get("command") or step.get("command_line"), step.get("output")
            return tool_step(kind, outcome=outcome, command=command, output=str(output or ""))
        self.unknown(row)
        return []
