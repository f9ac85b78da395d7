"""The authorization server's routes: discovery, registration, tokens and the pages."""

import logging

from fastapi import FastAPI, Request
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from quoth.access.roster.accounts import SCOPES
from quoth.server.auth import area_of
from quoth.server.errors import Rate, answer_to
from quoth.server.oauth import consent
from quoth.server.oauth.consent import GitHub
from quoth.server.oauth.provider import Provider
from quoth.server.service import Service

_OPEN_AREAS = ("authorize", "oauth", "register", "revoke", "token")
_PER_SECOND, _BURST = 2, 120


def add_oauth(app: FastAPI, service: Service) -> None:
    provider = Provider(service)
    settings = AuthSettings.model_validate(  # which, unlike a bare URL type, adds no slash
        {
            "issuer_url": service.url,
            "resource_server_url": provider.resource,
            "validate_token_resource": True,
        }
    )
    scopes = list(SCOPES)
    registration = ClientRegistrationOptions(
        enabled=True, valid_scopes=scopes, default_scopes=scopes
    )
    app.state.github = GitHub.from_environment(service.url + consent.CALLBACK_PATH)
    try:
        routes = create_auth_routes(
            provider, settings.issuer_url, None, registration, RevocationOptions(enabled=True)
        )
    except ValueError:
        logging.getLogger("quoth.server").warning(
            "OAuth is off, and bearer tokens travel unencrypted: %s is not https. "
            "Put a TLS proxy in front, and give its address as --url.",
            service.url,
        )
        return
    assert settings.resource_server_url
    [document] = create_protected_resource_routes(
        settings.resource_server_url, [settings.issuer_url], scopes, "quoth"
    )
    at_root = Route("/.well-known/oauth-protected-resource", document.endpoint)
    app.router.routes += [*routes, document, at_root]
    app.include_router(consent.router)
    app.include_router(consent.router)
    app.add_middleware(_LimitStrangers)


class _LimitStrangers:
    """These routes come before any token, so their rate is counted by address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.rate = Rate(_PER_SECOND, _BURST)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and area_of(scope) in _OPEN_AREAS:
            client = Request(scope).client
            try:
                self.rate.admit(client.host if client else "")
            except HTTPException as error:
                return await answer_to(error)(scope, receive, send)
        return await self.app(scope, receive, send)
