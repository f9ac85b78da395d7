"""What is declared in one table is not contradicted anywhere else."""

import inspect
from pathlib import Path
from typing import get_args

import pytest

import quoth
from quoth import hosts, worker
from quoth.doors.cli.table import COMMANDS
from quoth.doors.hooks import run
from quoth.doors.mcp import tools
from quoth.learning.distill.backends import BACKENDS
from quoth.ledger import kinds, payloads
from quoth.ledger.store import migrations, rows
from quoth.recall.query import FILTERS, Query
from quoth.server.service import SERVER_ROUTINES
from quoth.sharing.importers import FORMATS
from quoth.sharing.sync import validation
from quoth.system.registry import load

ENTRIES = [
    *(f"quoth.doors.cli.commands.{entry}" for entry, _ in COMMANDS.values()),
    *(f"quoth.learning.distill.backends.{entry}" for entry, _ in BACKENDS.values()),
    *(f"quoth.sharing.importers.{entry}" for entry, _ in FORMATS.values()),
    *(step for steps in run.STEPS.values() for step in steps),
    run.RECORD,
    run._RECORD_RESULT,
    *hosts.reader_formats().values(),
    *(e for t in (worker.JOBS, worker.CALLS, worker.ROUTINES, SERVER_ROUTINES) for e in t.values()),
]


def test_every_entry_of_every_registry_loads():
    assert [entry for entry in ENTRIES if not callable(load(entry))] == []


@pytest.mark.parametrize("name", hosts.HOSTS)
def test_each_host_has_its_parts(name):
    assert hosts.wiring_of(name).name == name
    if hosts.has_hooks(name):
        assert hosts.dialect_of(name).host == name


def test_the_public_names():
    assert quoth.__all__ == [
        *("Ambiguous", "Client", "Forbidden", "Hit", "Hits", "Invalid", "Memory", "NotFound"),
        *("QuothError", "StoreError", "Turn", "Unavailable", "open"),
    ]
    assert all(getattr(quoth, name) for name in quoth.__all__)


def test_no_public_method_takes_unnamed_options():
    for name, method in inspect.getmembers(quoth.Client, inspect.isfunction):
        takes = [p.kind for p in inspect.signature(method).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in takes, name


@pytest.mark.parametrize("function", [Query, quoth.Client.search])
def test_search_takes_every_filter(function):
    assert FILTERS.keys() <= inspect.signature(function).parameters.keys()


def test_mcp_offers_the_kinds_that_an_agent_may_write():
    assert set(get_args(tools.Kind)) == set(kinds.FOR_AGENTS)


def test_every_declared_field_is_checked_on_arrival():
    assert payloads.Meta.__annotations__.keys() - {"reused"} == validation.META.keys()
    assert payloads.Data.__annotations__.keys() == validation.DATA.keys()


@pytest.mark.parametrize("condition", [rows.HAS_CUES, rows.MAY_COMMIT, rows.MAY_STAND])
def test_a_partial_index_is_spelled_as_its_condition_is(condition):
    files = Path(migrations.__file__).parent.rglob("*.sql")
    assert any(condition in file.read_text(encoding="utf-8") for file in files)
