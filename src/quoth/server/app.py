"""The HTTP application. It needs only the default install; `serve` adds the rest."""

import socket
import time
from collections.abc import Iterable, Mapping

import uvicorn
from fastapi import APIRouter, FastAPI, Request
from starlette.types import Lifespan

from quoth import __version__
from quoth.errors import Invalid
from quoth.ledger.store import failures, jobs
from quoth.ledger.store.database import Database
from quoth.recall.profiles import index_state
from quoth.server.auth import RequireToken
from quoth.server.errors import BodyLimit, Problem, handle_errors
from quoth.server.service import SERVER_ROUTINES, Service

_COUNTING_SHARE = 0.01  # of the time, however often a load balancer asks

health_routes = APIRouter(tags=["health"])

LOOPBACK = "127.0.0.1"


def create_app(
    service: Service, routers: Iterable[APIRouter], lifespan: Lifespan[FastAPI] | None = None
) -> FastAPI:
    app = FastAPI(
        title="quoth",
        summary="Memory for coding agents that shows its evidence",
        version=__version__,
        lifespan=lifespan,
        responses={"4XX": {"model": Problem}, 503: {"model": Problem}},
        docs_url=None,  # these pages would load scripts from another site
        redoc_url=None,
    )
    app.state.service, app.state.health = service, Health(service)
    handle_errors(app)
    for router in routers:
        app.include_router(router)
    app.add_middleware(RequireToken, service=service)
    app.add_middleware(BodyLimit, megabytes=service.config["server.max_body_mb"])
    return app


# Whether this replica can serve, and how far its index has got.


class Health:
    """What anyone may know of a server: no names, and not how much it holds."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._index: Mapping[str, object] = {}
        self._fresh_until = 0.0

    async def read(self) -> dict[str, object]:
        return await self.service.run(self._read)

    def _read(self, db: Database) -> dict[str, object]:
        if (began := time.monotonic()) > self._fresh_until:
            state = index_state(self.service.own_context(db), whole=True)
            self._index = {name: state[name] for name in ("profile", "ready", "waiting")}
            self._fresh_until = began + (time.monotonic() - began) / _COUNTING_SHARE
        failed = failures.listed(db)
        failing = [routine for routine in SERVER_ROUTINES if routine in failed]
        return {
            "status": "degraded" if failing else "ok",
            "version": __version__,
            "database": db.dialect,
            "index": self._index,
            "jobs": len(jobs.queued(db)),
            "failing": failing,
        }


@health_routes.get("/health")
async def health(request: Request) -> dict[str, object]:
    """Answers 503 when the database cannot be reached. A `degraded` server still serves."""
    own: Health = request.app.state.health
    return await own.read()


# Serving an application on a socket.


def bind(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise Invalid(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def web_server(app: FastAPI) -> uvicorn.Server:
    """Run it with `.run([listener])`. Uvicorn's access log stays off: it would hold queries."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a load balancer's, which then closes first
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
