"""The whole server: the application, and what only a shared server needs."""

from fastapi import FastAPI

from quoth.server.app import create_app
from quoth.server.service import Service


def create_server(service: Service) -> FastAPI:
    return create_app(service)
