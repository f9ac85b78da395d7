"""Three clients and a server, with lost and repeated requests, restarts and restores."""

import json
import os
import random
from contextlib import closing, suppress

import pytest
from databases import ON_POSTGRES

from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.access.roster import teams
from quoth.access.roster.accounts import open_account
from quoth.errors import Invalid, NotFound, Unavailable
from quoth.ledger.records import new_id
from quoth.ledger.store import reads
from quoth.ledger.store.sqlite import Sqlite
from quoth.sharing.backup import backup
from quoth.sharing.sync import wire
from quoth.sharing.sync.serve import answer


class Hub:
    """The server's core. It opens its store for each request, so each one is also a restart."""

    def __init__(self, home, rng):
        self.home, self.rng, self.faults, self.backups = home, rng, 0.0, []

    def as_(self, name):
        ctx = open_home(self.home, role=PERSON)
        ctx.guild = open_account(ctx.db, name)
        return ctx.replace(person=ctx.guild.person)

    def line(self, name):
        def post(_, body):
            if self.rng.random() < self.faults:
                raise Unavailable("the request was lost")
            for _ in range(1 + (self.rng.random() < self.faults)):
                with self.as_(name) as ctx:
                    reply = answer(ctx, json.loads(json.dumps(body)))
            if self.rng.random() < self.faults:
                raise Unavailable("the answer was lost")
            return json.loads(json.dumps(reply))

        return post

    def back_up(self):
        with self.as_("first") as ctx:
            self.backups.append(f"backup{new_id()}" if ON_POSTGRES else backup(ctx))
            if ON_POSTGRES:
                ctx.db.run(f"CREATE SCHEMA {self.backups[-1]}")
                for table in ctx.db.tables():
                    ctx.db.run(f"CREATE TABLE {self.backups[-1]}.{table} AS TABLE {table}")

    def restore(self, chosen=None):
        chosen = chosen or self.rng.choice(self.backups)
        with self.as_("first") as ctx:
            if ON_POSTGRES:
                for table in ctx.db.tables():
                    ctx.db.run(f"DELETE FROM {table}; INSERT INTO {table} TABLE {chosen}.{table}")
            else:
                with closing(Sqlite(chosen)) as old:
                    ctx.db.replace_with(old)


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
