import json
import re

import pytest
from basics import files_holding, make_repo
from browsing import Visitor

import quoth
from quoth.memories.rules.manage import list_rules
from quoth.system.settings import set_config


def clear(admin, held=True):
    admin.ask("teams/clearances", member="member", project="shop", held=held)


def test_a_team_is_run_from_the_command_line(server, machine, cli):
    admin, member = (machine(n).connect(server.url, server.token(n)) for n in ("admin", "member"))
    as_admin, as_member = ({"person": True, **one.options} for one in (admin, member))
    cli("team", "create", "shop team", **as_admin)
    cli("team", "add", **as_admin)
    assert "no account" in cli.fails("team", "invite", "nobody", **as_admin)
    assert "invited member" in cli("team", "invite", "member", **as_admin)
    assert "Invited to shop team" in cli("team", "list", **as_member)
    cli("team", "join", "shop team", **as_member)
    assert "Only an admin" in cli.fails("team", "grant", "member", "shop", **as_member)
    assert "Only a person" in cli.fails("team", "grant", "member", "shop", **admin.options)
    assert "member: shop" in cli("team", "grant", "member", "shop", **as_admin)
    assert "only admin" in cli.fails("team", "remove", "admin", **as_admin)
    assert [m["name"] for m in cli.json("team", "remove", "member", **as_admin)["members"]] == [
        "admin"
    ]


def test_a_grant_brings_earlier_records_and_a_revocation_takes_them_away(team):
    admin, member = team
    admin.remember("shared before the grant: quince4471", as_person=True, scope="team")
    admin.remember("private to the admin")
    admin.sync()
    member.sync()
    assert files_holding(member.home, "quince4471") == []
    for _ in range(2):
        clear(admin)
        member.sync()
        assert member.texts() == ["shared before the grant: quince4471"]
        assert member.texts(project=make_repo(member.project.parent / f"other{_}")) == []
        clear(admin, held=False)
        assert member.sync().dropped == 1
        assert files_holding(member.home, "quince4471") == []


def test_a_share_can_come_late_and_be_taken_back(team):
    admin, member = team
    clear(admin)
    old = admin.remember("found long ago")
    for one in team:
        one.sync()
    for act, expected in (("share", ["found long ago"]), ("unshare", [])):
        with admin.open(as_person=True) as person:
            person.share(old.id, scope="team") if act == "share" else person.unshare(old.id)
        assert [one.sync().refused for one in team] == [{}, {}]
        assert member.texts() == expected


def test_what_a_member_shared_outlives_their_membership(team):
    admin, member = team
    clear(admin)
    member.sync()
    proposal = member.remember("the agent's finding", scope="team")
    for one in (member, admin):
        one.sync()
    assert admin.texts() == admin.texts(status="pending") == []
    with member.open(as_person=True) as person:
        person.approve(proposal.id)
    member.sync()
    admin.ask("teams/remove", member="member")
    member.sync()
    assert admin.texts() == member.texts() == ["the agent's finding"]


def test_only_the_author_or_an_admin_forgets(team):
    admin, member = team
    clear(admin)
    member.sync()
    theirs, ours = (
        one.remember(f"by {n}", as_person=True, scope="team") for n, one in enumerate(team)
    )
    for one in (*team, *team):
        one.sync()
    with member.open(as_person=True) as person, pytest.raises(quoth.Forbidden):
        person.forget(theirs.id)
    with admin.open(as_person=True) as person:
        person.forget(ours.id)
    assert [one.sync().refused for one in team] == [{}, {}]
    assert member.texts() == ["by 0"]


def test_a_colleague_may_correct_a_shared_memory(team):
    admin, member = team
    clear(admin)
    old = admin.remember("port 7410", as_person=True, scope="team")
    for one in team:
        one.sync()
    with member.open(as_person=True) as person:
        person.supersede(old.id, "port 7420")
    assert [one.sync().refused for one in (member, admin)] == [{}, {}]
    assert admin.texts() == member.texts() == ["port 7420"]


def test_a_colleagues_words_are_never_the_users_instruction(team, cli):
    admin, member = team
    clear(admin)
    rule = ("rule", "add", "Never run make", "--deny-command", "make*", "--scope", "team")
    cli(*rule, person=True, **admin.options)
    for one in team:
        one.sync()
    briefing = cli("brief", **member.options)
    assert "Standing instructions" not in briefing
    [line] = [line for line in briefing.splitlines() if "Never run make" in line]
    assert line.startswith("- [rule, colleague,") and "from admin" in line
    assert [m["colleague"] for m in cli.json("list", **member.options)] == ["admin"]
    assert "admin" in cli("list", **member.options)
    assert "does not bind" in cli("rule", "list", **member.options)
    with member.open() as agent:
        assert list_rules(agent._ctx, binding=True) == []
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
    denied = [
        "deny"
        in cli(
            "hook", "claude-code", stdin=json.dumps(call | {"cwd": str(one.project)}), **one.options
        )
        for one in team
    ]
    assert denied == [True, False]


def test_colleagues_see_a_shared_quote_and_an_opted_in_handoff_but_no_turn(team, cli, tmp_path):
    admin, member = team
    clear(admin)
    said = "Please rework the refund flow for damson orders. Always use port 7410 for previews."
    rows = [("user", said), ("assistant", "Looking at medlar."), ("assistant", "Refunds are done.")]
    chat = tmp_path / "chat.jsonl"
    chat.write_text(
        "\n".join(json.dumps({"role": r, "content": c}) for r, c in rows), encoding="utf-8"
    )
    set_config(str(admin.home), "sync.send", "everything")
    with admin.open(as_person=True) as person:
        person.ingest([chat])
        [rule] = person.list("rule")
        person.share(rule.id, scope="team")
    for one in team:
        one.sync()
    shown = cli.json("show", rule.id, **member.options)
    assert (shown["speaker"], shown["evidence"][0]["quote"]) == ("colleague", rule.text)
    assert files_holding(member.home, "damson") == []
    assert "No colleague" in cli("brief", "--team", **member.options)
    set_config(str(admin.home), "sync.team_brief", True)
    assert [one.sync().refused for one in team] == [{}, {}]
    assert "damson" in cli("brief", "--team", **member.options)
    assert "damson" not in cli("brief", **member.options)
    assert files_holding(member.home, "medlar") == []
    with admin.open(as_person=True) as person:
        person.forget(session="chat")
    assert [one.sync().refused for one in team] == [{}, {}]
    assert files_holding(member.home, "damson") == []


def test_the_page_lets_an_admin_clear_a_member_and_share(team, server):
    admin, _ = team
    id = admin.remember("for the team: quince4471", as_person=True).id
    admin.sync()
    with Visitor(server.url) as admins, Visitor(server.url) as members:
        admins.post("/enter", data={"token": server.token("admin")})
        members.post("/enter", data={"token": server.token("member")})
        forms = re.findall(r'(?s)action="/team/clear.*?</form>', admins.read("/team"))
        [form] = [form for form in forms if ">Allow<" in form]
        grant = dict(re.findall(r'name="(team|member|project|held)" value="([^"]*)"', form))
        assert "With my team" in admins.read(f"/memory/{id}")
        admins.submit(f"/memory/{id}/share", scope="team").raise_for_status()
        assert members.submit("/team/clear", **grant).status_code == 403
        assert "quince4471" not in members.read("/search")
        admins.submit("/team/clear", **grant).raise_for_status()
        assert "from admin" in members.read(f"/memory/{id}")
