import pytest
from basics import files_holding, make_repo
from guilds import another, texts
from hooks import context, hook
from transcripts import Claude

import quoth

HOST = {"CLAUDECODE": "1"}


def test_init_names_the_owner_once_and_clutters_nothing(cli):
    first = cli.json("init", "Ada", person=True)
    assert (first["owner"], first["founder"]) == ("Ada", "steward")
    assert first["founded"] in first["charter"]
    assert (cli.json("list"), cli.json("search", "guild charter founded")) == ([], [])
    log = cli.json("log", person=True)
    assert cli.json("init", "Ada", person=True) == cli.json("guild", "show", env=HOST) == first
    assert cli.json("log", person=True) == log
    assert "founding agent" in cli("whoami", "--agent", "steward")
    assert cli.json("init", "--founder", "Odo", person=True)["founder"] == "Odo"


def test_the_log_says_where_a_project_is_without_its_inodes(cli, project):
    cli("remember", "We invoice in EUR")
    details = {event["detail"] for event in cli.json("log", person=True)}
    assert {f"path {project}", "a mark to find it after a move"} <= details
    assert not [detail for detail in details if str(project.stat().st_ino) in detail]


def test_the_charter_and_the_founder_are_optional(cli):
    new = cli.json("guild", "show")
    assert "Founded on" in new["charter"]
    assert "founding agent" in cli("whoami", "--agent", new["founder"])
    cli("init", "--no-charter", "--no-founder")
    again = cli.json("init")
    assert (again["charter"], again["founder"]) == (None, None)
    assert cli.json("init", "--founder", "Odo", person=True)["founder"] == "Odo"


def test_two_stores_that_meet_have_one_founder(cli, tmp_path):
    cli("init", "--founder", "Odo")
    cli("export", "--output", file := tmp_path / "all.jsonl", person=True)
    elsewhere = {"person": True, "env": {"QUOTH_HOME": str(tmp_path / "laptop")}}
    cli("config", "set", "worker.enabled", "false", **elsewhere)
    cli("import", "quoth", file, "--yes", **elsewhere)
    assert len([a for a in cli.json("agent", "list", **elsewhere) if not a["project"]]) == 1


def test_headquarters_manages_the_roster_and_reads_no_estate(cli, project, memory, tmp_path):
    secret = memory.remember("quince-4471")
    cli("guild", "home", tmp_path / "hq", person=True)
    cli("guild", "home", tmp_path / "hq", person=True)
    assert "quoth agent add" in (tmp_path / "hq" / "CLAUDE.md").read_text(encoding="utf-8")
    there = {"cwd": tmp_path / "hq", "env": HOST}
    assert cli.json("whoami", **there)["agent"] == "steward"
    cli("agent", "add", "desk", **there)
    cli("agent", "rename", "desk", "phone", **there)
    cli("agent", "retire", "phone", **there)
    cli("project", "on", make_repo(tmp_path / "ferry"), **there)
    listed = [(a["name"], a["retired"]) for a in cli.json("agent", "list", **there)]
    assert listed == [("ferry", False), ("phone", True), ("shop", False), ("steward", False)]
    for words in (["show", secret.id], ["grant", "steward", "--key", "shop"], ["project", "off"]):
        assert "quince" not in cli.fails(*words, **there)
    assert "cannot add an agent" in cli.fails("agent", "add", "spy", env=HOST)


def test_headquarters_is_never_made_of_a_project(cli, project):
    assert "in use" in cli.fails("guild", "home", project, person=True)
    assert "inside the repository" in cli.fails("guild", "home", project / "hq", person=True)
    assert [path.name for path in project.iterdir()] == [".git"]


def test_a_name_is_taken_in_any_case(person):
    with pytest.raises(quoth.Invalid, match="already"):
        person.guild.add_agent("SHOP")
    assert person.guild.rename_agent("shop", "Shop")["name"] == "Shop"


def test_reading_another_estate_takes_its_key_and_its_clearance(project, memory, person):
    note = memory.remember("quince-4471")
    with another(project) as ferry:
        person.guild.grant("ferry", keys=["shop"])
        assert ferry.list() == []
        person.guild.grant("ferry", clearances=["shop"])
        assert texts(ferry.list()) == ["quince-4471"]
        assert {r["name"]: r["why"] for r in person.guild.access(note.id)["readers"]} == {
            "me": "owns the agent shop",
            "shop": "it is its own memory",
            "ferry": "holds the key of the agent shop, and is cleared for shop",
        }
        assert ferry.close(note.id).status == "pending"
        person.guild.revoke("ferry", keys=["shop"])
        assert ferry.list() == []
    latest = person.guild.log(1)[0]
    assert [latest[name] for name in ("who", "kind", "what", "detail")] == [
        *("me", "revoked", "agent ferry", "key shop")
    ]


def test_a_retired_agent_reads_and_writes_nothing(cli, memory, person):
    memory.remember("Old knowledge")
    person.guild.retire_agent("shop")
    assert memory.list() == []
    with pytest.raises(quoth.Forbidden, match="retired"):
        memory.remember("More")
    assert "retired" in cli.fails("list", "--agent", "shop")
    assert (cli.json("whoami")["agent"], cli.json("list")) == ("shop-2", [])
    assert "Old knowledge" in cli("list", "--agent", "shop", person=True)


def test_an_estate_passes_down_a_line_of_successors_and_no_record_moves(
    project, memory, person, sql
):
    notes = memory.remember_many([f"note {number}" for number in range(30)])
    for name in ("second", "third"):
        person.guild.add_agent(name)
    before = sql("SELECT * FROM records WHERE type = 'memory'")
    person.guild.transfer("shop", "second")
    person.guild.transfer("second", "third")
    assert sql("SELECT * FROM records WHERE type = 'memory'") == before
    with quoth.open() as heir:
        assert (heir.guild.whoami()["agent"], len(heir.list())) == ("third", 30)
        assert heir.close(notes[0].id).status == "closed"
        assert heir.supersede(notes[1].id, "newer").status == "live"


def test_linked_projects_have_one_agent_and_the_memory_of_both(project, memory, person):
    memory.remember("From shop")
    with another(project) as ferry:
        theirs = ferry.remember("From ferry")
        person.guild.link_projects("ferry")
        assert texts(memory.list()) == texts(ferry.list()) == ["From ferry", "From shop"]
        assert memory.remember("From ferry").id == theirs.id
        assert memory.supersede(theirs.id, "Newer").status == "live"
    assert (len(person.guild.agents()), len(person.guild.projects())) == (2, 1)  # and the founder


def test_a_revocation_holds_under_an_alias_made_later_and_a_grant_lifts_it(project, memory, person):
    person.remember("For everyone", shared=True)
    with another(project) as ferry, another(project, "kiosk") as kiosk:
        person.guild.revoke("ferry", keys=["guild"])
        person.guild.link_projects("ferry", "kiosk")
        assert (ferry.list(), kiosk.list()) == ([], [])
        person.guild.grant("kiosk", keys=["guild"])
        assert (len(ferry.list()), len(kiosk.list())) == (1, 1)
        person.guild.revoke("kiosk", keys=["guild"])
        assert (ferry.list(), kiosk.list()) == ([], [])


def test_a_project_that_is_off_stores_nothing(cli):
    assert "cannot switch" in cli.fails("project", "off", env=HOST)
    cli("project", "off")
    assert "not remembered" in cli.fails("remember", "Anything")
    assert "cannot switch" in cli.fails("project", "on", env=HOST)
    cli("project", "on")
    cli("remember", "Anything")


def test_with_registered_only_a_project_must_be_switched_on(cli):
    cli("config", "set", "registered_only", "true")
    assert "project on" in cli.fails("remember", "Anything")
    cli("project", "on")
    cli("remember", "Anything")


def test_nothing_in_a_repository_configures_quoth_or_chooses_the_agent(cli, project):
    with another(project) as ferry:
        ferry.remember("quince-4471")
    for name in ("config.toml", "quoth.toml", ".quoth.toml", ".quoth/config.toml", ".env"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text('review = "all"\nQUOTH_AGENT = "ferry"\n', encoding="utf-8")
    assert cli.json("remember", "Mine", env=HOST)["status"] == "live"
    # A host's project settings can set the environment.
    assert "this project's agent only" in cli.fails("list", env=HOST | {"QUOTH_AGENT": "ferry"})


def test_projects_are_discovered_from_the_hosts_records(cli, project, tmp_path):
    (project / "src").mkdir()
    for folder in (project, project / "src", make_repo(tmp_path / "ferry"), tmp_path / "gone"):
        Claude(folder).user("Hello")
    anywhere = {"person": True, "cwd": tmp_path}
    found = cli.json("projects", "discover", **anywhere)
    assert sorted((p["name"], p["state"], p["sessions"]) for p in found) == [
        *(("ferry", "new", 1), ("shop", "new", 2))
    ]
    assert cli.json("project", "list", **anywhere) == []
    cli("projects", "discover", "--register", **anywhere)
    agents = cli.json("agent", "list", **anywhere)
    assert [agent["name"] for agent in agents] == ["ferry", "shop", "steward"]
    assert "cannot discover" in cli.fails("projects", "discover", env=HOST)


def test_a_successor_takes_over_the_project_even_when_named_from_inside_it(cli, memory):
    memory.remember("Old knowledge")
    for words in ("add heir", "retire shop", "list", "transfer shop heir --yes"):
        cli("agent", *words.split(), person=True)
    assert cli.json("whoami", env=HOST)["agent"] == "heir"
    assert "Old knowledge" in context(hook("SessionStart", source="startup"))


def test_a_project_that_is_off_is_neither_captured_nor_briefed(cli, project, home, memory):
    memory.remember("Old knowledge")
    cli("project", "off")
    said = Claude(project).user("Always use the zanzibar mirror.").agent("Yes")
    for event in ("SessionStart", "Stop", "SessionEnd"):
        assert hook(event, session_id=said.id, transcript_path=said.path) == {}
    cli.run("ingest", said.path)
    assert files_holding(home, "zanzibar") == []
