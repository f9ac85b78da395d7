"""The MCP tools over streamable HTTP. No session is kept, so any replica may answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.types import Message, Receive, Scope, Send

from quoth.access.context import Context
from quoth.access.gate import AGENT
from quoth.access.roster.accounts import acting_as
from quoth.doors.mcp.server import Request, build_server
from quoth.doors.mcp.tool import Tool
from quoth.server.auth import require_write
from quoth.server.service import Service

_ORIGINS = ("https://claude.ai", "https://claude.com", "http://localhost:*", "http://127.0.0.1:*")


class RemoteMcp:
    """An ASGI application for requests whose token has been verified."""

    def __init__(self, service: Service) -> None:
        self.service = service
        # Behind a proxy, Host is whatever the proxy makes it. Origin is what stops a web page.
        security = TransportSecuritySettings(
            validate_host=False, allowed_origins=[service.url, *_ORIGINS]
        )
        self.manager = StreamableHTTPSessionManager(
            build_server(self._open),
            json_response=True,
            stateless=True,
            security_settings=security,
            max_request_body_size=service.config["server.max_body_mb"] * 2**20,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The body comes first, or a few stalled uploads would hold every turn.
        try:
            unread = [await HttpRequest(scope, receive).body()]
        except ClientDisconnect:
            return

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        async with self.service.turns:
            await self.manager.handle_request(scope, replay, send)

    @contextmanager
    def _open(self, request: Request, tool: Tool) -> Iterator[Context]:
        http = request.request
        assert isinstance(http, HttpRequest)
        if tool.writes:
            require_write(http.state.token)
        with self.service.connection() as db:
            # A model is behind every call, whoever's token it carries.
            ctx = self.service.context(db, http.state.token).replace(role=AGENT)
            yield acting_as(ctx, http.query_params.get("agent"))
        if tool.writes:
            self.service.written.set()
