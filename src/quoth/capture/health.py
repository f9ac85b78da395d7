"""How capture has been going, for `quoth status` and the briefing."""

from __future__ import annotations

import time

from quoth.model.ids import derive_id
from quoth.model.redaction import redact
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.store.database import Database

FAILURES = "failure:capture:"


def last_capture(ctx: Context) -> dict[str, Any] | None:
    """`{time, session, host, turns, outcome}`, where the outcome is `ok` or `failed`."""
    noted = local.under(ctx.db, "capture:last:")
    seen = [last for project, last in noted.items() if ctx.concerns(project)]
    return max(seen, key=lambda last: last["time"], default=None)


def note_capture(ctx: Context, session: str, host: str, turns: int, outcome: str = "ok") -> None:
    last = {"session": session, "host": host, "turns": turns, "outcome": outcome}
    local.put(ctx.db, f"capture:last:{ctx.project or ''}", {"time": time.time(), **last})


def note_failure(db: Database, what: str, message: str, **details: Any) -> None:
    failure = {"time": time.time(), "message": redact(message)[:600], **details}
    local.put(db, FAILURES + derive_id(what), failure)


def clear_failure(db: Database, what: str) -> None:
    local.delete(db, FAILURES + derive_id(what))
