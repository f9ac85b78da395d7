"""How capture has been going, for `quoth status` and the briefing."""

from __future__ import annotations

import os
import re
import time

from quoth.capture import queue
from quoth.hosts import host_of, reader_of
from quoth.ledger.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.capture.queue import Cursor

    class LastCapture(TypedDict):
        time: float
        session: str
        host: str
        turns: int
        outcome: str  # `ok` or `failed`

    Counts = dict[str, dict[str, int]]  # by host, then by kind


_UNREAD = "capture:unread:"  # + path. Kept apart from cursors, so that `status` reads few rows.


def last_capture(ctx: Context) -> LastCapture | None:
    noted = local.under(ctx.db, "capture:last:")
    seen = [last for project, last in noted.items() if ctx.concerns(project)]
    return max(seen, key=lambda last: last["time"], default=None)


def note_capture(ctx: Context, session: str, host: str, turns: int, outcome: str = "ok") -> None:
    last = {"session": session, "host": host, "turns": turns, "outcome": outcome}
    local.put(ctx.db, f"capture:last:{ctx.project or ''}", {"time": time.time(), **last})


# What capture passed over, by host and kind, so that a change of format shows at once.


def note_unread(ctx: Context, path: str, cursor: Cursor) -> None:
    counts, format = cursor.get("state", {}).get("unread"), cursor.get("format")
    if counts and format:
        noted = {"project": cursor.get("project"), "host": reader_of(format).host, "kinds": counts}
        local.put(ctx.db, _UNREAD + path, noted)
    else:
        local.delete(ctx.db, _UNREAD + path)


def unread_rows(ctx: Context) -> Counts:
    """Rows and parts that no reader knew, in the transcripts that still exist."""
    found: Counts = {}
    for path, noted in local.under(ctx.db, _UNREAD).items():
        if ctx.concerns(noted["project"]) and os.path.exists(path):
            for kind, count in noted["kinds"].items():
                _add(found, noted["host"], kind, count)
    return found


def unread_files(ctx: Context) -> Counts:
    """Files among the hosts' transcripts that are neither transcripts nor known to be kept there.

    It walks every host's folder, so it is for `doctor` and not for `status`.
    """
    found: Counts = {}
    for host, roots in queue.host_folders(ctx).items():
        known = host_of(host).other_files
        for root in roots:
            for folder, below, names in os.walk(root):
                below[:] = [name for name in below if not queue.is_clutter(name)]
                for name in names:
                    inside = os.path.relpath(os.path.join(folder, name), root).replace(os.sep, "/")
                    is_known = name.startswith(".") or (known and re.search(known, inside))
                    if not is_known and not queue.is_transcript(folder, name):
                        _add(found, host, f"file {os.path.splitext(name)[1][:12]}".strip(), 1)
    return found


def _add(found: Counts, host: str, kind: str, count: int) -> None:
    kinds = found.setdefault(host, {})
    kinds[kind] = kinds.get(kind, 0) + count
