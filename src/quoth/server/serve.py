"""The whole server: the application, and what only a shared server needs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.routing import Route

from quoth.server import health, metrics
from quoth.server.app import create_app
from quoth.server.auth import MCP_PATH
from quoth.server.background import working
from quoth.server.metrics import Metrics, Observe
from quoth.server.oauth.routes import add_oauth
from quoth.server.remote_mcp import RemoteMcp
from quoth.server.rest import guild, memories, sessions, sync, why
from quoth.server.service import Service
from quoth.server.web import app as page
from quoth.server.web.guard import handle_unknown_addresses

# Every route under /api needs a token.
ROUTERS = [
    health.router,
    metrics.router,
    memories.memories_routes,
    memories.search_routes,
    sessions.router,
    memories.index_routes,
    why.why_routes,
    memories.review_routes,
    guild.blocks_routes,
    guild.letters_routes,
    guild.tokens_routes,
    sync.router,
    guild.teams_routes,
    page.router,
]


def create_server(service: Service) -> FastAPI:
    mcp = RemoteMcp(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with mcp.manager.run():
            with working(service):
                yield

    app = create_app(service, ROUTERS, lifespan)
    app.router.routes += [Route(MCP_PATH, mcp), Route(f"{MCP_PATH}/", mcp)]  # as people type it
    add_oauth(app, service)
    handle_unknown_addresses(app)
    app.state.metrics = Metrics()
    app.add_middleware(Observe, metrics=app.state.metrics)
    return app
