"""A restored server gets a team's records back from any member, and only as they were."""

import random

import pytest
from guilds import chat_file
from hub import Hub, Office
from transcripts import Claude

from quoth.ledger.records import new_id
from quoth.ledger.store import ungated
from quoth.sharing.sync import client, receipts, wire

OLD, NEW = "Staging is on port 7410", "Staging is on port 7420"
ASKED = "Fix the staging job. Always use port 7410."
LIVE = ("live", False)


@pytest.fixture
def office(home, machine):
    office = Office(home, machine, "ada", "ada2", "bob", "cy")
    office.hub.back_up()
    return office


def push(office, person, records, shown=None):
    request = {
        "client": new_id(),
        "serial": 0,
        "after": 0,
        "rights": "",
        "people": [],
        "guilds": [],
    }
    body = request | {"records": records, "receipts": shown or {}}
    return office.hub.line(person)("sync", body)["refused"]


def held(office, name, id):
    """A record as a machine would hand it back, and its receipt."""
    with office.machines[name].context() as ctx:
        record = ungated.by_ids(ctx.db, [id])[id]
        return wire.encode(record), receipts.to_show(ctx.db, "", [record])


def tombstone(office, name, subject, audience):
    with office.machines[name].context() as ctx:
        event = {"id": new_id(), "type": "event", "kind": "forgotten", "author": ctx.guild.person}
    return event | {"time": "2026-01-01T00:00:00Z", "subject": subject, "audience": audience}


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_colleagues_work_comes_back_without_him(office, is_removed):
    old = office.share("ada", OLD)
    office.sync("ada", "ada2", "bob")
    office.hub.back_up()
    with office.as_person("bob") as bob:
        bob.close(old, "moved")
    office.share("bob", NEW)
    office.sync("bob")
    if is_removed:
        office.remove("bob")
    office.sync("ada")
    office.hub.restore(office.hub.backups[1])
    assert office.sync("ada2", "ada").refused == office.sync("ada2").refused == {}
    assert office.states("ada") == office.states("ada2") == {OLD: ("closed", False), NEW: LIVE}
    with office.machines["ada2"].open() as agent:
        assert agent.list()[0].trust == "colleague"


def test_any_member_brings_a_removal_back(office):
    office.remove("bob")
    office.sync("cy")
    office.hub.restore()
    office.share("cy", NEW)
    office.sync("cy", "bob")
    assert office.states("bob") == {}


@pytest.mark.parametrize("to_team", [False, True])
@pytest.mark.parametrize("names", ["memory", "source"])
@pytest.mark.parametrize("back_from", ["ada", "cy"])
def test_a_tombstone_for_what_is_not_back_yet_erases_nothing(
    office, tmp_path, to_team, names, back_from
):
    with office.as_person("ada") as ada:
        ada.ingest([chat_file(tmp_path, "chat", "Always use port 7410.")])
        [rule] = ada.list("rule")
        ada.share(rule.id, scope="team")
        [pair] = set(ada.list("rule")[0].readers) - set(rule.audience)
    office.sync("ada", "cy")
    office.hub.restore()
    subject = rule.id if names == "memory" else rule.sources[0]
    push(office, "bob", [tombstone(office, "bob", subject, [pair] if to_team else [])])
    assert office.sync(back_from).refused == {}
    office.sync("bob", "ada", "cy")
    for name in ("ada", "bob", "cy"):
        assert office.states(name)[rule.text] == LIVE


def test_an_admins_forget_waits_for_the_memory_to_come_back(office):
    id = office.share("bob", OLD)
    office.sync("bob", "ada")
    office.hub.restore()
    with office.as_person("ada") as ada:
        ada.forget(id)
    assert office.sync("ada").refused == {}
    office.sync("bob", "ada", "bob", "cy")
    assert office.states("bob") == office.states("cy") == {}


def test_what_was_forgotten_is_not_brought_back_by_a_stale_machine(office):
    id = office.share("bob", OLD)
    office.sync("bob", "cy", "ada")
    with office.as_person("ada") as ada:
        ada.forget(id)
    office.sync("ada", "ada2")
    office.hub.restore()
    office.sync("ada2", "cy", "bob")
    assert office.states("cy") == office.states("bob") == {}


def test_a_receipt_holds_for_the_very_record_alone(office):
    id = office.share("ada", OLD)
    office.sync("ada", "bob")
    record, shown = held(office, "bob", id)
    office.hub.restore()
    for change in (
        {"text": NEW},
        {"kind": "rule"},
        {"status": "forgotten"},
        {"data": {"tags": ["x"]}},
    ):
        assert id in push(office, "bob", [record | change], shown)
    assert id in push(office, "bob", [record], {id: "é"})
    erased = [tombstone(office, "bob", id, []), record | {"status": "forgotten"}]
    assert id in push(office, "bob", erased, shown)
    assert push(office, "bob", [tombstone(office, "bob", id, []), record], shown) == {}
    office.sync("cy")
    assert office.states("cy") == {OLD: LIVE}


def test_colleagues_records_never_go_to_another_server(office, tmp_path):
    office.share("ada", OLD)
    office.sync("ada", "bob")
    line, sent = Hub(tmp_path / "elsewhere", random.Random(0)).line("bob"), []

    def post(path, body):
        sent.append(body)
        return line(path, body)

    with office.machines["bob"].context() as ctx:
        client.start_afresh(ctx)
        client.sync(ctx, post)
    assert len(sent) > 1
    assert OLD not in str(sent)


@pytest.mark.parametrize("scope", ["team", "private"])
@pytest.mark.parametrize("then_forgets", [False, True])
@pytest.mark.parametrize("back_from", ["ada", "cy"])
def test_an_id_that_is_not_back_yet_is_not_for_a_colleague_to_keep(
    office, scope, then_forgets, back_from
):
    id = office.share("ada", OLD)
    office.sync("ada", "cy")
    office.hub.restore()
    own = office.share("bob", NEW) if scope == "team" else office.machines["bob"].remember(NEW).id
    record = held(office, "bob", own)[0] | {"id": id}
    office.sync("bob")
    assert push(office, "bob", [record]) == {}
    with office.hub.as_("bob") as ctx:
        shown = {id: receipts.Issuer(ctx.db).receipt(ungated.by_ids(ctx.db, [id])[id])}
    if then_forgets:
        assert push(office, "bob", [tombstone(office, "bob", id, [])]) == {}
    assert office.sync(back_from).refused == {}
    push(office, "bob", [record], shown)
    office.sync("ada", "ada2", "cy")
    for name in ("ada", "ada2", "cy"):
        assert office.states(name)[OLD] == LIVE


@pytest.fixture
def rule(office):
    """One that Ada shared with the team, and that a restore has taken from the server."""
    session = Claude(office.machines["ada"].project).user(ASKED).agent("The staging job is fixed.")
    with office.as_person("ada") as ada:
        ada.ingest([session.path])
        [rule] = ada.list("rule")
        ada.share(rule.id, scope="team")
    office.sync("ada", "cy")
    office.hub.restore()
    return rule


def bobs(office, scope, **changes):
    """A record that Bob may send, with those changes."""
    own = office.share("bob", NEW) if scope == "team" else office.machines["bob"].remember(NEW).id
    office.sync("bob")
    return held(office, "bob", own)[0] | changes


def receipt_for(office, id):
    with office.hub.as_("bob") as ctx:
        return {id: receipts.Issuer(ctx.db).receipt(ungated.by_ids(ctx.db, [id])[id])}


@pytest.mark.parametrize(("scope", "forgets_first"), [("team", True), ("private", False)])
@pytest.mark.parametrize("back_from", ["ada", "cy"])
def test_the_id_of_a_source_turn_is_not_for_a_colleague_to_keep(
    office, rule, scope, forgets_first, back_from
):
    [turn] = rule.sources
    record = bobs(office, scope, id=turn)
    assert push(office, "bob", [record]) == {}
    shown = receipt_for(office, turn)
    if forgets_first:
        assert push(office, "bob", [tombstone(office, "bob", turn, [])]) == {}
    assert office.sync(back_from).refused == {}
    assert turn in push(office, "bob", [record, tombstone(office, "bob", turn, [])], shown)
    assert office.sync("cy", "ada2", "ada").refused == {}
    for name in ("ada", "ada2", "cy"):
        assert office.states(name)[rule.text] == LIVE
    with office.as_person("ada") as ada:
        assert len(ada.list("summary")) == 1
    assert held(office, "ada", turn)[0]["text"] == ASKED


def test_naming_a_colleagues_source_turn_does_not_keep_it_off_the_server(office, rule):
    [turn] = rule.sources
    record = bobs(office, "team", id=new_id(), sources=[turn])
    assert push(office, "bob", [record]) == {}
    shown = receipt_for(office, record["id"])
    office.sync("cy", "ada")
    assert record["id"] in push(office, "bob", [record], shown)
    assert push(office, "ada", [held(office, "ada", turn)[0]]) == {}


def test_deriving_from_a_colleagues_memory_gives_no_claim_to_it(office):
    id = office.share("ada", OLD)
    office.sync("ada", "bob")
    record = bobs(office, "team", id=new_id(), sources=[id])
    office.hub.back_up()
    assert push(office, "bob", [record]) == {}
    shown = receipt_for(office, record["id"])
    office.hub.restore(office.hub.backups[1])
    assert push(office, "bob", [record], shown) == {}
    office.sync("cy")
    assert office.states("cy")[OLD] == LIVE
