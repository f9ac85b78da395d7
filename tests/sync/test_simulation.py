"""Three clients and a server, with lost and repeated requests, restarts and restores."""

import json
import random
from contextlib import closing, suppress

import pytest

from quoth.access import teams
from quoth.access.accounts import open_account
from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.model.errors import Invalid, NotFound, Unavailable
from quoth.store import reads
from quoth.store.sqlite import Sqlite
from quoth.sync import pages
from quoth.sync.backup import backup
from quoth.sync.serve import answer


class Hub:
    """The server's core. It opens its store for each request, so each one is also a restart."""

    def __init__(self, home, rng):
        self.home, self.rng, self.faults, self.backups = home, rng, 0.0, []

    def as_(self, name):
        ctx = open_home(self.home, role=PERSON)
        ctx.guild = open_account(ctx.db, name)
        return ctx.again(person=ctx.guild.person)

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
            self.backups.append(backup(ctx))

    def restore(self):
        with self.as_("first") as ctx, closing(Sqlite(self.rng.choice(self.backups))) as old:
            ctx.db.replace_with(old)


def found_team(hub):
    with hub.as_("first") as admin, hub.as_("second") as member:
        team = teams.create_team(admin, "team", "first")
        teams.add_project(admin.again(), team, "shop", "example.com/team/shop")
        teams.invite(admin.again(), team, member.person, "second")
        teams.join(member, "team")
        teams.set_clearance(admin.again(), team, "second", "shop", held=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.sqlite_only
def test_every_copy_converges_and_no_record_leaves_its_audience(
    home, machine, monkeypatch, tmp_path, seed
):
    monkeypatch.setattr(pages, "PAGE_RECORDS", 7)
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
            acts = ["close", "reopen", "pin", *["forget"] * (written[id][0] == who)]
            with one.open(as_person=True) as memory, suppress(NotFound, Invalid):
                getattr(memory, act := rng.choice(acts))(id)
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
