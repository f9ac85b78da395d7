"""A server's credentials, kept as digests, and OAuth's clients and open requests."""

import json
import time
from dataclasses import astuple, dataclass, field, fields
from typing import Any

from quoth.ledger.store import choices
from quoth.ledger.store.database import Database, marks
from quoth.ledger.times import to_iso


@dataclass(frozen=True)
class Token:
    id: str
    kind: str  # bearer, session, or OAuth's code, access and refresh
    family: str
    name: str
    role: str
    person: str
    guild: str
    agent: str | None
    scope: str
    created: float
    expires: float
    revoked: float | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def state(self) -> str:
        return "revoked" if self.revoked else "expired" if self.expires <= time.time() else "valid"

    def to_json(self) -> dict[str, Any]:
        shown = ("kind", "name", "role", "person", "agent", "scope", "state")
        times = {"created": to_iso(self.created), "expires": to_iso(self.expires)}
        return {"id": self.family, **{name: getattr(self, name) for name in shown}, **times}


_COLUMNS = ", ".join(column.name for column in fields(Token))


def add(db: Database, token: Token, digest: str) -> None:
    row = (*astuple(token)[:-1], json.dumps(token.details), digest)
    db.run(f"INSERT INTO tokens ({_COLUMNS}, digest) VALUES ({marks(row)})", row)


def by_digest(db: Database, digest: str) -> Token | None:
    return next(iter(_select(db, "digest = ?", (digest,))), None)


def of_kinds(db: Database, kinds: tuple[str, ...]) -> list[Token]:
    return _select(db, f"kind IN ({marks(kinds)}) ORDER BY created", kinds)


def spend(db: Database, id: str) -> bool:
    """Revoke a token that may be used once. True for the one caller who got there first."""
    return _revoke(db, "id", id)


def can_refresh(db: Database, family: str) -> bool:
    sql = "SELECT 1 FROM tokens WHERE family = ? AND kind = 'refresh' AND revoked IS NULL"
    return bool(db.rows(sql, (family,)))


def revoke_family(db: Database, family: str) -> None:
    _revoke(db, "family", family)


def _revoke(db: Database, column: str, value: str) -> bool:
    with db:  # so that it cannot pass a refresh that is half done
        revoked = db.rows(
            f"""UPDATE tokens SET revoked = ? WHERE {column} = ? AND revoked IS NULL
            RETURNING id, revoked""",
            (time.time(), value),
        )
        choices.note_tokens(db, revoked)
    return bool(revoked)


def remove_expired(db: Database, before: float) -> None:
    db.run("DELETE FROM tokens WHERE expires < ?", (before,))


def _select(db: Database, where: str, parameters: tuple[Any, ...]) -> list[Token]:
    rows: list[Any] = db.rows(f"SELECT {_COLUMNS} FROM tokens WHERE {where}", parameters)
    return [Token(*[*row[:-1], json.loads(row[-1])]) for row in rows]


def put_oauth(db: Database, kind: str, id: str, value: str, seconds: float) -> None:
    db.run(
        """INSERT INTO oauth VALUES (?, ?, ?, ?)
        ON CONFLICT (kind, id) DO UPDATE SET value = excluded.value, expires = excluded.expires""",
        (kind, id, value, time.time() + seconds),
    )


def get_oauth(db: Database, kind: str, id: str) -> str | None:
    sql = "SELECT value FROM oauth WHERE kind = ? AND id = ? AND expires > ?"
    value: str | None = db.value(sql, (kind, id, time.time()))
    return value


def remove_oauth(db: Database, kind: str, id: str) -> None:
    db.run("DELETE FROM oauth WHERE kind = ? AND id = ?", (kind, id))


def remove_expired_oauth(db: Database) -> None:
    db.run("DELETE FROM oauth WHERE expires < ?", (time.time(),))
