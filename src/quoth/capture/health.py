"""How capture has been going, for `quoth status` and the briefing."""

from __future__ import annotations

import time

from quoth.model.ids import derive_id
from quoth.model.redaction import redact
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.store.database import Database

FAILURES = "failure:capture:"


def last_capture(db: Database) -> dict[str, Any] | None:
    """`{time, session, host, turns, outcome}`, where the outcome is `ok` or `failed`."""
    last: dict[str, Any] | None = local.get(db, "capture:last")
    return last


def note_capture(db: Database, session: str, host: str, turns: int, outcome: str = "ok") -> None:
    last = {"session": session, "host": host, "turns": turns, "outcome": outcome}
    local.put(db, "capture:last", {"time": time.time(), **last})


def note_failure(db: Database, what: str, message: str, **details: Any) -> None:
    failure = {"time": time.time(), "message": redact(message)[:600], **details}
    local.put(db, FAILURES + derive_id(what), failure)


def clear_failure(db: Database, what: str) -> None:
    local.delete(db, FAILURES + derive_id(what))
