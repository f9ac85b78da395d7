"""Messages typed while the agent works, which some versions keep only in rows about a queue.

`enqueue` holds the words, `remove` hands them to the model, and `popAll` takes them back into
the input box. Other versions also write a row of the message's own, which is then the one read.
"""

from __future__ import annotations

from quoth.hosts.transcripts.reader import text_of, time_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import JsonLines, Row


class MidTurn:
    """The reader's state has `queued`: each waiting row's key, and when it was handed over."""

    def __init__(self, reader: JsonLines) -> None:
        self.reader = reader

    def note(self, row: Row) -> None:
        """Follow a `queue-operation` row."""
        reader, operation, text = self.reader, row["operation"], _words(row)
        queued = reader.state.get("queued", {})
        waiting = [key for key, handed in queued.items() if not handed]
        if operation == "enqueue":
            if text and not text.startswith(("<", "/")):  # notices and commands get rows
                key = f"queued {reader.offset}"
                reader.wait(key, row)
                reader.state["queued"] = {**queued, key: None}
        elif operation == "remove":
            if found := [key for key in waiting if text in ("", self._text(key))]:
                reader.state["queued"] = {**queued, found[0]: row.get("timestamp")}
        elif operation == "popAll":
            self._drop(waiting)
        elif operation != "dequeue":  # which starts a turn, whose prompt has a row
            reader.unread(f"queue-operation {operation}")

    def has_own_row(self, text: str) -> None:
        queued = self.reader.state.get("queued", {})
        self._drop([key for key in queued if self._text(key) == text.strip()][:1])

    def turn_starts(self) -> None:
        """What still waits is part of this prompt, or was lost when the host quit."""
        queued = self.reader.state.get("queued", {})
        self._drop([key for key, handed in queued.items() if not handed])

    def handed_before(self, time: float | None) -> Iterator[tuple[Row, str]]:
        """A row and the words of each message that the model had by then, and that got no row."""
        for key, handed in self.reader.state.get("queued", {}).items():
            if handed and time and (time_of(handed) or 0) < time:
                row = self.reader.peek(key)
                self._drop([key])
                if row:
                    id = f"{row.get('sessionId')}.{row.get('timestamp')}"
                    yield {"uuid": id, "timestamp": handed}, _words(row)

    def _text(self, key: str) -> str:
        return _words(self.reader.peek(key) or {})

    def _drop(self, keys: list[str]) -> None:
        state = self.reader.state
        for key in keys:
            self.reader.waited(key)
            state["queued"] = {k: handed for k, handed in state["queued"].items() if k != key}


def _words(row: Row) -> str:
    return text_of(row.get("content")).strip()
