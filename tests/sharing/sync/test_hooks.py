import json
import socket
from concurrent.futures import ThreadPoolExecutor

from basics import eventually
from fleet import level
from mcp_support import connected
from serving import serving

from quoth.doors.mcp.stdio import local_server
from quoth.ledger.store import roster
from quoth.system.settings import set_config


def hook(cli, one, event, env, **fields):
    payload = {"session_id": "s1", "cwd": str(one.project), "hook_event_name": event, **fields}
    options = {"cwd": one.project, "env": one.options["env"] | env}
    return cli("hook", "claude-code", stdin=json.dumps(payload), **options)


def test_a_sandbox_connects_by_its_environment_and_pushes_at_each_turns_end(
    server, pair, machine, cli
):
    laptop, sandbox = pair[0], machine("sandbox")
    laptop.remember("We invoice in EUR", kind="decision")
    laptop.sync()
    env = {"QUOTH_URL": server.url, "QUOTH_TOKEN": server.token(sandbox=True)}
    eventually(lambda: "EUR" in hook(cli, sandbox, "SessionStart", env, source="startup"))
    sandbox.remember("found in the sandbox")
    eventually(
        lambda: (
            hook(cli, sandbox, "Stop", env) is not None
            and laptop.sync()
            and "found in the sandbox" in laptop.texts()
        )
    )
    assert sandbox.sync().refused == {}


def test_sandboxes_leave_no_alias_behind_even_when_their_doors_open_together(
    server, pair, machine, cli
):
    laptop = pair[0]
    level(*pair)
    with laptop.context() as ctx:
        before = roster.having(ctx.db, "root")
    env = {"QUOTH_URL": server.url, "QUOTH_TOKEN": server.token(sandbox=True)}
    sandbox = machine("sandbox")
    options = {"cwd": sandbox.project, "env": sandbox.options["env"] | env}
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda text: cli("remember", text, **options), "abc"))
    level(sandbox, laptop)
    assert laptop.texts() == ["a", "b", "c"]
    with laptop.context() as ctx:
        assert roster.having(ctx.db, "root") == before


def test_a_sandbox_that_starts_without_its_server_merges_later(tmp_path, machine, cli):
    with serving(tmp_path / "hub") as server:
        laptop = machine("laptop").connect(server.url, server.token())
        env = {"QUOTH_URL": server.url, "QUOTH_TOKEN": server.token(sandbox=True)}
    sandbox = machine("sandbox")
    assert "No answer" in hook(cli, sandbox, "SessionStart", env, source="startup")
    sandbox.remember("written alone")
    with serving(tmp_path / "hub", port=int(server.url.rpartition(":")[2])):
        level(sandbox, laptop)
    assert laptop.texts() == ["written alone"]


def test_a_sandbox_whose_only_door_is_mcp_connects_and_pushes(server, pair, machine, monkeypatch):
    laptop, sandbox = pair[0], machine("sandbox")
    laptop.remember("We invoice in EUR", kind="decision")
    laptop.sync()
    monkeypatch.setenv("QUOTH_HOME", str(sandbox.home))
    monkeypatch.setenv("QUOTH_URL", server.url)
    monkeypatch.setenv("QUOTH_TOKEN", server.token(sandbox=True))
    with connected(local_server(str(sandbox.project))) as tools:
        assert tools.texts("search", query="invoice") == ["We invoice in EUR"]
        tools("remember", text="found in the sandbox")
    laptop.sync()
    assert "found in the sandbox" in laptop.texts()


def test_the_environment_cannot_redirect_a_store_that_is_in_use(server, machine, cli):
    laptop = machine("laptop")
    laptop.remember("mine alone")
    env = {"QUOTH_URL": server.url, "QUOTH_TOKEN": server.token("other")}
    hook(cli, laptop, "SessionStart", env, source="startup")
    hook(cli, laptop, "Stop", env)
    with server.service.connection() as db:
        assert "mine alone" not in db.column("SELECT text FROM records")
    assert "QUOTH_URL was ignored" in cli.run("status", **laptop.options).stdout


def test_a_silent_server_leaves_the_briefing_and_stops_only_required_prompts(pair, cli):
    laptop = pair[0]
    laptop.remember("We invoice in EUR", kind="decision")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        set_config(str(laptop.home), "sync.url", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "EUR" in hook(cli, laptop, "SessionStart", {}, source="startup")
        assert "block" not in hook(cli, laptop, "UserPromptSubmit", {}, prompt="go on")
        stopped = hook(cli, laptop, "UserPromptSubmit", {"QUOTH_REQUIRED": "1"}, prompt="go on")
    assert json.loads(stopped)["decision"] == "block"
