"""The page on this machine's store, as `quoth ui` serves it."""

from fastapi import FastAPI

from quoth.server.app import create_app
from quoth.server.service import Service
from quoth.server.web.entrance import LocalEntrance
from quoth.system.config import load_config


def local_app(home: str, url: str) -> tuple[FastAPI, LocalEntrance]:
    service = Service(home, url=url)
    service.config = load_config(home)  # unlike a server, it leaves models and jobs to the worker
    app = create_app(service, ["quoth.server.web.routes:router"])
    app.state.entrance = entrance = LocalEntrance(service)
    return app, entrance
