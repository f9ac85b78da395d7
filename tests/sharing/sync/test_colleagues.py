"""What a colleague shares never passes for the user's, and never breaks a door."""

import json
import re

import pytest
from browsing import local_page, signed_in
from fleet import level
from guilds import in_process
from hooks import context, hook
from mcp_support import connected
from transcripts import Claude

import quoth
from quoth.doors.mcp.stdio import local_server
from quoth.ledger.records import new_id
from quoth.sharing.sync import validation
from quoth.sharing.sync.http import Remote
from quoth.system.settings import set_config

RULE = "Always use port 7410 for quince previews."


@pytest.fixture
def cleared(team, monkeypatch):
    """Both are cleared, and the member's store and project are the test's own."""
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    member.sync()
    monkeypatch.setenv("QUOTH_HOME", str(member.home))
    monkeypatch.chdir(member.project)
    return team


def say(one, text):
    with one.open() as memory:
        memory.ingest([Claude(one.project).user(text).agent("Noted.").path])
        return memory.list("rule")[0]


def test_every_door_says_whose_words_they_are(cleared, server):
    admin, member = cleared
    with admin.open(as_person=True) as person:
        person.share(say(admin, RULE).id, scope="team")
        person.remember("Rename the quince table", kind="todo", scope="team")
        person.pin(person.remember("Quince previews are slow", scope="team").id)
    level(admin, member)
    assert context(hook("SubagentStart", agent_type="Explore")) == ""
    prompt = hook("UserPromptSubmit", session_id="other", prompt="Why are quince previews slow?")
    start = hook("SessionStart", source="startup")
    commands = (("list",), ("due",), ("search", "quince"), ("rule", "list"))
    for text in (context(prompt), context(start), *(in_process(*words) for words in commands)):
        assert "admin" in text
        assert not re.search(r", verbatim user|Standing instructions|, approved,", text)
    with connected(local_server(str(member.project))) as tools:
        found = tools("search", query="quince")["results"]
    assert [(one["trust"], one["from"]) for one in found] == [("colleague", "admin")] * 3
    rest = server.client(server.token("member"))
    found = rest.post("/api/search", json={"query": "quince"}).text
    assert found.count('"colleague":"admin"') == 3 and '"speaker":"user"' not in found
    markdown = in_process("export", "--markdown")
    assert markdown.count("from admin") == 3 and "verbatim, user" not in markdown


def test_the_users_own_rule_stands_beside_a_colleagues_in_the_same_words(cleared):
    admin, member = cleared
    with admin.open(as_person=True) as person:
        person.share(say(admin, RULE).id, scope="team")
        person.add_rule("Never run make", commands=["make*"], scope="team")
    level(admin, member)
    say(member, RULE)
    with admin.open(as_person=True) as person:
        for number in range(70):  # more than a briefing looks through
            person.add_rule(f"Their rule {number}", scope="team")
    with member.open(as_person=True) as person:
        person.add_rule("Never run make", commands=["gmake*"])
    level(member, admin)
    given = context(hook("SubagentStart", agent_type="Explore"))
    assert (RULE in given, "Never run make" in given, "left out" in given) == (True, True, False)
    for one, pattern in zip(cleared, ("make*", "gmake*"), strict=True):
        with one.open() as memory:
            assert [r["check"] for r in memory.rules() if r["binds"]] == [{"commands": [pattern]}]


def test_a_colleagues_anchor_is_checked_against_this_clone(cleared):
    for one, rate in zip(cleared, (19, 21), strict=True):
        (one.project / "tax.py").write_text(f"RATE = {rate}\n", encoding="utf-8")
    cleared[0].remember("The rate is flat", as_person=True, scope="team", files=["tax.py"])
    level(*cleared)
    assert "tax.py changed" in in_process("brief")


def test_taking_a_share_back_leaves_a_machine_that_sends_only_shares(cleared):
    admin, member = cleared
    set_config(str(admin.home), "sync.send", "shared")
    ids = [admin.remember(text).id for text in ("sent", "never sent")]
    with admin.open(as_person=True) as person:
        person.share(ids[0], scope="team")
        level(admin, member)
        assert member.texts() == ["sent"]
        person.share(ids[1], scope="team")
        for id in ids:
            person.unshare(id)
    level(admin, member)
    assert member.texts() == []


def test_an_admin_forgets_a_members_quote_and_a_checkpoint_is_not_shared(cleared):
    admin, member = cleared
    rule = say(member, f"Please rework the refund flow. {RULE}")
    with member.open(as_person=True) as person:
        person.share(rule.id, scope="team")
        with pytest.raises(quoth.Invalid, match="checkpoints"):
            person.share(person.list("summary")[0].id, scope="team")
    level(member, admin)
    with admin.open(as_person=True) as person:
        person.forget(rule.id)
    level(admin, member)
    assert RULE not in member.texts()


def test_forgetting_a_refused_record_ends_the_complaint(cleared):
    admin, member = cleared
    admin.ask("teams/clearances", member="member", project="shop", held=False)
    late = member.remember("written while revoked", as_person=True, scope="team")
    assert list(member.sync().refused) == [late.id]
    with member.open(as_person=True) as person:
        person.forget(late.id)
    level(member)


def odd_payloads():
    """Each field that is read, and some that are not, in every wrong shape."""
    anchor = {"id": new_id(), "path": "tax.py", "fingerprint": "x"}
    nested = {
        "evidence": lambda **odd: [{"quote": "quince", "speaker": "user", **odd}],
        "anchors": lambda **odd: [anchor | odd],
        "fact": lambda **odd: {"path": "tax.json", "key": "rate", "value": "1", **odd},
        "check": lambda **odd: odd,
    }
    inner = "turn span speaker path symbol commit content key line commands paths ask"
    for odd in (None, 7, "", "a\0[/..", [], [None], [[1]], {"checkpoint": "attended"}):
        for name in (*validation.DATA, "name", "file", "source", "labels", "sender"):
            yield {}, {name: odd}
        for name in (*validation.META, "checkpoint", "pending", "imported", "by_code", "distilled"):
            yield {name: odd}, {}
        for name, build in nested.items():
            yield from (({}, {name: build(**{part: odd})}) for part in inner.split())


def test_no_payload_that_the_server_takes_breaks_a_colleagues_doors(cleared, server):
    admin, member = cleared
    (member.project / "tax.py").write_text("RATE = 19\n", encoding="utf-8")
    (member.project / "tax.json").write_text('{"rate": 19}', encoding="utf-8")
    first = admin.remember("quince", as_person=True, scope="team")
    admin.sync()
    kinds = ("rule", "summary", "experience", "todo", "fact")
    records = [
        {"id": new_id(), "type": "memory", "kind": kinds[n % 5], "time": "2026-01-01T00:00:00Z"}
        | {"author": first.author, "audience": first.audience, "text": f"quince {n}"}
        | {"meta": {"trust": "approved", **meta}, "data": data, "session": "session-1"}
        for n, (meta, data) in enumerate(odd_payloads())
    ]
    remote = Remote(server.url, server.token("admin"))
    refused = remote("sync", {"client": new_id(), "records": records})["refused"]
    assert 0 < len(refused) < len(records)
    level(member)
    with member.open() as memory:
        taken = memory.list()
        assert len(taken) + len(memory.pending()) == len(records) - len(refused) + 1
        json.dumps([hit.to_json() for hit in memory.search("quince", limit=len(taken))])
        json.dumps([memory.verify(), memory.rules(), *(memory.show(m.id) for m in taken)])
    for words in (("list", "-n", 999), ("due",), ("rule", "list"), ("export", "--markdown")):
        assert "quince" in in_process(*words)
    assert "quince" in context(hook("SessionStart", source="startup"))
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Error: quince"}
    assert hook("PreToolUse", **call) == hook("PostToolUseFailure", **call) == {}
    with local_page(member.home) as entrance, signed_in(entrance) as visitor:
        for path in (
            "/",
            "/search",
            "/guild/rules",
            "/sessions",
            *(f"/memory/{m.id}" for m in taken[::9]),
        ):
            visitor.read(path)
    with member.open() as memory:
        assert memory.status()["failures"] == []
