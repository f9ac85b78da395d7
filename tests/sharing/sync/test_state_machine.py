"""Team changes, stale machines and server restores, against a model that shares no code."""

import os
import random
from dataclasses import dataclass, field

import pytest
from hub import Office

import quoth

MACHINES = ("ada", "ada2", "bob", "bob2", "cy")
STRENGTH = {"close": 0, "supersede": 1, "reopen": 2, "unpin": 0, "pin": 1}
STATUS = {"close": "closed", "supersede": "superseded", "reopen": "live"}


@dataclass(frozen=True, eq=False)
class Act:
    what: str  # `write`, `forget` or one of STRENGTH
    text: str  # the memory's
    person: str
    knew: frozenset


@dataclass
class Copy:
    rights: dict  # by person: (how many changes it has heard of, `cleared`, `revoked` or `removed`)
    acts: set = field(default_factory=set)  # that a server has accepted
    unsent: list = field(default_factory=list)
    erased_here: set = field(default_factory=set)

    def clears(self, person):
        return self.rights[person][1] == "cleared"

    def has(self, text):
        return any((act.what, act.text) == ("write", text) for act in self.acts)

    def states(self):
        known = {*self.acts, *self.unsent}
        gone = self.erased_here | {act.text for act in known if act.what == "forget"}

        def winner(text, rivals):
            acts = [act for act in known if act.text == text and act.what in rivals]
            last = [act for act in acts if not any(act in other.knew for other in acts)]
            return max((act.what for act in last), key=STRENGTH.get, default=None)

        return {
            text: (
                STATUS.get(winner(text, STATUS), "live"),
                winner(text, ("pin", "unpin")) == "pin",
            )
            for text in {act.text for act in known if act.what == "write"} - gone
        }


class Model:
    """A team's memory changes only by a present right, and what was once accepted is never lost."""

    def __init__(self):
        cleared = dict.fromkeys(("ada", "bob", "cy"), (0, "cleared"))
        self.server = Copy(dict(cleared))
        self.copies = {name: Copy(dict(cleared)) for name in MACHINES}
        self.authors, self.backups = {}, []

    def act(self, name, what, text):
        copy, person = self.copies[name], name.rstrip("2")
        self.authors.setdefault(text, person)
        copy.unsent.append(Act(what, text, person, frozenset({*copy.acts, *copy.unsent})))

    def sync(self, name):
        copy, server, person = self.copies[name], self.server, name.rstrip("2")
        server.rights = {who: max(copy.rights[who], held) for who, held in server.rights.items()}
        server.acts |= {
            a for a in copy.acts if a.text not in copy.erased_here or a.what == "forget"
        }
        is_member = server.rights[person][1] != "removed"
        copy.rights |= server.rights if is_member else {person: server.rights[person]}
        if server.clears(person):
            server.acts |= set(copy.unsent)
            copy.acts, copy.unsent = copy.acts | server.acts, []
            return
        copy.erased_here |= {act.text for act in copy.unsent if act.what == "forget"}
        copy.acts |= {act for act in server.acts if act.person == person or act.what == "forget"}
        copy.acts = {act for act in copy.acts if self.authors[act.text] == person}
        own = [act for act in copy.unsent if self.authors[act.text] == person]
        copy.unsent = [act for act in own if not server.has(act.text)]

    def back_up(self):
        self.backups.append((dict(self.server.rights), set(self.server.acts)))

    def restore(self, number):
        rights, acts = self.backups[number]
        self.server = Copy(dict(rights), set(acts))


class Run:
    """Each move is made on the model and on the real stores, which must then agree."""

    def __init__(self, office, rng):
        self.office, self.rng, self.model, self.ids = office, rng, Model(), {}
        self.corrections = set()

    def sync(self, name):
        self.office.sync(name)
        self.model.sync(name)
        self.compare(name)

    def compare(self, name):
        real = self.office.states(name)
        private = {text for text in real if text.startswith("private")}
        assert private <= {f"private to {name.rstrip('2')}"}
        assert {t: real[t] for t in real.keys() - private} == self.model.copies[name].states(), name

    def write(self, name):
        if self.model.copies[name].clears(name.rstrip("2")):
            text = f"note {len(self.ids)}"
            self.ids[text] = self.office.share(name, text)
            self.model.act(name, "write", text)

    def change(self, name):
        copy, person = self.model.copies[name], name.rstrip("2")
        states = {text: state for text, state in copy.states().items() if state[0] != "superseded"}
        if not states:
            return
        own = [text for text in states if self.model.authors[text] == person]
        text = self.rng.choice(sorted([*states, *own, *own]))
        status, pinned = states[text]
        moves = ["reopen"] if status == "closed" else ["close", "unpin" if pinned else "pin"]
        may_forget = (text in own or person == "ada") and self.model.server.has(text)
        may_forget &= text not in self.corrections  # what that brings back is not modelled here
        what = self.rng.choice([*moves, *moves, "supersede", *(["forget"] if may_forget else [])])
        if what == "forget" or copy.clears(person):
            self.carry_out(name, what, text, pinned)
        else:
            with pytest.raises(quoth.Forbidden):
                self.carry_out(name, what, text, pinned)
        self.compare(name)
        if what == "forget":
            self.sync(name)

    def carry_out(self, name, what, text, pinned):
        with self.office.as_person(name) as person:
            if what == "supersede":
                new = f"note {len(self.ids)}"
                self.ids[new] = person.supersede(self.ids[text], new).id
                self.corrections.add(new)
                for step in ["write", *(["pin"] if pinned else [])]:
                    self.model.act(name, step, new)
            elif what == "unpin":
                person.pin(self.ids[text], False)
            else:
                getattr(person, what)(self.ids[text])
        self.model.act(name, what, text)

    def change_rights(self, _):
        self.sync("ada")
        person = self.rng.choice(["bob", "bob", "cy"])
        count, state = self.model.server.rights[person]
        state = self.rng.choice(["revoked", "removed"]) if state == "cleared" else "cleared"
        {
            "cleared": self.office.admit,
            "revoked": self.office.revoke,
            "removed": self.office.remove,
        }[state](person)
        self.model.server.rights[person] = count + 1, state
        self.sync("ada")

    def back_up(self, _):
        self.office.hub.back_up()
        self.model.back_up()

    def restore(self, _):
        number = self.rng.randrange(len(self.model.backups))
        self.office.hub.restore(self.office.hub.backups[number])
        self.model.restore(number)


@pytest.mark.parametrize("seed", range(int(os.environ.get("QUOTHTEST_SEEDS", "2"))))
def test_every_copy_is_what_the_model_says(home, machine, seed):
    rng = random.Random(seed)
    run = Run(Office(home, machine, *MACHINES), rng)
    run.back_up(None)
    for name in ("ada", "bob", "cy"):
        run.office.machines[name].remember(f"private to {name}")
    weights = {run.write: 6, run.change: 9, run.sync: 9, run.change_rights: 2}
    weights |= {run.back_up: 1, run.restore: 2}
    for move in rng.choices(list(weights), list(weights.values()), k=100):
        move(rng.choice(MACHINES))

    # Bob never syncs again, and the others agree all the same.
    for name in ("ada", "ada2", "cy") * 2:
        run.sync(name)
    assert run.office.states("ada") == run.office.states("ada2")
    assert len(run.ids) > 5
