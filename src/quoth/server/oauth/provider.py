"""The storage behind the SDK's authorization server.

A code, and every access and refresh token that follows from it, form one family. Each code and
refresh token works once; one that comes again has been copied, and ends its family. Only a
refresh token may come again for two minutes, since apps refresh from several places at once.
"""

import time

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull as Registered
from mcp.shared.auth import OAuthToken

from quoth.access.roster.accounts import DEFAULT_DAYS, READ, SCOPES, WRITE, derive_token, look_up
from quoth.ledger.store import tokens
from quoth.ledger.store.database import Database
from quoth.ledger.store.tokens import Token
from quoth.ledger.times import DAY
from quoth.server.auth import MCP_PATH
from quoth.server.oauth import clients
from quoth.server.service import Service

ACCESS_SECONDS = 3600
GRACE_SECONDS = 120
_MAX_PARAMETER = 4096


class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, service: Service) -> None:
        self.service = service
        self.resource = service.url + MCP_PATH

    async def get_client(self, client_id: str) -> Registered | None:
        return await self.service.run(lambda db: clients.find_client(db, client_id))

    async def register_client(self, client_info: Registered) -> None:
        clients.check(client_info)
        await self.service.run(lambda db: clients.register(db, client_info))

    async def authorize(self, client: Registered, params: AuthorizationParams) -> str:
        if params.resource and params.resource.rstrip("/") not in (self.resource, self.service.url):
            raise AuthorizeError("invalid_target", f"The only resource here is {self.resource}")
        if not 43 <= len(params.code_challenge) <= 128 or len(params.state or "") > _MAX_PARAMETER:
            raise AuthorizeError("invalid_request", "code_challenge or state has a wrong length")
        given = {"resource": self.resource, "scopes": params.scopes or (client.scope or "").split()}
        name = "".join(filter(str.isprintable, client.client_name or "")).strip()[:60]
        client_is = {"client_id": client.client_id, "client_name": name or "An app"}
        asking = clients.Asking.model_validate({**params.model_dump(), **given, **client_is})
        id = await self.service.run(lambda db: clients.open_request(db, asking))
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
        clients.keep(db, client)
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
