"""This copy's own bookkeeping, as JSON by name. Never put remembered text here."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.ledger.store.database import Database

# A key is spelled in the one module that uses it. These are used by several packages.
GUILD = "guild"  # the store's own guild, its person and this machine
ACCOUNT = "account:"  # + the name of a server's account: its guild and person
BACKUPS = "backups"  # the paths of those that quoth made
WIRED = "wired:"  # + a host: whether setup last connected it
MODEL_NOTICE = "model notice"  # of a download that was not asked for; empty once it was shown
LAST_SYNC = "sync:time"
REFUSED = "sync:refused:"  # + the id of a record that the server refused, to be offered again


def get(db: Database, name: str, default: Any = None) -> Any:
    value = db.value("SELECT value FROM local WHERE name = ?", (name,))
    return default if value is None else json.loads(value)


def put(db: Database, name: str, value: Any) -> None:
    db.run(
        "INSERT INTO local VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        (name, json.dumps(value)),
    )


def delete(db: Database, name: str) -> None:
    db.run("DELETE FROM local WHERE name = ?", (name,))


def under(db: Database, prefix: str) -> dict[str, Any]:
    """Everything whose name starts with `prefix`, by the rest of its name."""
    rows = db.rows(
        "SELECT name, value FROM local WHERE name >= ? AND name < ?",
        (prefix, prefix + "\U0010ffff"),
    )
    return {name.removeprefix(prefix): json.loads(value) for name, value in rows}
