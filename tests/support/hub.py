"""A server without its HTTP, which can be backed up and restored on either database."""

import json
import random
from contextlib import closing

from databases import ON_POSTGRES

from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.access.roster import teams
from quoth.access.roster.accounts import open_account
from quoth.errors import Unavailable
from quoth.ledger.records import new_id
from quoth.ledger.store import reads
from quoth.ledger.store.sqlite import Sqlite
from quoth.sharing.backup import backup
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


class Office:
    """Ada, an admin, and her colleagues, cleared for one project. `ada2` is a second laptop."""

    def __init__(self, home, machine, *names):
        self.hub = Hub(home, random.Random(0))
        with self.hub.as_("ada") as ada:
            self.team = teams.create_team(ada, "team", "ada")
            teams.add_project(ada.replace(), self.team, "shop", "example.com/team/shop")
        for person in sorted({name.rstrip("2") for name in names} - {"ada"}):
            self.admit(person)
        self.machines = {name: machine(name) for name in names}
        self.sync(*names)

    def sync(self, *names):
        """Returns the last one's report."""
        return [self.machines[name].sync(self.hub.line(name.rstrip("2"))) for name in names][-1]

    def as_person(self, name):
        return self.machines[name].open(as_person=True)

    def share(self, name, text, **options):
        return self.machines[name].remember(text, as_person=True, scope="team", **options).id

    def admit(self, person):
        with self.hub.as_("ada") as ada, self.hub.as_(person) as them:
            teams.invite(ada, self.team, them.person, person)
            if teams.invitations(them):
                teams.join(them, "team")
            teams.set_clearance(ada, self.team, person, "shop", held=True)

    def revoke(self, person):
        with self.hub.as_("ada") as ada:
            teams.set_clearance(ada, self.team, person, "shop", held=False)

    def remove(self, person):
        with self.hub.as_("ada") as ada:
            teams.remove_member(ada, self.team, person)

    def states(self, name):
        """The status and pin of each memory that a machine holds, by its text."""
        with self.machines[name].context() as ctx:
            found = reads.everything(ctx.db, range(1000))
            return {r.text: (r.status, r.pinned) for r in found if r.type == "memory" and r.text}
