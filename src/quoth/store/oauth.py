"""OAuth's clients and open requests: JSON that every replica sees, until it expires."""

import time

from quoth.store.database import Database


def put(db: Database, kind: str, id: str, value: str, seconds: float) -> None:
    db.run(
        """INSERT INTO oauth VALUES (?, ?, ?, ?)
        ON CONFLICT (kind, id) DO UPDATE SET value = excluded.value, expires = excluded.expires""",
        (kind, id, value, time.time() + seconds),
    )


def get(db: Database, kind: str, id: str) -> str | None:
    sql = "SELECT value FROM oauth WHERE kind = ? AND id = ? AND expires > ?"
    value: str | None = db.value(sql, (kind, id, time.time()))
    return value


def remove(db: Database, kind: str, id: str) -> None:
    db.run("DELETE FROM oauth WHERE kind = ? AND id = ?", (kind, id))


def remove_expired(db: Database) -> None:
    db.run("DELETE FROM oauth WHERE expires < ?", (time.time(),))
