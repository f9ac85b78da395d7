"""A journal, beside a SQLite store, of the choices that made it more private.

A restore or a salvage applies it again, so that neither undoes one, even when the store itself
can no longer be read. Each line is an event, or the revocation of a token. None holds anything
that was said. `Sqlite` writes the lines of a transaction just before it commits.
"""

from __future__ import annotations

import json
import os

from quoth.ledger.records import Event
from quoth.ledger.store import roster
from quoth.ledger.store.database import marks
from quoth.ledger.store.rows import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

FILE = "choices.jsonl"

_ACTIONS = ("forgotten", "unshared", "revoked", "unlinked", "moved")
_FACTS = ("forgot:", "retired", "member:", "admin:")
# A project that is off, or was split off, may be newer than the backup: all its events are kept.
_WHOLE = ("remember", "apart:")
_FIELDS = ("id", "kind", "time", "author", "audience", "subject", "meta", "text", "data")


def note_events(db: Database, records: Iterable[Record]) -> None:
    """Journal the choices among these records, which the open transaction has stored."""
    events = [record for record in records if record.type == "event"]
    chosen = {event.id: event for event in events if _is_choice(event)}
    for subject in {event.subject or "" for event in events if event.kind == "set"}:
        if any(slot.startswith(_WHOLE) for slot in roster.facts(db, subject)):
            history = select(db, "subject = ? AND type = 'event' ORDER BY seq", (subject,))
            chosen |= {event.id: event for event in history}
    db.choices += [
        json.dumps({name: getattr(event, name) for name in _FIELDS}) for event in chosen.values()
    ]


def note_tokens(db: Database, revoked: Iterable[Sequence[object]]) -> None:
    """Journal each (id, time) that the open transaction has revoked."""
    db.choices += [json.dumps({"token": id, "revoked": time}) for id, time in revoked]


def note_all(db: Database) -> None:
    """Journal every choice that the store holds, for a store that had no journal."""
    kinds = (*_ACTIONS, "set")
    note_events(db, select(db, f"type = 'event' AND kind IN ({marks(kinds)}) ORDER BY seq", kinds))
    note_tokens(db, db.rows("SELECT id, revoked FROM tokens WHERE revoked IS NOT NULL"))


def apply(db: Database, journal: str) -> None:
    """Make the choices in a journal's file hold in a store. Twice is the same as once."""
    from quoth.ledger.store import writes  # which imports this module

    if not os.path.exists(journal):
        return
    events, tokens = [], []
    with open(journal, "rb") as file:
        for line in file:
            try:
                entry = json.loads(line)
                if "token" in entry:
                    tokens.append((entry["revoked"], entry["token"]))
                else:
                    events.append(Event(**entry))
            except (ValueError, TypeError, KeyError):
                continue  # blank, or cut off by a crash, and then never committed
    with db:
        writes.append(db, events)
        db.run_many("UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL", tokens)


def _is_choice(event: Record) -> bool:
    if event.kind == "set":
        return event.meta.get("target", "").startswith(_FACTS)
    return event.kind in _ACTIONS
