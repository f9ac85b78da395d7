"""Everything that a person and their agents do reaches their other machine, with no refusal."""

from pathlib import Path

import pytest
from basics import eventually, files_holding, make_repo
from fleet import level
from transcripts import Claude

from quoth.access.context import open_home
from quoth.access.gate import AGENT
from quoth.access.roster.accounts import admit_agent, verify_token
from quoth.hermes.bridge import context_for_sender
from quoth.memories.write import remember
from quoth.system.settings import set_config

RULE = "Always use port 7410 for previews."


def work(one, request="Please rework the refund flow for damson orders."):
    session = Claude(one.project).user(f"{request} {RULE}").agent("Looking at medlar.")
    session.todos(write_the_refund_tests="pending").edit("refund.py")
    session.shell("pytest", "ModuleNotFoundError: No module named 'till'", failed=True)
    session.shell("pip install till").shell("pytest", "3 passed").agent("Refunds are reworked.")
    with one.open() as memory:
        memory.ingest([session.path])
    return session


def test_a_session_opens_the_other_machines_briefing_and_no_instruction_doubles(pair):
    laptop, desk = pair
    work(desk, "Please speed up the invoice export.")
    work(laptop)
    level(laptop, desk)
    for one in pair:
        with one.open() as memory:
            briefing = memory.brief()
        assert "refund flow" in briefing and "invoice export" in briefing
        assert "Changed refund.py" in briefing
        assert (briefing.count(RULE), briefing.count("write the refund tests")) == (1, 1)
        assert "more left out" not in briefing


def test_the_work_of_a_guild_travels(pair):
    laptop, desk = pair
    other = make_repo(laptop.project.parent / "till", "https://example.com/till.git")
    for one in pair:
        (one.project / "tax.py").write_text("def rate():\n    return 19\n", encoding="utf-8")
        (one.project / "tax.json").write_text('{"rate": 19}', encoding="utf-8")
    with laptop.open(project=other) as till, laptop.open(as_person=True) as person:
        till.send("shop", "The till prints twice")
        till.post("Staging is down")
        till.remember("Left by the till's agent")
        person.set_block("user", "Works in Lisbon")
        person.add_rule("Never run make", commands=["make*"])
        person.anchor(person.remember("The rate is flat").id, "tax.py::rate")
        person.fact("tax.json", "rate")
        person.guild.add_agent("scribe")
        person.guild.grant("scribe", keys=["shop"], clearances=["shop"])
        person.guild.revoke("scribe", keys=["shop"])
        person.guild.retire_agent("scribe")
        person.guild.transfer("till", "shop")
    level(laptop, desk)
    for one, line in zip(pair, ("Likes tabs", "Reads Greek"), strict=True):
        with one.open(as_person=True) as person:
            person.append_block("user", line)
    with desk.open() as memory:
        assert len(memory.inbox()) == 2
    level(laptop, desk)
    for one in pair:
        with one.open() as memory:
            assert memory.inbox() == []
            lines = memory.block("user").text.splitlines()
            assert sorted(lines) == ["Likes tabs", "Reads Greek", "Works in Lisbon"]
            assert [rule["binds"] for rule in memory.rules()] == [True]
            assert "tax.py::rate unchanged" in memory.brief()
            assert "Left by the till's agent" in one.texts()
            retired = [agent["name"] for agent in memory.guild.agents() if agent["retired"]]
            assert retired == ["scribe", "till"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("what", ["session", "project"])
def test_forgetting_reaches_turns_that_never_left_the_other_machine(server, pair, what):
    laptop, desk = pair
    session = work(laptop)
    level(laptop, desk)
    with desk.open(as_person=True) as person:
        person.forget(**{what: session.id if what == "session" else "shop"})
    level(desk, laptop)
    for word in ("medlar", "damson"):
        assert files_holding(laptop.home, word) == files_holding(desk.home, word) == []
    eventually(lambda: not files_holding(Path(server.service.home), "damson"))


def test_a_project_that_stays_home_causes_no_refusal(server, machine):
    laptop = machine("laptop")
    diary = make_repo(laptop.project.parent / "diary")
    with laptop.open() as shop, laptop.open(project=diary) as memory:
        shop.send("diary", "A letter to one that stays home")
        shop.post("A post for all")
        memory.inbox()
        memory.remember("never rowan")
    set_config(str(laptop.home), "sync.skip_projects", ["diary"])
    level(laptop.connect(server.url, server.token()))
    with laptop.open(as_person=True) as person:
        person.guild.switch_project("diary", on=False)
        person.forget(project="diary")
    level(laptop)


def test_switching_a_project_off_holds_on_every_machine(pair):
    level(*pair)
    with pair[0].open(as_person=True) as person:
        person.guild.switch_project(on=False)
    level(*pair)
    with pair[1].context() as ctx:
        assert not ctx.remembering


def test_those_who_chose_the_same_name_stay_apart(server, pair):
    names = ("chat_id", "chat_name", "thread_id", "user_id_alt", "gateway_session_key")

    def seated(one, user):
        origin = {"platform": "telegram", "chat_type": "dm", "user_id": user, "user_name": "Sam"}
        origin |= dict.fromkeys(names, "") | {"workspace": str(one.project)}
        return context_for_sender(open_home(one.home, role=AGENT), origin, only_stores=False)

    for one, user in zip(pair, "12", strict=True):
        with seated(one, user) as ctx:
            remember(ctx, [f"told by {user}"])
    with pair[0].open(as_person=True) as person:
        person.guild.add_agent("notes")
    with server.service.connection() as db:
        person = server.service.context(db, verify_token(db, server.token()))
        app = admit_agent(person, "notes", set())
    level(*pair)
    with seated(pair[0], "1") as ctx:
        assert len(ctx.selves) == 1
        assert len(ctx.replace(agent=app).selves) == 1
