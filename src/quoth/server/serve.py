"""The whole server: the application, every route of a shared server, and its background work."""

import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from fastapi import FastAPI
from starlette.routing import Route

from quoth.access.context import Context
from quoth.errors import QuothError
from quoth.ledger.store import local, tokens
from quoth.ledger.times import DAY
from quoth.recall import profiles
from quoth.recall.embed_backlog import fetch_models, load_models
from quoth.server import metrics
from quoth.server.app import create_app, health_routes
from quoth.server.auth import MCP_PATH
from quoth.server.errors import log_fault
from quoth.server.metrics import Metrics, Observe
from quoth.server.oauth.routes import add_oauth
from quoth.server.remote_mcp import RemoteMcp
from quoth.server.rest import guild, memories, sessions, sync
from quoth.server.service import Service
from quoth.server.web import app as page
from quoth.server.web.guard import handle_unknown_addresses
from quoth.worker import run_next_job

# Every route under /api needs a token.
ROUTERS = [
    health_routes,
    metrics.router,
    memories.memories_routes,
    memories.search_routes,
    sessions.router,
    memories.index_routes,
    sessions.why_routes,
    memories.review_routes,
    guild.blocks_routes,
    guild.letters_routes,
    guild.tokens_routes,
    sync.router,
    guild.teams_routes,
    page.router,
]

_LOCK = "chores"  # held by the replica that runs the routines
_POLL_SECONDS = 5
_GATHER_SECONDS = 0.5  # so that a stream of writes is embedded in batches
_STOP_SECONDS = 5
_EXPIRED_STAY = 30 * DAY  # so that a token is refused as expired, not as unknown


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


# A server's background work. Every replica offers to do it, and the database says who does.


@contextmanager
def working(service: Service) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(service, stop), daemon=True)
    thread.start()
    threading.Thread(target=_warm_up, args=(service,), daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        service.written.set()
        thread.join(_STOP_SECONDS)  # what is cut short is taken up again


def remove_expired(ctx: Context) -> bool:
    """A routine, once a day."""
    now = time.time()
    if not 0 <= now - local.get(ctx.db, "expired:removed", 0) < DAY:
        with ctx.db:
            tokens.remove_expired(ctx.db, now - _EXPIRED_STAY)
            tokens.remove_expired_oauth(ctx.db)
            local.put(ctx.db, "expired:removed", now)
    return False


def _warm_up(service: Service) -> None:
    """Each replica searches with models of its own. The embedding routine reports what fails."""
    with suppress(QuothError):
        with service.connection() as db:
            profile = profiles.chosen(ctx := service.own_context(db))
        if profile:  # these read only the settings
            fetch_models(ctx, profile)
            load_models(ctx, profile)


def _work(service: Service, stop: threading.Event) -> None:
    while not stop.is_set():
        service.written.clear()
        try:
            worked = _step(service)
        except Exception as error:  # the database is away, and may come back
            log_fault(error)
            worked = False
        if not worked:
            service.written.wait(_POLL_SECONDS)
        if not worked or service.written.is_set():
            stop.wait(_GATHER_SECONDS)


def _step(service: Service) -> bool:
    with service.connection() as db:
        ctx = service.own_context(db)
        if run_next_job(ctx):
            return True
        if not db.claim(_LOCK):
            return False
        try:
            return service.routines.run_some(ctx)
        finally:
            db.release(_LOCK)
