"""What comes from elsewhere after a machine has connected: an import, or an agent's namesake."""

import pytest
from fleet import level
from guilds import texts
from hub import Hub


def export(cli, one, path, person=True):
    cli("export", "--output", path, person=person, **one.options)
    return path


@pytest.mark.parametrize("by_person", [True, False])
def test_an_import_after_connecting_reaches_the_other_machine(
    pair, machine, cli, tmp_path, by_person
):
    laptop, desk = pair
    laptop.remember("from the laptop")
    level(laptop, desk)
    (old := machine("old")).remember("from the old machine")
    path = export(cli, old, tmp_path / "old.jsonl", by_person)
    cli("import", "quoth", path, "--yes", person=by_person, **laptop.options)
    level(laptop, desk)
    assert laptop.texts() == desk.texts() == ["from the laptop", "from the old machine"]


def test_a_colleagues_export_is_refused(team, cli, tmp_path):
    admin, member = team
    member.remember("the member's own")
    member.sync()
    path = export(cli, member, tmp_path / "theirs.jsonl")
    said = cli.fails("import", "quoth", path, "--yes", person=True, **admin.options)
    assert "colleague's export" in said
    level(admin, member)
    assert admin.texts() == []


def test_an_agent_made_for_a_token_and_a_projects_get_a_name_each(server, machine, cli, tmp_path):
    made = ("token", "create", "--person", "ada", "--agent", "shop")
    http = server.client(cli(*made, env={"QUOTH_HOME": str(tmp_path / "server-home")}).strip())
    laptop = machine("laptop")
    laptop.remember("private to the project")
    laptop.connect(server.url, server.token("ada"))
    with laptop.open(as_person=True) as person:
        names = sorted(agent["name"] for agent in person.guild.agents())
        assert [name for name in names if "shop" in name] == ["shop", "shop-2"]
    with laptop.open() as agent:
        agent.send("shop-2", "for the token's agent")
    level(laptop)
    assert "for the token's agent" in http.get("/api/letters").text
    assert "private to the project" not in http.get("/api/memories").text
    http.post("/api/letters", json={"to": "shop", "text": "for the project"}).raise_for_status()
    level(laptop)
    with laptop.open() as agent:
        assert texts(agent.inbox()) == ["for the project"]


def test_two_repositories_of_one_name_get_an_agent_name_each(server, machine):
    two = [machine(n, origin=f"https://example.com/{n}/shop.git") for n in ("acme", "globex")]
    for one in two:
        one.remember(f"for {one.project.parent.name}")
        one.connect(server.url, server.token())
    level(*two)
    with two[0].open(as_person=True) as person:
        assert {"shop", "shop-2"} <= {agent["name"] for agent in person.guild.agents()}
    assert [one.texts() for one in two] == [["for acme"], ["for globex"]]


def test_a_revocation_holds_on_a_server_that_was_restored_from_before_the_grant(team, tmp_path):
    admin, member = team
    (hub := Hub(tmp_path / "server-home", None)).back_up()
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    admin.remember("for the team", as_person=True, scope="team")
    hub.restore(hub.backups[0])
    admin.ask("teams/clearances", member="member", project="shop", held=False)
    level(admin, member)
    assert member.texts() == []
