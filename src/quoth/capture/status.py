"""How capture has been going, for `quoth status` and the briefing."""

from __future__ import annotations

import time

from quoth.ledger.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.access.context import Context

    class LastCapture(TypedDict):
        time: float
        session: str
        host: str
        turns: int
        outcome: str  # `ok` or `failed`


def last_capture(ctx: Context) -> LastCapture | None:
    noted = local.under(ctx.db, "capture:last:")
    seen = [last for project, last in noted.items() if ctx.concerns(project)]
    return max(seen, key=lambda last: last["time"], default=None)


def note_capture(ctx: Context, session: str, host: str, turns: int, outcome: str = "ok") -> None:
    last = {"session": session, "host": host, "turns": turns, "outcome": outcome}
    local.put(ctx.db, f"capture:last:{ctx.project or ''}", {"time": time.time(), **last})
