import pytest
from models import Api, work

from quoth.access.context import open_context
from quoth.capture.queue import queue_capture
from quoth.system.settings import set_config


@pytest.fixture
def api():
    with Api() as server:
        yield server
        server.shutdown()


@pytest.fixture
def model(api, home, project):
    """The stand-in, as the store's back end."""
    set_config(str(home), "distil.backend", "openai")
    set_config(str(home), "distil.url", api.url)
    return api


@pytest.fixture
def end(project):
    """End a session as its hook would, and do the worker's work. Returns the jobs left."""

    def run(session):
        with open_context("hook") as ctx:
            queue_capture(ctx, str(session.path), "end")
        return work()

    return run
