import json
import time

import pytest
from basics import eventually, files_holding, make_repo
from fleet import level
from serving import serving

import quoth
from quoth.errors import Unavailable
from quoth.sharing.sync.http import Remote
from quoth.system.settings import set_config


def test_two_machines_in_use_become_one_person_with_one_agent_a_project(server, machine, cli):
    laptop, desk = machine("laptop"), machine("desk")
    laptop.remember("from the laptop")
    desk.remember("from the desk", as_person=True)
    for one in (laptop, desk):
        cli("connect", server.url, stdin=server.token(), **one.options)
    level(laptop, desk)
    assert laptop.texts() == desk.texts() == ["from the desk", "from the laptop"]
    with laptop.context() as here, desk.context() as there:
        assert here.agent == there.agent
    assert laptop.texts(project=make_repo(laptop.project.parent / "other")) == []


def test_an_idle_sync_is_one_request_that_moves_nothing(server, pair):
    laptop, desk = pair
    laptop.remember("once")
    level(laptop, desk)
    remote, sent = Remote(server.url, server.token()), []
    laptop.sync(lambda path, body: sent.append(body) or remote(path, body))
    assert [body["records"] for body in sent] == [[]]


def test_two_supersessions_of_one_memory_leave_both_as_a_conflict(pair):
    old = pair[0].remember("port 7410")
    level(*pair)
    for one, text in zip(pair, ("port 7420", "port 7430"), strict=True):
        with one.open() as memory:
            memory.supersede(old.id, text)
    level(*pair)
    for one in pair:
        assert one.texts() == ["port 7420", "port 7430"]
        with one.open() as memory:
            assert memory.show(old.id)["conflict"]


def test_a_clock_that_is_years_behind_loses_nothing(pair, monkeypatch):
    laptop, desk = pair
    todo = laptop.remember("ship it", kind="todo")
    level(laptop, desk)
    with monkeypatch.context() as skewed, desk.open() as memory:
        skewed.setattr(time, "time", lambda: 1e9)
        memory.close(todo.id)
        memory.remember("from the past")
    level(desk, laptop)
    assert laptop.texts() == ["from the past"]


@pytest.mark.sqlite_only
def test_a_tombstone_spreads_and_leaves_no_byte(server, pair):
    laptop, desk = pair
    secret = laptop.remember("codename quince4471")
    level(laptop, desk)
    assert files_holding(desk.home, "quince4471")
    with laptop.open(as_person=True) as memory:
        memory.forget(secret.id)
    level(laptop, desk)
    assert files_holding(desk.home, "quince4471") == []
    with server.service.connection() as db:
        assert db.value("SELECT text FROM records WHERE id = ?", (secret.id,)) == ""


def test_only_what_the_user_chose_leaves(server, machine, tmp_path):
    def on_server():
        with server.service.connection() as db:
            return " ".join(db.column("SELECT text || meta FROM records"))

    laptop = machine("laptop")
    chat = tmp_path / "chat.jsonl"
    rows = ["what does the till print", "the till prints damson", "thanks", "any time"]
    rows = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(rows)]
    chat.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    with laptop.open(as_person=True) as memory:
        memory.ingest([chat])
        memory.remember("private medlar")
        memory.remember("shared sloe", shared=True)
    with laptop.open(project=make_repo(tmp_path / "diary")) as memory:
        memory.remember("never rowan")
    set_config(str(laptop.home), "sync.skip_projects", ["diary"])
    laptop.connect(server.url, server.token(), send="shared")
    assert ("sloe" in on_server(), "medlar" in on_server()) == (True, False)
    set_config(str(laptop.home), "sync.send", "memories")
    level(laptop)
    with server.service.connection() as db:
        assert db.value("SELECT COUNT(*) FROM records WHERE type = 'turn'") == 0
    assert "medlar" in on_server()
    set_config(str(laptop.home), "sync.send", "everything")
    level(laptop)
    assert "damson" in on_server()
    assert "rowan" not in on_server()
    assert "diary" not in on_server()


def test_work_done_while_the_server_is_down_merges_later(tmp_path, machine, cli):
    with serving(tmp_path / "hub") as server:
        laptop, desk = (machine(n).connect(server.url, server.token()) for n in ("laptop", "desk"))
    laptop.remember("written offline")
    with pytest.raises(Unavailable):
        laptop.sync()
    assert "No answer" in cli.run("status", **laptop.options).stdout
    with serving(tmp_path / "hub", port=int(server.url.rpartition(":")[2])):
        level(laptop, desk)
    assert desk.texts() == ["written offline"]
    assert "No answer" not in cli.run("status", **laptop.options).stdout


@pytest.mark.sqlite_only
def test_the_worker_syncs_without_being_asked(pair, cli):
    laptop, desk = pair
    set_config(str(laptop.home), "worker.enabled", True)
    set_config(str(laptop.home), "worker.idle_seconds", 2)
    cli("remember", "in the background", **laptop.options)
    eventually(lambda: desk.sync() and desk.texts() == ["in the background"])


def test_a_store_cannot_be_connected_as_a_second_person(server, pair):
    with pytest.raises(quoth.Forbidden, match="another person"):
        pair[0].connect(server.url, server.token("other"))


def test_an_agent_cannot_connect_and_plain_http_needs_consent(server, cli):
    token = server.token()
    assert "agent cannot" in cli.fails("connect", server.url, stdin=token, env={"CLAUDECODE": "1"})
    assert "--plain-http" in cli.fails("connect", "http://quoth.invalid", stdin=token)
    assert "token" in cli.fails("connect", server.url, stdin="quoth_wrong")
    assert "not connected" in cli.fails("sync")
