"""The whole server: the application, and what only a shared server needs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.routing import Route

from quoth.server.app import create_app
from quoth.server.auth import MCP_PATH
from quoth.server.background import working
from quoth.server.metrics import Metrics, Observe
from quoth.server.oauth.routes import add_oauth
from quoth.server.remote_mcp import RemoteMcp
from quoth.server.service import Service


def create_server(service: Service) -> FastAPI:
    mcp = RemoteMcp(service)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with mcp.manager.run():
            with working(service):
                yield

    app = create_app(service, lifespan=lifespan)
    app.router.routes += [Route(MCP_PATH, mcp), Route(f"{MCP_PATH}/", mcp)]  # as people type it
    add_oauth(app, service)
    app.state.metrics = Metrics()
    app.add_middleware(Observe, metrics=app.state.metrics)
    return app
