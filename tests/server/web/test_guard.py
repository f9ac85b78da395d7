"""Who gets in, and which requests are refused."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest
from basics import make_repo
from browsing import Visitor

import quoth
from quoth.access.roster.accounts import look_up, revoke_token
from quoth.server.web import entrance as web_entrance
from quoth.server.web.app import PARTS

ROUTES = [
    (method, re.sub(r"\{\w+\}", "0", route.path))
    for part in PARTS
    for route in part.router.routes
    for method in route.methods
    if not route.path.startswith(("/static", "/enter"))
]


def test_every_route_needs_a_session_and_every_change_its_token(entrance, visitor):
    with Visitor(entrance.service.url) as stranger:
        assert {stranger.request(*route).status_code for route in ROUTES} == {401}
    changes = [path for method, path in ROUTES if method == "POST"]
    for form in ({}, {"proof": "wrong é"}):
        assert {visitor.post(path, data=form).status_code for path in changes} == {403}


def test_a_link_works_once_and_not_for_long(entrance, monkeypatch):
    link = entrance.new_link()
    with Visitor(entrance.service.url) as first, Visitor(entrance.service.url) as second:
        assert [first.get(link).status_code, second.get(link).status_code] == [200, 401]
        monkeypatch.setattr(web_entrance, "LINK_SECONDS", -1)
        assert second.get(entrance.new_link()).status_code == 401


def test_another_host_or_origin_is_refused(visitor, memory):
    id = memory.remember("quince-4471").id
    assert visitor.get("/search", headers={"Host": "rebound.example"}).status_code == 403
    for origin in ("http://127.0.0.1:1", "https://example.com", "null"):
        proof = {"proof": web_entrance.proof_of(next(iter(visitor.cookies.values())))}
        answer = visitor.post(f"/memory/{id}/close", data=proof, headers={"Origin": origin})
        assert answer.status_code == 403
    assert len(memory.list()) == 1
    assert visitor.post(f"/memory/{id}/close", data=proof).status_code == 200
    assert memory.list() == []


def test_every_answer_has_the_policy_and_is_not_cached(visitor):
    for path in ("/", "/memory/none", "/search?days=x", "/enter"):
        headers = visitor.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert headers["cache-control"] == "no-store"


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CODE_CHILD_SESSION": "1"}])
def test_only_a_person_gets_a_link(cli, env):
    assert "Only a person" in cli.fails("ui", env=env, person=bool(env))


def test_a_mistyped_project_opens_no_other(cli, tmp_path):
    assert "There is no folder" in cli.fails("ui", "--project", str(tmp_path / "shpo"), person=True)


def test_the_command_serves_the_page_without_the_server_extra(memory, tmp_path):
    """It opens on this folder's project, though another was worked in later."""
    memory.remember("We invoice in EUR")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        ferry.remember("Mind the spring tide")
    keyboard, terminal = pytest.importorskip("pty").openpty()
    absent = "authlib pgvector prometheus_client psycopg".split()  # noqa: SIM905
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import quoth.__main__"
    command = [sys.executable, "-c", script, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as process:
        try:
            first = json.loads(process.stdout.readline())["url"]
            os.write(keyboard, b"\n")
            second = json.loads(process.stdout.readline())["url"]
            assert first != second and second.startswith("http://127.0.0.1:")
            with Visitor(second.partition("/enter")[0]) as visitor:
                assert visitor.read(second) and "We invoice in EUR" in visitor.read("/briefing")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    os.close(keyboard)
    os.close(terminal)


def sign_in(server, token):
    visitor = Visitor(server.url)
    server.clients.append(visitor)
    return visitor, visitor.post("/enter", data={"token": token}).status_code


def test_a_server_shows_each_person_their_own(server):
    tokens = {name: server.token(name) for name in ("ada", "bo")}
    stored = server.client(tokens["ada"]).post("/api/memories", json={"text": "quince-4471"})
    id = stored.json()["id"]
    (ada, _), (bo, _) = (sign_in(server, token) for token in tokens.values())
    assert "quince-4471" in ada.read(f"/memory/{id}")
    for path in ("/", "/search", "/search?q=quince", "/review", "/sessions", "/guild", "/status"):
        assert "4471" not in bo.read(path)
    assert bo.get(f"/memory/{id}").status_code == 404
    assert bo.submit(f"/memory/{id}/close").status_code == 404
    assert server.service.home not in bo.read("/status")


def test_a_server_admits_people_only_and_keeps_to_the_token(server):
    for other in ("nonsense", server.token(new_agent="bot"), server.token(sandbox=True)):
        assert sign_in(server, other)[1] == 401
    token = server.token(scope="read")
    with Visitor(server.url) as stranger:
        assert stranger.get("/enter", params={"key": token}).status_code == 401
    reader, status = sign_in(server, token)
    assert (status, reader.submit("/guild/letters", text="Hello").status_code) == (200, 403)
    assert reader.submit("/leave").status_code == 401
    reader, _ = sign_in(server, token)
    assert reader.get("/").status_code == 200
    with server.service.connection() as db:
        revoke_token(db, look_up(db, token).family)
    assert reader.get("/").status_code == 401
