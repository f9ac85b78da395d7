"""What this machine keeps about each running session, for a month after it began."""

from __future__ import annotations

from quoth.ledger.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.ledger.store.database import Database

FOLDER = "session"  # where it began
HOOKED = "hooked"  # {route, time}: whose hooks speak for it
COMPACTED = "compacted"  # {owed} or {read}: whether it has lost its briefing
SHOWN = "shown"  # the ids that its agent has in its context
CONTEXT = "context"  # {since, quoted}: when that context began, and what its briefing quoted
AWAITED = "chat-commands"  # [{verb, seal, time}]: `@quoth` messages not yet confirmed
DONE = "chat-commands-done"  # the time and id of each one acted on
_PARTS = (FOLDER, HOOKED, COMPACTED, SHOWN, CONTEXT, AWAITED, DONE)


def get(db: Database, session: str | None, part: str, default: Any = None) -> Any:
    return local.get(db, f"{part}:{session}", default)


def put(db: Database, session: str, part: str, value: object) -> None:
    local.put(db, f"{part}:{session}", value)


def delete(db: Database, session: str, part: str) -> None:
    local.delete(db, f"{part}:{session}")


def prune(db: Database, begun_before: float) -> None:
    for session, hooked in local.under(db, f"{HOOKED}:").items():
        if hooked["time"] < begun_before:
            for part in _PARTS:
                delete(db, session, part)
