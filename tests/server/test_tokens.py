import pytest
from basics import eventually, files_holding
from serving import serving_process


def test_a_token_works_until_it_is_revoked(cli, home):
    made = cli.json("token", "create", "--person", "Ada", "--name", "laptop")
    with serving_process(home) as server:
        assert server.url.startswith("http://127.0.0.1:")
        client = server.client(made["token"])
        assert client.get("/api/me").json()["account"] == "ada"
        assert [token["name"] for token in cli.json("token", "list")] == ["laptop"]
        cli("token", "revoke", made["id"][:8])
        refused = client.get("/api/me")
    assert refused.status_code == 401
    assert "revoked" in refused.json()["message"]
    assert files_holding(home, made["token"].removeprefix("quoth_")) == []


def test_a_token_expires(server):
    client = server.client(server.token(days=0.2 / 86_400))
    assert eventually(lambda: "expired" in client.get("/api/me").text)


@pytest.mark.parametrize("words", [(), ("--person", "me"), ("--person", "ada")])
def test_an_agent_cannot_make_a_token(cli, words):
    error = cli.fails(
        "token", "create", *words, env={"CLAUDE_CODE_CHILD_SESSION": "1"}, person=True
    )
    assert "own terminal" in error


def test_a_person_manages_only_their_own_tokens(server):
    ada, bob = (server.client(server.token(name)) for name in ("ada", "bob"))
    [own] = ada.get("/api/tokens").json()
    assert bob.delete(f"/api/tokens/{own['id']}").status_code == 404
    for options in ({"sandbox": True}, {"new_agent": "scout"}):
        assert server.client(server.token(**options)).get("/api/tokens").status_code == 403
    assert ada.delete(f"/api/tokens/{own['id']}").json()["state"] == "revoked"
    assert ada.get("/api/me").status_code == 401
