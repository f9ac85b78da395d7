"""What works, or is refused, through one door does so through the others."""

import time

import pytest
from guilds import texts
from hooks import hook
from mcp_support import connected
from transcripts import Claude

import quoth
from quoth.doors.mcp.stdio import local_server
from quoth.system import worker_client
from quoth.system.settings import set_config


def test_closing_the_python_client_sends_its_writes_on(home, project, monkeypatch):
    with quoth.open() as memory:
        id = memory.remember("Invoices are in EUR").id
    woken = []
    monkeypatch.setattr(worker_client, "wake", woken.append)
    set_config(str(home), "sync.url", "https://quoth.invalid")  # only named: no worker runs
    set_config(str(home), "worker.enabled", True)
    with quoth.open() as memory:
        memory.list()
    assert woken == []
    with quoth.open() as memory:
        memory.close(id)
        woken.clear()
    assert woken == [str(home)]


@pytest.mark.parametrize("door", ["python", "command line"])
def test_reopen_finds_a_quote_that_was_said_a_moment_ago(project, memory, cli, door):
    session, quote = Claude(project).user("Fix the refunds"), "The refunds are still broken."
    hook("SessionStart", source="startup", session_id=session.id, transcript_path=session.path)
    id = memory.close(memory.remember("Fix the refunds", kind="todo").id).id
    session.time = time.time()
    session.user(quote)
    if door == "python":
        memory.reopen(id, quote=quote)
    else:
        cli("reopen", id, "--quote", quote)
    assert texts(memory.due()) == ["Fix the refunds"]


def test_search_takes_one_kind_as_list_does(memory):
    memory.remember("Invoices are in EUR", kind="decision")
    memory.remember("Invoices go out monthly", kind="note")
    assert texts(memory.search("invoices", kind="decision")) == ["Invoices are in EUR"]
    assert len(memory.search("invoices", kind="decision", kinds=["note"])) == 2
    with pytest.raises(quoth.Invalid, match="Kinds: "):
        memory.search("invoices", kind="decisions")


@pytest.mark.parametrize("kind", ["experience", "summary"])
def test_no_door_lets_an_agent_store_what_quoth_writes_itself(project, memory, cli, kind):
    said = cli.fails("remember", "It worked", "--kind", kind, env={"CODEX_THREAD_ID": "1"})
    assert "quoth writes each" in said
    with connected(local_server(str(project), None)) as tools:
        assert tools.raw("remember", text="It worked", kind=kind).is_error
    assert memory.list() == []
