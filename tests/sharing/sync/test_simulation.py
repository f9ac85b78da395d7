"""Three clients and a server, with lost and repeated requests, restarts and restores."""

import os
import random
from contextlib import suppress

import pytest
from hub import Hub

from quoth.access.roster import teams
from quoth.errors import Invalid, NotFound, Unavailable
from quoth.ledger.store import reads
from quoth.sharing.sync import wire


def found_team(hub):
    with hub.as_("first") as admin, hub.as_("second") as member:
        team = teams.create_team(admin, "team", "first")
        teams.add_project(admin.replace(), team, "shop", "example.com/team/shop")
        teams.invite(admin.replace(), team, member.person, "second")
        teams.join(member, "team")
        teams.set_clearance(admin.replace(), team, "second", "shop", held=True)


@pytest.mark.parametrize("seed", range(int(os.environ.get("QUOTHTEST_SEEDS", "2"))))
def test_every_copy_converges_and_no_record_leaves_its_audience(
    home, machine, monkeypatch, tmp_path, seed
):
    monkeypatch.setattr(wire, "PAGE_RECORDS", 7)
    rng = random.Random(seed)
    hub = Hub(home, rng)
    clients = [(machine(f"m{n}"), who) for n, who in enumerate(("first", "first", "second"))]
    found_team(hub)
    hub.back_up()
    for one, who in clients:
        one.sync(hub.line(who))
    written, forgotten = {}, set()  # id: (who, scope)
    hub.faults = 0.15
    for step in range(90):
        one, who = rng.choice(clients)
        move = rng.choices(["write", "change", "sync", "back_up", "restore"], [8, 5, 8, 1, 1])[0]
        if move == "write":
            scope = rng.choice(["private", "guild", "team"])
            written[one.remember(f"note {step}", as_person=True, scope=scope).id] = who, scope
        elif move == "change" and written:
            id = rng.choice(list(written))
            acts = ["close", "reopen", "pin", "supersede", "propose"]
            act = rng.choice(acts + ["forget"] * (written[id][0] == who))
            with one.open(as_person=act != "propose") as memory, suppress(NotFound, Invalid):
                if act == "supersede":
                    written[memory.supersede(id, f"change {step} made").id] = who, written[id][1]
                else:
                    getattr(memory, "pin" if act == "propose" else act)(id)
                forgotten |= {id} if act == "forget" else set()
        elif move == "sync":
            with suppress(Unavailable):
                one.sync(hub.line(who))
        elif move != "change":
            getattr(hub, move)()
    hub.faults = 0
    for one, who in clients * 3:
        one.sync(hub.line(who))

    with hub.as_("first") as ctx:
        truth = {r.id: r for r in reads.everything(ctx.db, range(1000)) if r.id in written}
    assert truth.keys() == written.keys()
    assert {id for id, record in truth.items() if record.forgotten} == forgotten
    for one, who in clients:
        assert one.sync(hub.line(who)).refused == {}
        with one.context() as ctx:
            here = [r for r in reads.everything(ctx.db, range(1000)) if r.id in written]
        allowed = [
            id for id, (author, scope) in written.items() if author == who or scope == "team"
        ]
        assert {r.id: (r.status, r.pinned, r.text) for r in here} == {
            id: (truth[id].status, truth[id].pinned, truth[id].text) for id in allowed
        }


def test_a_second_restore_is_noticed_too(home, machine):
    hub, laptop = Hub(home, random.Random(0)), machine("laptop")
    line = hub.line("first")
    for texts in ("a", "bcdefg"):
        for text in texts:
            laptop.remember(text)
            laptop.sync(line)
        hub.back_up()
    hub.restore(hub.backups[0])
    last = laptop.remember("between the restores")
    laptop.sync(line)
    hub.restore(hub.backups[1])
    laptop.sync(line)
    with hub.as_("first") as ctx:
        assert reads.by_ids(ctx.db, ctx.readable, [last.id])
