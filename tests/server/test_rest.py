import re
import socket
from contextlib import ExitStack

import pytest
from serving import serving, serving_process

from quoth.ledger.store import reads

OPEN = {"/health"}


def routes(server):
    """(method, path) of every documented route that holds data."""
    paths = server.client().get("/openapi.json").json()["paths"]
    return [(method, path) for path in paths.keys() - OPEN for method in paths[path]]


def last_seq(server):
    with server.service.connection() as db:
        return reads.last_seq(db)


def remember(client, text, **options):
    return client.post("/api/memories", json={"text": text, **options}).raise_for_status().json()


def listed(client, **params):
    return [m["text"] for m in client.get("/api/memories", params=params).json()["items"]]


def test_no_data_route_is_open_by_default(server):
    revoked = server.client(server.token())
    id = remember(revoked, "quince-4471")["id"]
    revoked.delete(f"/api/tokens/{revoked.get('/api/me').json()['id']}").raise_for_status()
    before, every = last_seq(server), [*routes(server), ("post", "/mcp")]
    assert len(every) > 10
    for client in (server.client(), revoked, server.client("quoth_" + "0" * 64)):
        for method, path in every:
            answer = client.request(method, re.sub(r"{\w+}", id, path), json={"text": "New"})
            assert (answer.status_code, answer.json()["error"]) == (401, "Unauthorized"), path
        assert "quince" not in client.get("/", follow_redirects=True).text
    assert last_seq(server) == before


def test_a_read_token_writes_nothing_by_rest_or_mcp(server):
    writer = server.client(server.token(new_agent="scout"))
    id, agent = remember(writer, "We invoice in EUR")["id"], writer.get("/api/me").json()["agent"]
    server.client(server.token()).post("/api/letters", json={"to": "scout", "text": "Hello"})
    secrets = [server.token(scope="read", **who) for who in ({}, {"agent": agent})]
    remember(server.client(server.token()), "Every agent may know of the invoice")
    before = last_seq(server)
    with server.tools(secrets[0]) as tools:
        assert tools.texts("search", query="invoice") == ["Every agent may know of the invoice"]
    for secret in secrets:
        client = server.client(secret)
        for method, path in routes(server):
            answer = client.request(method, re.sub(r"{\w+}", id, path), json={"text": "New"})
            if method != "get" and path not in ("/api/search", "/api/sync"):
                assert "may only read" in answer.text, path
        assert client.post("/api/search", json={"query": "invoice"}).json()["items"]
        with server.tools(secret) as tools:
            for tool in tools.listed():
                arguments = dict.fromkeys(tool.input_schema.get("required", ()), id)
                result = tools.raw(tool.name, **arguments)
                refused = "may only read" in result.content[0].text
                assert refused != tool.annotations.read_only_hint, tool.name
    assert last_seq(server) == before


def test_identity_comes_from_the_token_alone(server):
    ada, bob = (server.client(server.token(name)) for name in ("ada", "bob"))
    scout, clerk = (server.client(server.token(new_agent=name)) for name in ("scout", "clerk"))
    secret = remember(scout, "quince-4471")
    assert (secret["trust"], remember(ada, "By a person")["trust"]) == ("inferred", "approved")
    for field in ("author", "trust", "audience"):
        assert scout.post("/api/memories", json={"text": "x", field: "approved"}).status_code == 422
    assert clerk.get("/api/memories?agent=scout").status_code == 403
    assert bob.get("/api/memories?agent=scout").status_code == 404
    server.token("bob", new_agent="SCOUT")
    assert "quince-4471" in listed(ada, agent="SCOUT")
    assert "quince-4471" not in listed(ada, agent="clerk") + listed(clerk) + listed(bob)
    assert bob.get(f"/api/memories/{secret['id']}").status_code == 404


def test_a_model_is_an_agent_even_with_a_persons_token(server):
    secret, scout = server.token(), server.client(server.token(new_agent="scout"))
    with server.tools(secret) as tools:
        assert tools("whoami")["agent"] == "remote"
        tools("remember", text="By a model")
    remember(server.client(server.token(sandbox=True)), "By a script")
    found = server.client(secret).get("/api/memories").json()["items"]
    assert [memory["trust"] for memory in found] == ["inferred", "inferred"]
    assert listed(scout) == []
    with server.tools(secret, "?agent=scout", mode="legacy") as tools:
        assert tools("whoami")["agent"] == "scout"


def test_a_remote_briefing_teaches_the_tools_and_no_command(server):
    with server.tools(server.token()) as tools:
        text = tools("briefing")["text"]
    assert ("call `search`" in text, "quoth search" in text) == (True, False)


def test_a_memory_goes_through_its_life(server):
    client = server.client(server.token())
    id = remember(client, "Renew the certificate", kind="todo", tags=["ops"])["id"]
    for action, field, value in [
        ("close", "status", "closed"),
        ("reopen", "status", "live"),
        ("pin", "pinned", True),
        ("unpin", "pinned", False),
    ]:
        assert client.post(f"/api/memories/{id}/{action}").json()[field] == value
    new = client.post(f"/api/memories/{id[:8]}/supersede", json={"text": "Renew both"}).json()
    assert client.get(f"/api/memories/{id}").json()["superseded_by"] == [new["id"]]
    assert listed(client, kind=["todo", "question"]) == ["Renew both"]
    refused = client.post(f"/api/memories/{id}/close")
    assert (refused.status_code, refused.json()["error"]) == (400, "Invalid")


def test_pages_hold_each_memory_once_while_others_write(server):
    client, texts = server.client(server.token()), [f"Note {n}" for n in range(6)]
    client.post("/api/batch/memories", json={"texts": texts}).raise_for_status()
    seen, after = [], {}
    for number in range(3):
        page = client.get("/api/memories", params={"limit": 2, **after}).json()
        seen, after = seen + [m["text"] for m in page["items"]], {"after": page["next"]}
        remember(client, f"Later {number}")
        if what := page["next"] and {"id": page["next"]}:
            seal = client.post("/api/forget", json=what).json()["seal"]
            assert client.post("/api/forget", json={**what, "seal": seal}).json()["erased"]
    assert (seen, page["next"]) == (texts[::-1], None)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff\xfe", b"[" * 100_000, b'{"text": "x", "\\ud800": NaN}', b'{"text": ""}'],
)
def test_a_bad_body_gets_a_clear_refusal(server, body):
    headers = {"Content-Type": "application/json"}
    answer = server.client(server.token()).post("/api/memories", content=body, headers=headers)
    assert answer.status_code in (400, 422)
    assert answer.json()["error"] == "Invalid"


def test_a_body_that_is_not_marked_as_json_is_told_so(server):
    answer = server.client(server.token()).post("/api/memories", data={"text": "A note"})
    assert "Content-Type: application/json" in answer.json()["message"]


def test_limits_on_size_and_rate(home, cli):
    cli("config", "set", "server.max_body_mb", "1")
    cli("config", "set", "server.rate", "1")
    with serving(home) as server:
        client, other = server.client(server.token()), server.client(server.token())
        host, port = server.url.removeprefix("http://").split(":")
        with socket.create_connection((host, port), timeout=10) as line:  # no body is sent
            line.sendall(b"POST /mcp HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n\r\n")
            assert b" 413 " in line.recv(1000)
        streamed = client.post("/api/memories", content=iter([b" " * 2**20, b"{}"]))
        assert (streamed.status_code, "1 MB" in streamed.text) == (413, True)
        assert client.post("/mcp/", content=iter([b" " * 2**20, b"{}"])).status_code == 413
        answers = [client.get("/api/me") for _ in range(30)]
        assert {answer.status_code for answer in answers[:8]} == {200}
        assert "retry-after" in next(a.headers for a in answers if a.status_code == 429)
        assert other.get("/api/me").status_code == 200
        assert 429 in {other.post("/register", json={}).status_code for _ in range(180)}


@pytest.mark.parametrize("path", ["/mcp", "/api/memories"])
def test_stalled_uploads_keep_no_one_waiting(server, path):
    token, address = server.token(), server.url.removeprefix("http://").split(":")
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    head += "Content-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: 99\r\n\r\n"
    with ExitStack() as lines:
        for _ in range(20):
            line = lines.enter_context(socket.create_connection(address, timeout=10))
            line.sendall(head.encode())
            assert b" 100 " in line.recv(1000)
        assert server.client(token).get("/api/me").status_code == 200


def test_logs_and_metrics_hold_no_memory_text(home, tmp_path):
    with (tmp_path / "log").open("w") as log, serving_process(home, log=log) as server:
        client = server.client(secret := server.token())
        remember(client, "quince-4471")
        client.post("/api/search", json={"query": "quince"})
        client.get("/api/memories/quince?agent=quince")
        client.get("/quince")
        client.post("/api/memories", json={"quince": "quince"})
        client.post(
            "/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "quince", "params": "quince"}
        )
        with server.tools(secret) as tools:
            tools("remember", text="quince again")
            tools.fails("remember", text=["quince"])
        metrics = client.get("/metrics").text
    log = (tmp_path / "log").read_text(encoding="utf-8")
    assert "POST /api/memories 200" in log and "POST /mcp 200" in log
    assert 'quoth_requests_total{method="POST",route="/api/search",status="200"} 1' in metrics
    assert "quince" not in log + metrics
    assert secret not in log


def test_serve_names_what_is_wrong_with_its_address(server, cli):
    assert "another --port" in cli.fails("serve", "--port", server.url.rpartition(":")[2])
    assert "no path" in cli.fails("serve", "--port", "0", "--url", "https://a.example/quoth")
