"""Choosing a file's reader from its first rows."""

from __future__ import annotations

import json

from quoth.capture.readers.table import READERS
from quoth.model.errors import Invalid
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.capture.readers.base import Row

_ROWS = 12
_LINE = 16 << 20


class NotATranscript(Invalid):
    """No reader knows the file, and nothing in it looks like a conversation."""


def format_of(path: str) -> str | None:
    """The name of a file's format, or None while it holds nothing. Raises Invalid if unknown."""
    rows: list[Row] = []
    with open(path, "rb") as file:
        lines = [file.readline(_LINE) for _ in range(_ROWS)]
        while lines[-1] and not any(map(bytes.strip, lines)):
            lines = [file.readline(_LINE) for _ in range(_ROWS)]
    if lines[0].startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Invalid("It is saved as UTF-16. Save it as UTF-8.")
    if b"}\r{" in lines[0]:
        raise Invalid("Its lines end in a carriage return alone. Save it with LF or CRLF.")
    lines = [line for line in lines if line.strip(b"\xef\xbb\xbf \t\r\n")]
    for line in lines:
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            continue
        rows += [row] if isinstance(row, dict) else []
    for name, reader in READERS.items() if lines else ():
        if load(reader).recognises(path, rows):
            return name
    if not lines or (not rows and lines[0].startswith(b"{") and not lines[0].endswith(b"\n")):
        return None  # empty, or its first row is still being written
    conversational = any(row.keys() & {"type", "role", "message", "payload"} for row in rows)
    raise (Invalid if conversational and path.endswith("l") else NotATranscript)(
        "It is in no format that quoth reads. Chat files need one JSON object a line, with "
        "`role` and `content`; if a host wrote it, its format has changed: run `quoth update`."
    )
