"""The storage behind the SDK's authorization server.

A code, and every access and refresh token that follows from it, form one family. Each code and
refresh token works once; one that comes again has been copied, and ends its family. Only a
refresh token may come again for two minutes, since apps refresh from several places at once.
"""

import secrets
import time

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from mcp.shared.auth import OAuthClientInformationFull as Registered
from pydantic import AnyUrl

from quoth.access.roster.accounts import DEFAULT_DAYS, READ, SCOPES, WRITE, derive_token, look_up
from quoth.errors import NotFound
from quoth.ledger.store import tokens
from quoth.ledger.store.database import Database
from quoth.ledger.store.tokens import Token
from quoth.ledger.times import DAY
from quoth.server.auth import MCP_PATH
from quoth.server.service import Service

ACCESS_SECONDS = 3600
GRACE_SECONDS = 120
_MAX_PARAMETER = 4096

REQUEST_SECONDS = 900
_UNUSED_SECONDS = 7 * DAY
_USED_SECONDS = 365 * DAY
_MAX_CHARACTERS = 10_000
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_NOT_AN_APP = ("http", "javascript", "data", "file", "blob", "vbscript", "about", "ftp", "ws")


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, service: Service) -> None:
        self.service = service
        self.resource = service.url + MCP_PATH

    async def get_client(self, client_id: str) -> Registered | None:
        return await self.service.run(lambda db: find_client(db, client_id))

    async def register_client(self, client_info: Registered) -> None:
        check(client_info)
        await self.service.run(lambda db: register(db, client_info))

    async def authorize(self, client: Registered, params: AuthorizationParams) -> str:
        if params.resource and params.resource.rstrip("/") not in (self.resource, self.service.url):
            raise AuthorizeError("invalid_target", f"The only resource here is {self.resource}")
        if not 43 <= len(params.code_challenge) <= 128 or len(params.state or "") > _MAX_PARAMETER:
            raise AuthorizeError("invalid_request", "code_challenge or state has a wrong length")
        given = {"resource": self.resource, "scopes": params.scopes or (client.scope or "").split()}
        name = "".join(filter(str.isprintable, client.client_name or "")).strip()[:60]
        client_is = {"client_id": client.client_id, "client_name": name or "An app"}
        asking = Asking.model_validate({**params.model_dump(), **given, **client_is})
        id = await self.service.run(lambda db: open_request(db, asking))
        return f"{self.service.url}/oauth/consent?request={id}"

    async def load_authorization_code(
        self, client: Registered, authorization_code: str
    ) -> AuthorizationCode | None:
        if not (token := await self._load(authorization_code, "code")):
            return None
        return AuthorizationCode(
            code=authorization_code,
            scopes=_scopes(token.scope),
            expires_at=token.expires,
            **token.details,
        )

    async def load_refresh_token(
        self, client: Registered, refresh_token: str
    ) -> RefreshToken | None:
        token = await self._load(refresh_token, "refresh")
        return RefreshToken.model_validate(_described(token, refresh_token)) if token else None

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await self._load(token, "access")
        return AccessToken.model_validate(_described(found, token)) if found else None

    async def exchange_authorization_code(
        self, client: Registered, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange(client, authorization_code.code, authorization_code.scopes)

    async def exchange_refresh_token(
        self, client: Registered, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange(client, refresh_token.token, scopes)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        if found := await self.service.run(lambda db: look_up(db, token.token)):
            await self.service.run(lambda db: tokens.revoke_family(db, found.family))

    async def _load(self, secret: str, kind: str) -> Token | None:
        token = await self.service.run(lambda db: look_up(db, secret))
        return token if token and token.kind == kind else None

    async def _exchange(self, client: Registered, secret: str, scopes: list[str]) -> OAuthToken:
        if issued := await self.service.run(lambda db: _rotate(db, client, secret, scopes)):
            return issued
        raise TokenError("invalid_grant", "This grant was used or revoked. Sign in again.")


def _rotate(db: Database, client: Registered, secret: str, scopes: list[str]) -> OAuthToken | None:
    with db:
        if not (token := look_up(db, secret)):
            return None
        if not tokens.spend(db, token.id) and not _is_in_grace(db, token):
            tokens.revoke_family(db, token.family)
            return None
        keep(db, client)
        scope = WRITE if WRITE in scopes else READ
        return OAuthToken(
            access_token=derive_token(db, token, "access", ACCESS_SECONDS, scope=scope),
            refresh_token=derive_token(db, token, "refresh", DEFAULT_DAYS * DAY),
            expires_in=ACCESS_SECONDS,
            scope=" ".join(_scopes(scope)),
        )


def _is_in_grace(db: Database, token: Token) -> bool:
    """Whether a refresh token was spent a moment ago, in a sign-in that nobody has ended."""
    is_recent = 0 <= time.time() - (token.revoked or 0) < GRACE_SECONDS
    return token.kind == "refresh" and is_recent and tokens.can_refresh(db, token.family)


def _scopes(scope: str) -> list[str]:
    return list(SCOPES) if scope == WRITE else [READ]


def _described(token: Token, secret: str) -> dict[str, object]:
    facts = {"token": secret, "scopes": _scopes(token.scope), "expires_at": int(token.expires)}
    return token.details | facts


# Registered clients, and their requests that wait for consent.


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
