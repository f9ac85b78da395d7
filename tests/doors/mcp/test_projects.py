import pytest
from basics import make_repo
from mcp import types
from mcp_support import connected

from quoth.doors.mcp.stdio import local_server

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")


def offering(folders):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=f.as_uri()) for f in folders])

    return roots


def test_one_process_serves_the_project_that_each_call_names(tools, tmp_path):
    ferry = make_repo(tmp_path / "ferry")
    meta = {"x-codex-turn-metadata": {"workspaces": {str(ferry): {}}}, "sessionId": "s-2"}
    tools("remember", text="The shop uses quince")
    tools("remember", text="The ferry uses quince", meta=meta)
    assert tools.texts("search", query="quince") == ["The shop uses quince"]
    assert tools.texts("search", query="quince", meta=meta) == ["The ferry uses quince"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_roots_name_the_project_and_may_change(project, tmp_path, mode):
    folders = [make_repo(tmp_path / "my ferry")]
    with connected(local_server(), mode=mode, list_roots_callback=offering(folders)) as tools:
        assert tools("whoami")["project"] == "my ferry"
        folders.append(project)
        assert tools("whoami")["project"] == "shop"
        folders.clear()
        assert tools("whoami")["project"] == "shop"


def test_a_host_with_no_project_gets_an_agent_of_its_own(memory, monkeypatch):
    memory.remember("The shop uses quince")
    monkeypatch.chdir("/")
    desktop = types.Implementation(name="desk", version="1")
    for _ in range(2):
        with connected(local_server(), client_info=desktop) as tools:
            assert (tools("whoami")["agent"], "project" in tools("whoami")) == ("desk", False)
            tools("remember", text="The desk likes quince")
            assert tools.texts("search", query="quince") == ["The desk likes quince"]


def test_inside_a_host_no_other_projects_agent_can_be_named(cli, tmp_path, monkeypatch):
    cli("remember", "The ferry uses quince", cwd=make_repo(tmp_path / "ferry"))
    monkeypatch.setenv("CLAUDECODE", "1")
    with connected(local_server(agent="ferry")) as tools:
        assert "this project's agent only" in tools.fails("search", query="quince")


def test_started_from_a_models_shell_it_reaches_no_other_project(cli, tmp_path, monkeypatch):
    cli("remember", "The ferry uses quince", cwd=(ferry := make_repo(tmp_path / "ferry")))
    monkeypatch.setenv("AI_AGENT", "claude-code_agent")
    with connected(local_server(project=str(ferry))) as tools:
        assert "this project's agent only" in tools.fails("search", query="quince")


def test_disabled_it_stores_nothing(tools, home, monkeypatch):
    monkeypatch.setenv("QUOTH_DISABLE", "1")
    assert "QUOTH_DISABLE" in tools.fails("remember", text="We invoice in EUR")
    assert not (home / "quoth.db").exists()


def test_a_damaged_store_is_an_error_and_not_an_empty_answer(tools, home):
    (home / "quoth.db").write_text("not a database" * 100, encoding="utf-8")
    assert "quoth doctor" in tools.fails("search", query="quince")
