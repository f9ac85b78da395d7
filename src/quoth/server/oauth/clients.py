"""Registered clients, and their requests that wait for consent."""

import secrets

from mcp.server.auth.provider import AuthorizationParams, RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from quoth.errors import NotFound
from quoth.ledger.store import tokens
from quoth.ledger.store.database import Database
from quoth.ledger.times import DAY

REQUEST_SECONDS = 900
_UNUSED_SECONDS = 7 * DAY
_USED_SECONDS = 365 * DAY
_MAX_CHARACTERS = 10_000
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_NOT_AN_APP = ("http", "javascript", "data", "file", "blob", "vbscript", "about", "ftp", "ws")


class Client(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A program on the person's own machine listens on whichever port is free (RFC 8252)."""
        known = map(_without_port, filter(_is_loopback, self.redirect_uris or ()))
        if redirect_uri and _without_port(redirect_uri) in known:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class Asking(AuthorizationParams):
    """What a client asks for."""

    client_id: str
    client_name: str


def check(client: OAuthClientInformationFull) -> None:
    for uri in client.redirect_uris or ():
        if uri.fragment or uri.username or (uri.scheme in _NOT_AN_APP and not _is_loopback(uri)):
            raise RegistrationError(
                "invalid_redirect_uri", "Use https, a loopback address or an app's own scheme."
            )
    if len(client.model_dump_json()) > _MAX_CHARACTERS:
        raise RegistrationError(
            "invalid_client_metadata", f"The limit is {_MAX_CHARACTERS} characters."
        )


def register(db: Database, client: OAuthClientInformationFull) -> None:
    tokens.put_oauth(db, "client", client.client_id, client.model_dump_json(), _UNUSED_SECONDS)


def keep(db: Database, client: OAuthClientInformationFull) -> None:
    """Anyone may register, so only a client that a person let in is kept for long."""
    tokens.put_oauth(db, "client", client.client_id, client.model_dump_json(), _USED_SECONDS)


def find_client(db: Database, id: str) -> Client | None:
    value = tokens.get_oauth(db, "client", id)
    return Client.model_validate_json(value) if value else None


def open_request(db: Database, asking: Asking) -> str:
    id = secrets.token_urlsafe()
    tokens.put_oauth(db, "request", id, asking.model_dump_json(), REQUEST_SECONDS)
    return id


def find_request(db: Database, id: str) -> Asking:
    if value := tokens.get_oauth(db, "request", id):
        return Asking.model_validate_json(value)
    raise NotFound("This request is answered or has expired. Connect again from the app.")


def close_request(db: Database, id: str) -> None:
    tokens.remove_oauth(db, "request", id)


def _is_loopback(uri: AnyUrl) -> bool:
    return uri.scheme == "http" and uri.host in _LOOPBACK


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path, uri.query, uri.fragment
