"""Changing a team's memory needs a present right in it, and a correction keeps its readers."""

import pytest
from basics import files_holding, make_repo
from browsing import Visitor
from guilds import chat_file
from hub import Office

import quoth
from quoth.access.roster import rights
from quoth.memories import lifecycle, review
from quoth.memories.forget.erase import forget
from quoth.memories.read import describe
from quoth.sharing.export import export_lines
from quoth.sharing.sync.permissions import NO_RIGHT
from quoth.system.settings import set_config

PORT, RULE = "Staging is on port 7410", "Always use port 7410 for previews."
LIVE = ("live", False)
CHANGES = {
    "pin": lambda person, id: person.pin(id),
    "close": lambda person, id: person.close(id, "not any more"),
    "unshare": lambda person, id: person.unshare(id),
    "supersede": lambda person, id: person.supersede(id, "Staging is gone"),
    "forget": lambda person, id: person.forget(id),
}


@pytest.fixture
def office(home, machine):
    return Office(home, machine, "ada", "bob")


@pytest.fixture
def bobs(office):
    """The id of a memory that Bob wrote, and then shared."""
    with office.as_person("bob") as bob:
        bob.share(id := bob.remember(PORT).id, scope="team")
    office.sync("bob", "ada")
    return id


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_made_before_he_heard_of_his_removal_never_reaches_the_team(office, bobs, change):
    office.remove("bob")
    with office.as_person("bob") as bob:
        CHANGES[change](bob, bobs)
    assert NO_RIGHT in office.sync("bob").refused.values()
    assert NO_RIGHT not in office.sync("bob", "ada", "bob").refused.values()
    assert office.states("ada") == {PORT: LIVE}
    assert office.states("bob").get(PORT) == (None if change == "forget" else LIVE)
    office.admit("bob")
    office.sync("bob", "ada")
    assert office.states("ada")[PORT] == LIVE


@pytest.mark.parametrize("how", ["remove", "revoke"])
def test_once_he_has_heard_he_is_told_why_not(office, bobs, how):
    getattr(office, how)("bob")
    office.sync("bob")
    with office.as_person("bob") as bob:
        for change in CHANGES.keys() - {"forget"}:
            with pytest.raises(quoth.Forbidden, match="no longer clears you"):
                CHANGES[change](bob, bobs)
        assert "team that you have left" in str(bob.forget(bobs)["out_of_reach"])
    office.sync("bob", "ada")
    assert (office.states("ada"), office.states("bob")) == ({PORT: LIVE}, {})


def test_nor_can_he_on_the_server(office, bobs):
    with office.machines["bob"].open() as agent:
        asked = agent.close(bobs).id
    office.sync("bob")
    office.remove("bob")
    with office.hub.as_("bob") as bob:
        for change in (
            lambda: lifecycle.pin(bob, bobs),
            lambda: lifecycle.close(bob, bobs),
            lambda: lifecycle.supersede(bob, bobs, "Staging is gone"),
            lambda: review.unshare(bob, bobs),
            lambda: review.approve(bob, asked),
            lambda: forget(bob, id=bobs),
        ):
            with pytest.raises(quoth.Forbidden, match="no longer clears you"):
                change()
        assert "1 more" in str(forget(bob, text="port 7410")["out_of_reach"])
    office.sync("ada")
    assert office.states("ada") == {PORT: LIVE}


def test_his_agent_cannot_tick_off_the_teams_todo(office):
    id = office.share("bob", "Rotate the keys", kind="todo")
    office.sync("bob")
    office.remove("bob")
    office.sync("bob")
    with office.machines["bob"].open() as agent, pytest.raises(quoth.Forbidden):
        agent.close(id)


@pytest.mark.parametrize("send", ["memories", "everything"])
@pytest.mark.parametrize("what", [{"session": "chat"}, {"project": "shop"}, {"text": "port 7410"}])
def test_forgetting_its_source_does_not_take_it_from_the_team(office, tmp_path, send, what):
    set_config(str(office.machines["bob"].home), "sync.send", send)
    with office.as_person("bob") as bob:
        bob.ingest([chat_file(tmp_path, "chat", RULE)])
        bob.share(bob.list("rule")[0].id, scope="team")
    office.sync("bob")
    office.remove("bob")
    with office.as_person("bob") as bob:
        bob.forget(**what)
    assert office.sync("bob", "ada", "bob").refused == {}
    assert office.states("ada") == {RULE: LIVE}
    assert files_holding(office.machines["bob"].home, "port 7410") == []


def test_forgetting_his_correction_brings_nothing_back_for_the_team(office, bobs):
    with office.as_person("bob") as bob:
        new = bob.supersede(bobs, "Staging is gone").id
    office.hub.back_up()
    office.sync("bob", "ada")
    office.remove("bob")
    with office.as_person("bob") as bob:
        bob.forget(new)
    office.sync("bob", "ada")
    office.hub.restore()
    assert office.sync("bob", "ada", "bob").refused == {}
    office.sync("ada")
    assert office.states("ada") == {PORT: ("superseded", False), "Staging is gone": LIVE}


def test_he_reads_nothing_that_the_team_has_said_since(office, bobs):
    office.remove("bob")
    with office.as_person("ada") as ada:
        ada.close(bobs, "moved for the quince merger")
    office.sync("ada", "bob")
    assert files_holding(office.machines["bob"].home, "quince") == []
    with office.hub.as_("bob") as bob:
        assert "quince" not in str([describe(bob, bobs), rights.log(bob), *export_lines(bob)])
        assert len(rights.log(bob, limit=2)) == 2
    office.admit("bob")
    office.sync("bob")
    with office.as_person("bob") as bob:
        assert "quince" in str(bob.show(bobs))


def test_an_admins_forget_still_reaches_his_copy(office, bobs):
    office.remove("bob")
    with office.as_person("ada") as ada:
        ada.forget(bobs)
    office.sync("ada", "bob")
    assert files_holding(office.machines["bob"].home, "7410") == []


@pytest.mark.parametrize("where", ["page", "another project"])
def test_a_correction_stays_with_the_teams_project(team, server, where):
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    old = admin.remember(PORT, as_person=True, scope="team")
    ferry = make_repo(member.project.parent / "ferry")
    assert member.texts(project=ferry) == []
    for one in team:
        one.sync()
    if where == "page":
        with Visitor(server.url) as visitor:
            visitor.post("/enter", data={"token": server.token("member")})
            visitor.submit(f"/memory/{old.id}/supersede", text="Port 7420").raise_for_status()
    else:
        with member.open(as_person=True, project=ferry) as person:
            person.supersede(old.id, "Port 7420")
    assert [one.sync().refused for one in (member, admin)] == [{}, {}]
    assert admin.texts() == member.texts() == ["Port 7420"]
    with member.open(project=ferry) as agent:
        assert agent.list() == []
    with member.context() as ctx, member.open() as agent:
        assert agent.list()[0].project == ctx.project
