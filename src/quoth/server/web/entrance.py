"""How a browser comes to be signed in: by a one-time link here, by a token on a server."""

import secrets
import time
from dataclasses import dataclass
from hashlib import sha256

from fastapi import Request

from quoth.access.context import Context
from quoth.access.entities import Guild
from quoth.access.gate import PERSON
from quoth.access.roster.accounts import WRITE, create_token, look_up, verify_token
from quoth.errors import Forbidden, Unauthorized
from quoth.ledger.store import tokens
from quoth.ledger.store.database import Database
from quoth.ledger.times import DAY
from quoth.server.service import Service

LINK_SECONDS = 600
SESSION_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Visitor:
    guild: Guild
    writes: bool


class Entrance:
    """On a server: a person's token is exchanged for a session, which is revoked with it."""

    local = False
    cookie = "quoth_session"
    project: str | None = None  # the one that views open on, where not the latest

    def __init__(self, service: Service) -> None:
        self.service = service

    def admit(self, db: Database, secret: str) -> str:
        """The secret of a new session."""
        token = verify_token(db, secret)
        if token.role != PERSON:
            raise Forbidden("This page is for people. Sign in with your own token, not an agent's.")
        guild = self.service.context(db, token).guild
        seconds = min(SESSION_SECONDS, token.expires - time.time())
        return open_session(db, guild, token.family, token.scope, seconds)

    def visitor(self, db: Database, session: str) -> Visitor:
        token = verify_token(db, session, ("session",))
        return Visitor(self.service.context(db, token).guild, token.scope == WRITE)

    def dismiss(self, db: Database, session: str) -> None:
        if token := look_up(db, session):
            tokens.revoke_family(db, token.family)

    def context(self, db: Database, visitor: Visitor) -> Context:
        home, config, guild = self.service.home, self.service.config, visitor.guild
        return Context(db, home, config, guild, role=PERSON, agent=None, person=guild.person)


class LocalEntrance(Entrance):
    """For `quoth ui`. Links and sessions are in memory, so no agent can find one in the store."""

    local = True

    def __init__(self, service: Service) -> None:
        super().__init__(service)
        # Cookies ignore ports, and two pages may be open on two stores.
        self.cookie = f"quoth_session_{service.url.rpartition(':')[2]}"
        self._links: dict[bytes, float] = {}
        self._sessions: set[bytes] = set()

    def new_link(self) -> str:
        secret = secrets.token_urlsafe()
        self._links[_digest(secret)] = time.time() + LINK_SECONDS
        return f"{self.service.url}/enter?key={secret}"

    def admit(self, db: Database, secret: str) -> str:
        if self._links.pop(_digest(secret), 0) < time.time():
            raise Unauthorized("That link has been used, or has expired.")
        self._sessions.add(_digest(session := secrets.token_urlsafe()))
        return session

    def visitor(self, db: Database, session: str) -> Visitor:
        if _digest(session) not in self._sessions:
            raise Unauthorized("You are not signed in.")
        return Visitor(self.service.operator, writes=True)

    def dismiss(self, db: Database, session: str) -> None:
        self._sessions.discard(_digest(session))


def entrance_of(request: Request) -> Entrance:
    return getattr(request.app.state, "entrance", None) or Entrance(request.app.state.service)


def open_session(
    db: Database, guild: Guild, through: str, scope: str = WRITE, seconds: float = SESSION_SECONDS
) -> str:
    """A session on a server. `through` names the sign-in whose revocation ends it."""
    details = {"through": through}
    days = seconds / DAY
    return create_token(db, guild, kind="session", scope=scope, days=days, details=details)[0]


def proof_of(session: str) -> str:
    """The CSRF token that a session's forms carry."""
    return _digest(f"form:{session}").hex()


def _digest(secret: str) -> bytes:
    return sha256(secret.encode("utf-8", "replace")).digest()
