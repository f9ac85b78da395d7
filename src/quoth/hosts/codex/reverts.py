"""Rewinds in newer versions of Codex, which go on in a new file of the same thread.

That file is named `…THREAD_SEGMENT.jsonl`. Its header says how much of an earlier file still
counts, or nothing if the user went back to the first prompt.
"""

from __future__ import annotations

import json
import os

from quoth.hosts.transcripts.messages import rewind
from quoth.hosts.transcripts.reader import MAX_LINE, open_rows, time_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import Message, Reader, Row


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
