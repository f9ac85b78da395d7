import os
import sqlite3
from contextlib import closing, suppress

import pytest
from basics import Quoth, make_repo, needs
from hypothesis import HealthCheck, settings
from real_hosts import Hosts

import quoth
from quoth.access.identity import HOST_MARKERS
from quoth.system import worker_client
from quoth.system.settings import set_config

settings.register_profile(
    "quoth",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quoth")

_HOST_PREFIXES = (
    "QUOTH_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "HERMES_",
    "ANTHROPIC_",
    "XDG_",
    "GIT_DIR",
    "HF_",
)
_SETTINGS = '[recall]\nprofile = "off"\n\n[worker]\nenabled = false\n'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A store and a user of the test's own, outside any agent host, with no worker or model."""
    for name in list(os.environ):
        if name in HOST_MARKERS or name.startswith(_HOST_PREFIXES):
            monkeypatch.delenv(name)
    user, home = tmp_path / "user", tmp_path / "quoth-home"
    user.mkdir()
    home.mkdir(mode=0o700)
    (home / "config.toml").write_text(_SETTINGS, encoding="utf-8")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("USERPROFILE", str(user))
    monkeypatch.setenv("QUOTH_HOME", str(home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for a store with settings of its own
    monkeypatch.chdir(user)
    yield home
    with suppress(worker_client.NoWorker):
        worker_client.call(str(home), "stop", {}, timeout=2)


@pytest.fixture
def meaning(home, monkeypatch):
    """Turns on the default profile, with models that `.ci/install/models.sh` has prepared."""
    folder = needs(os.environ.get("QUOTHTEST_MODELS"), "models: set QUOTHTEST_MODELS")
    monkeypatch.setenv("XDG_CACHE_HOME", folder)
    set_config(str(home), "recall.profile", None)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A git repository named shop, which is also the working folder."""
    folder = make_repo(tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cli(project):
    return Quoth()


@pytest.fixture
def memory(project):
    """The Python API, as the project's agent."""
    with quoth.open() as client:
        yield client


@pytest.fixture
def person(project):
    """The Python API, as the person."""
    with quoth.open(as_person=True) as client:
        yield client


@pytest.fixture
def hosts(project):
    """The real agent hosts and a scripted model; see `real_hosts`."""
    with closing(Hosts(project)) as running:
        yield running


@pytest.fixture
def sql(home):
    """Rows straight from the store's file."""

    def rows(statement):
        with closing(sqlite3.connect(home / "quoth.db", isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()

    return rows


@pytest.fixture
def server(tmp_path):
    """A server with a home of its own, in this process. See `serving.py`."""
    from serving import serving

    with serving(tmp_path / "server-home") as running:
        yield running
