"""The HTTP application. It needs only the default install; `serve` adds the rest."""

from collections.abc import Iterable

from fastapi import APIRouter, FastAPI
from starlette.types import Lifespan

from quoth import __version__
from quoth.server.auth import RequireToken
from quoth.server.errors import Problem, handle_errors
from quoth.server.health import Health
from quoth.server.limits import BodyLimit
from quoth.server.service import Service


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
