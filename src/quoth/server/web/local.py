"""The page on this machine's store, as `quoth ui` serves it."""

from contextlib import suppress

from fastapi import FastAPI

from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.model.errors import QuothError
from quoth.recall.search import similar
from quoth.server.app import create_app
from quoth.server.service import Service
from quoth.server.web.entrance import LocalEntrance
from quoth.server.web.page import compile_templates
from quoth.system.config import load_config


def local_app(home: str, url: str) -> tuple[FastAPI, LocalEntrance]:
    service = Service(home, url=url)
    service.config = load_config(home)  # unlike a server, it leaves models and jobs to the worker
    app = create_app(service, ["quoth.server.web.routes:router"])
    app.state.entrance = entrance = LocalEntrance(service)
    return app, entrance


def warm_up(home: str) -> None:
    """While the browser opens, do what the first views would wait for: the worker, above all."""
    compile_templates()
    # A view that meets the same fault will report it.
    with suppress(QuothError), open_home(home, role=PERSON) as ctx:
        similar(ctx, "a first search")
