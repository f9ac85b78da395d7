"""One function gives a record its trust mark, so every door shows the same one."""

import json
import re

import pytest
from browsing import local_page, signed_in
from fleet import level
from guilds import in_process
from hermes_bridge import Conversation, profile_on
from hooks import context, hook
from mcp_support import connected
from serving import serving

import quoth
from quoth.doors.mcp.stdio import local_server


@pytest.fixture
def marked(team, monkeypatch):
    """The ids of a file fact that no longer holds and of a colleague's memory, by their marks."""
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    theirs = admin.remember("The quince port is slow", as_person=True, scope="team")
    level(admin, member)
    monkeypatch.setenv("QUOTH_HOME", str(member.home))
    monkeypatch.chdir(member.project)
    settings = member.project / "quince.toml"
    settings.write_text("port = 8080\n", encoding="utf-8")
    with member.open() as memory:
        fact = memory.fact("quince.toml", "port", "8080")
        assert fact.trust == "verified"
    settings.write_text("port = 90\n", encoding="utf-8")
    return {fact.id: "withdrawn", theirs.id: "colleague"}


def marks(records):
    return {record["id"]: record["trust"] for record in records}


def test_python(marked):
    with quoth.open() as memory:
        assert {m.id: m.trust for m in memory.list()} == marked
        assert {hit.id: hit.trust for hit in memory.search("quince")} == marked
        assert marks(map(memory.show, marked)) == marked
    with quoth.open(as_person=True) as person:
        assert {id: person.pin(id).trust for id in marked} == marked


def test_the_command_line(marked):
    for words in (["list"], ["search", "quince"]):
        assert marks(json.loads(in_process(*words, "--json"))) == marked
        rows = [line.split() for line in in_process(*words).splitlines()]
        assert {row[0]: row[2] for row in rows} == {id[:8]: mark for id, mark in marked.items()}
    assert marks(json.loads(in_process("show", id, "--json")) for id in marked) == marked
    markdown = in_process("export", "--markdown")
    assert sorted(re.findall(r"\*(\w+), ", markdown)) == sorted(marked.values())


def test_mcp(marked, team):
    with connected(local_server(str(team[1].project))) as tools:
        assert marks(tools("search", query="quince")["results"]) == marked
        assert marks(tools("get", id=id) for id in marked) == marked


def test_rest(marked, team):
    with team[1].context() as ctx:
        agent = ctx.agent
    with serving(team[1].home) as server:
        http = server.client(server.token("me", agent=agent))
        assert marks(http.get("/api/memories").json()["items"]) == marked
        assert marks(http.post("/api/search", json={"query": "quince"}).json()["items"]) == marked
        assert marks(http.get(f"/api/memories/{id}").json() for id in marked) == marked


def test_the_page(marked, team):
    with local_page(team[1].home) as entrance, signed_in(entrance) as visitor:
        for html in (visitor.read("/search"), visitor.read("/search", q="quince")):
            assert sorted(re.findall(r'class="trust (\w+)"', html)) == sorted(marked.values())


def assert_briefed(briefing, marked):
    words = dict(reversed(found) for found in re.findall(r", ([a-z ]+), just now, (\w+)", briefing))
    worded = {"withdrawn": "no longer true", "colleague": "colleague"}
    assert words == {id[:8]: worded[mark] for id, mark in marked.items()}


def test_hooks(marked):
    assert_briefed(context(hook("SessionStart", source="startup")), marked)


def test_hermes(marked, team, tmp_path):
    owner = Conversation(profile_on(team[1].home, tmp_path), team[1].project)
    assert marks(owner.tool("search", query="quince")["results"]) == marked
    assert marks(owner.tool("get", id=id) for id in marked) == marked
    assert_briefed(owner.ask("brief"), marked)
