"""From a request's credential to a context. Nothing else in a request says who is calling."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from quoth.access.context import Context
from quoth.access.roster.accounts import WRITE, acting_as, verify_token
from quoth.errors import Forbidden, QuothError, Unauthorized
from quoth.ledger.store.tokens import Token
from quoth.server.errors import Rate, answer_to
from quoth.server.service import Service

MCP_PATH = "/mcp"
_GUARDED = ("api", "mcp", "metrics")
_BURST_SECONDS = 10


class RequireToken:
    """Refuses a request for data that has no valid token, before its body is read."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app = app
        self.service = service
        rate = max(service.config["server.rate"], 1)
        self.rate = Rate(rate, rate * _BURST_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        area = area_of(scope)
        if scope["type"] == "http" and area in _GUARDED:
            request = Request(scope)
            try:
                request.state.token = token = await self._verify(request, area == "mcp")
                self.rate.admit(token.family)
            except (QuothError, HTTPException) as error:
                answer = answer_to(error)
                if isinstance(error, Unauthorized):
                    answer.headers["WWW-Authenticate"] = self._challenge(area == "mcp")
                return await answer(scope, receive, send)
        return await self.app(scope, receive, send)

    async def _verify(self, request: Request, for_mcp: bool) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret:
            raise Unauthorized(
                "Send a token as `Authorization: Bearer TOKEN`. The server's operator makes one "
                "with `quoth token create`."
            )
        kinds = ("bearer", "access") if for_mcp else ("bearer",)
        token = await self.service.run(lambda db: verify_token(db, secret, kinds))
        if token.kind == "access" and token.details["resource"] != self.service.url + MCP_PATH:
            raise Unauthorized("This token was issued for another address. Sign in again.")
        return token

    def _challenge(self, for_mcp: bool) -> str:
        document = f"{self.service.url}/.well-known/oauth-protected-resource{MCP_PATH}"
        return f'Bearer resource_metadata="{document}"' if for_mcp else "Bearer"


def area_of(scope: Scope) -> str:
    """The first part of a request's path."""
    return str(scope.get("path", "")).lstrip("/").partition("/")[0]


def require_write(token: Token) -> None:
    if token.scope != WRITE:
        raise Forbidden("This token may only read. Writing needs one with the scope `write`.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


# The second parameter only tells the OpenAPI document how requests are authorised.
async def _token(request: Request, _: Annotated[object, Depends(HTTPBearer())]) -> Token:
    token: Token = request.state.token
    return token


Serving = Annotated[Service, Depends(_service)]
Credential = Annotated[Token, Depends(_token)]


async def _reader(service: Serving, token: Credential) -> AsyncIterator[Context]:
    async with service.lend() as db:
        yield service.context(db, token)


async def _writer(service: Serving, token: Credential) -> AsyncIterator[Context]:
    require_write(token)
    async with service.lend() as db:
        yield service.context(db, token)
    service.written.set()


# For routes under /api, which are plain `def` functions so that they run in a thread.
Reader = Annotated[Context, Depends(_reader, scope="function")]
Writer = Annotated[Context, Depends(_writer, scope="function")]

AgentName = Annotated[
    str | None, Query(description="Work beside this agent of yours, in its project", max_length=200)
]


def _viewer(ctx: Reader, agent: AgentName = None) -> Context:
    return acting_as(ctx, agent)


def _author(ctx: Writer, agent: AgentName = None) -> Context:
    return acting_as(ctx, agent)


# The same, for routes on memories: with an estate to write to, and its project.
Viewer = Annotated[Context, Depends(_viewer)]
Author = Annotated[Context, Depends(_author)]
