"""Review, blocks and letters over REST."""

import pytest
from basics import files_holding


@pytest.fixture
def ada(server):
    return server.client(server.token())


@pytest.fixture
def scout(server):
    return server.client(server.token(new_agent="scout"))


@pytest.fixture
def clerk(server):
    return server.client(server.token(new_agent="clerk"))


def texts(client, path, **params):
    return [item["text"] for item in client.get(path, params=params).json()["items"]]


def test_only_the_person_approves_shares_and_forgets(server, ada, scout, clerk, tmp_path):
    proposed = {"texts": ["Use UTC", "Use tabs", "quince-4471"], "scope": "guild"}
    first, second, third = (
        m["id"] for m in scout.post("/api/batch/memories", json=proposed).json()
    )
    sandbox = server.client(server.token(sandbox=True))
    for client in (scout, sandbox):
        for path, body in [
            (f"memories/{first}/approve", {"shown": "Use UTC"}),
            (f"memories/{first}/reject", {}),
            (f"memories/{first}/share", {}),
            (f"memories/{first}/unshare", {}),
            ("forget", {"id": first}),
        ]:
            assert client.post(f"/api/{path}?agent=scout", json=body).status_code == 403
    page = ada.get("/api/pending?limit=2").json()
    assert [item["proposed_by"] for item in page["items"]] == ["scout", "scout"]
    assert texts(ada, "/api/pending", after=page["next"]) == ["Use UTC"]
    assert ada.post(f"/api/memories/{first}/approve", json={"shown": "Other"}).status_code == 400
    ada.post(f"/api/memories/{first}/approve", json={"shown": "Use UTC"}).raise_for_status()
    assert ada.post(f"/api/memories/{second}/reject").json()["status"] == "rejected"
    assert texts(clerk, "/api/memories") == ["Use UTC"]
    ada.post(f"/api/memories/{first}/unshare").raise_for_status()
    assert texts(clerk, "/api/memories") == []
    ada.post(f"/api/memories/{first}/share", json={}).raise_for_status()
    assert texts(clerk, "/api/memories") == ["Use UTC"]

    preview = ada.post("/api/forget", json={"text": "quince"}).json()
    assert ada.get(f"/api/memories/{third}").status_code == 200
    ada.post("/api/forget", json={"text": "quince", "seal": preview["seal"]}).raise_for_status()
    assert ada.get(f"/api/memories/{third}").status_code == 404
    assert files_holding(tmp_path, "quince") == []


def test_blocks(ada, scout):
    ada.put("/api/blocks/user", json={"text": "Lives in Oslo"}).raise_for_status()
    ada.post("/api/blocks/user/append", json={"text": "Writes Go"}).raise_for_status()
    assert scout.put("/api/blocks/user", json={"text": "Other"}).json()["status"] == "pending"
    assert scout.get("/api/blocks/user").json()["text"] == "Lives in Oslo\nWrites Go"
    assert "5,000 characters" in ada.put("/api/blocks/user", json={"text": "x " * 5000}).text
    ada.delete("/api/blocks/user").raise_for_status()
    assert {block["text"] for block in ada.get("/api/blocks").json()} == {""}
    after = ada.get("/api/blocks/user/history?limit=1").json()["next"]
    assert texts(ada, "/api/blocks/user/history", after=after) == ["Lives in Oslo"]


def test_letters_and_posts(server, scout, clerk):
    letter = scout.post("/api/letters", json={"to": "clerk", "text": "The port moved"}).json()
    post = scout.post("/api/posts", json={"text": "CI is down", "severity": "warning"}).json()
    assert texts(clerk, "/api/letters") == ["CI is down", "The port moved"]
    assert clerk.post(f"/api/letters/{letter['id']}/read").json()["sender"] == "scout"
    clerk.post(f"/api/letters/{post['id']}/archive").raise_for_status()
    assert texts(clerk, "/api/letters") == texts(clerk, "/api/posts") == []
    assert texts(clerk, "/api/letters", all=True) == ["The port moved"]
    assert texts(clerk, "/api/posts", archived=True) == ["CI is down"]
    bob = server.client(server.token("bob"))
    assert bob.post("/api/letters", json={"to": "clerk", "text": "Hello"}).status_code == 404
    assert texts(bob, "/api/posts") == texts(bob, "/api/letters") == []
