from guilds import chat_file
from signing_in import App

from quoth.system.settings import set_config


def test_a_colleague_gets_the_memory_and_its_quote_but_not_its_source(team, server, tmp_path):
    """The server holds the turns here, so only its gate stands between them and the colleague."""
    admin, _ = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    set_config(str(admin.home), "sync.send", "everything")
    said = "Please rework the refund flow for damson orders. Always use port 7410 for previews."
    with admin.open(as_person=True) as person:
        person.ingest([chat_file(tmp_path, "chat", said)])
        [rule] = person.list("rule")
        person.share(rule.id, scope="team")
    admin.sync()
    turn = rule.evidence[0]["turn"]
    author, colleague = (server.client(server.token(name)) for name in ("admin", "member"))
    assert "damson" in author.get(f"/api/memories/{turn}").text

    shown = colleague.get(f"/api/memories/{rule.id}")
    assert shown.json()["evidence"][0]["quote"] == "Always use port 7410 for previews."
    assert colleague.get(f"/api/memories/{turn}").status_code == 404
    asked = {"query": "refund previews", "deep": True, "session": rule.session}
    found = colleague.post("/api/search", json=asked)
    assert [hit["id"] for hit in found.json()["items"]] == [rule.id]
    assert "damson" not in shown.text + found.text + colleague.get("/api/memories").text
    with server.tools(server.token("member")) as tools:
        for name, arguments in [
            ("get", {"id": rule.id}),
            ("get", {"id": turn}),
            ("search", {"query": "refund", "deep": True}),
            ("recent_turns", {}),
        ]:
            assert "damson" not in tools.raw(name, **arguments).content[0].text


def test_an_app_reads_a_synced_project_and_what_the_team_shares_there(team, server):
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    admin.remember("Invoices of the admin")
    admin.remember("Invoices of the team", as_person=True, scope="team")
    member.remember("Invoices of the member")
    for one in (*team, *team):
        one.sync()
    app, secret = App(server), server.token("member")
    with server.tools(app.connect(secret, projects=["shop"])["access_token"]) as tools:
        found = sorted(tools.texts("search", query="invoices"))
        assert found == ["Invoices of the member", "Invoices of the team"]
        tools("remember", text="Said on the phone")
    assert member.sync().refused == {}
    with member.open(as_person=True) as person:
        assert "Claude" in [agent["name"] for agent in person.guild.agents()]
    with server.tools(app.connect(secret)["access_token"]) as tools:
        assert tools.texts("search", query="invoices") == []
