"""PostgreSQL fixtures. QUOTHTEST_DATABASE=postgres also runs any other test on PostgreSQL."""

import os
import runpy
from pathlib import Path

import pytest
from basics import needs
from cluster import PROGRAMS, running_cluster, schema_url

from quoth.ledger.records import new_id

ON_POSTGRES = os.environ.get("QUOTHTEST_DATABASE") == "postgres"
_TESTS = Path(__file__).parent

if ON_POSTGRES:
    runpy.run_path(str(_TESTS / "on_postgres" / "sitecustomize.py"))


@pytest.fixture(scope="session")
def cluster():
    needs(PROGRAMS, "PostgreSQL with pgvector in QUOTHTEST_POSTGRES")
    with running_cluster(fsync="off") as running:
        yield running


@pytest.fixture
def postgres(cluster):
    """The URL of an empty PostgreSQL store."""
    return schema_url(cluster.url, new_id())


@pytest.fixture(scope="session", autouse=ON_POSTGRES)
def every_store_on_postgres(cluster):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QUOTHTEST_CLUSTER", cluster.url)
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, (_TESTS / "on_postgres", _TESTS))))
        yield


def pytest_runtest_setup(item):
    if ON_POSTGRES and (item.get_closest_marker("sqlite_only") or "sql" in item.fixturenames):
        pytest.skip("about the SQLite file")
