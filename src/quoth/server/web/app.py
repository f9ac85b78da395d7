"""The page's routes, and the page on this machine's store as `quoth ui` serves it."""

from contextlib import suppress

from fastapi import APIRouter, FastAPI

from quoth.access.context import open_home, require_folder
from quoth.access.gate import PERSON
from quoth.access.projects import Place, known_project
from quoth.errors import QuothError
from quoth.recall.search import similar
from quoth.server.app import create_app
from quoth.server.service import Service
from quoth.server.web import sign_in
from quoth.server.web.entrance import LocalEntrance
from quoth.server.web.guard import handle_unknown_addresses
from quoth.server.web.page import compile_templates
from quoth.server.web.views import (
    access,
    briefing,
    guild,
    home,
    memory,
    review,
    search,
    sessions,
    why,
)
from quoth.system.settings import load_config

PARTS = (
    sign_in,
    home,
    sessions,
    why,
    briefing,
    search,
    memory,
    review,
    guild,
    access,
)

router = APIRouter()
for part in PARTS:
    router.include_router(part.router)


def local_app(home: str, url: str, folder: str) -> tuple[FastAPI, LocalEntrance]:
    """It opens on the project of `folder`, if that is one."""
    service = Service(home, url=url)
    service.config = load_config(home)  # unlike a server, it leaves models and jobs to the worker
    app = create_app(service, [router])
    handle_unknown_addresses(app)
    app.state.entrance = entrance = LocalEntrance(service)
    with open_home(home, role=PERSON) as ctx:
        require_folder(ctx, place := Place(folder))
        entrance.project = known_project(ctx.db, ctx.guild, place)
    return app, entrance


def warm_up(home: str) -> None:
    """While the browser opens, do what the first views would wait for: the worker, above all."""
    compile_templates()
    # A view that meets the same fault will report it.
    with suppress(QuothError), open_home(home, role=PERSON) as ctx:
        similar(ctx, "a first search")
