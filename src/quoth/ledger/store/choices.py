"""A journal, beside a SQLite store, of the choices that made it more private.

A restore or a salvage applies it again, so that neither undoes one, even when the store itself
can no longer be read. Each line is an event, the revocation of a token, or a change to what is
`withheld`. None holds anything that was said.
`Sqlite` writes the lines of a transaction just before it commits.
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
    from typing import Any

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

FILE = "choices.jsonl"

_ACTIONS = ("forgotten", "unshared", "revoked", "unlinked", "moved")
_FACTS = (roster.FORGOT, "retired", "member:", "admin:")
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
    from quoth.ledger.store import withheld  # hooks seldom need it

    withheld.note_all(db)


def apply(db: Database, journal: str) -> None:
    """Make the choices in a journal's file hold in a store. Twice is the same as once."""
    from quoth.ledger.store import withheld, writes  # `writes` imports this module

    entries = _read(journal)
    with db:
        writes.append(db, _events(entries))
        for entry in entries:
            if "token" in entry:
                sql = "UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL"
                db.run(sql, (entry["revoked"], entry["token"]))
            elif "kind" not in entry:
                withheld.replay(db, entry)


def events_in(journal: str) -> list[Event]:
    return _events(_read(journal))


def _events(entries: list[dict[str, Any]]) -> list[Event]:
    return [Event(**entry) for entry in entries if entry.keys() == set(_FIELDS)]


def _read(journal: str) -> list[dict[str, Any]]:
    if not os.path.exists(journal):
        return []
    entries = []
    with open(journal, "rb") as file:
        for line in file:
            try:
                entries.append(dict(json.loads(line)))
            except (ValueError, TypeError):
                continue  # blank, or cut off by a crash, and then never committed
    return entries


def _is_choice(event: Record) -> bool:
    if event.kind == "set":
        return event.meta.get("target", "").startswith(_FACTS)
    return event.kind in _ACTIONS
