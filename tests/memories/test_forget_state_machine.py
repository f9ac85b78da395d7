"""Remember, repeat, supersede, forget, undo, re-ingest, backup and restore, against a model.

The model knows no events or tombstones. It keeps who said each statement and what replaced it,
and after a restore it goes back to a copy of itself and makes the later erasures again.
"""

import copy
import os
import random
from dataclasses import dataclass, field

import pytest
from basics import files_holding
from transcripts import Claude

import quoth
from quoth.access.context import open_context
from quoth.memories import lifecycle, write
from quoth.sharing.backup import backup, restore

STEPS = 45


@dataclass
class Statement:
    word: str
    kind: str
    sessions: list  # that said it, the first first
    replaces: list = field(default_factory=list)  # all the earlier words of its chain
    replaced_in: str | None = None  # the session on whose word it replaces them
    closed_in: str | None = None


@dataclass
class Model:
    statements: dict = field(default_factory=dict)
    turns: dict = field(default_factory=dict)  # each word said in passing, with its session
    undone: set = field(default_factory=set)

    def live(self):
        replaced = {w for s in self.statements.values() if s.replaced_in for w in s.replaces}
        return [s for s in self.statements.values() if s.word not in replaced and not s.closed_in]

    def forget(self, word):
        self.statements.pop(word, None)
        self.turns.pop(word, None)

    def undo(self, session):
        self.undone.add(session)
        self.turns = {word: own for word, own in self.turns.items() if own != session}
        for statement in list(self.statements.values()):
            statement.sessions = [own for own in statement.sessions if own != session]
            if statement.closed_in == session:
                statement.closed_in = None
            if statement.replaced_in == session:
                statement.replaced_in = None
            if not statement.sessions:
                del self.statements[statement.word]


def text_of(word, kind):
    return f"Always use the {word} mirror." if kind == "rule" else f"Mind {word}"


class Machine:
    def __init__(self, seed, project, home):
        self.chance, self.project, self.home = random.Random(seed), project, home
        self.model, self.saved, self.erasures = Model(), None, []
        self.transcripts, self.words, self.kept_out = {}, [], []

    def new_word(self):
        self.words.append(f"zq{''.join(self.chance.choices('abcdefghik', k=8))}")
        return self.words[-1]

    def session(self):
        if len(self.transcripts) < 3:
            new = Claude(self.project)
            self.transcripts[new.id] = new
        return self.transcripts[self.chance.choice(list(self.transcripts))]

    def live(self, *kinds):
        found = [s for s in self.model.live() if not kinds or s.kind in kinds]
        return self.chance.choice(found) if found else None

    def id_of(self, statement):
        with quoth.open() as agent:
            [id] = [m.id for m in agent.list(statement.kind) if statement.word in m.text]
        return id

    def type(self, session, text):
        with quoth.open() as agent:
            agent.ingest([session.user(text).agent("Fine.").path])

    def state(self, session, word, kind):
        if kind == "rule":
            self.type(session, text_of(word, kind))
        else:
            with open_context("python", session=session.id) as ctx:
                write.remember(ctx, [text_of(word, kind)], kind=kind)

    def erase(self, change, argument, **what):
        with quoth.open(as_person=True) as person:
            before = {s.word for s in self.model.live()}
            plan = person.forget(dry_run=True, **what)
            person.forget(seal=plan["seal"], **what)
        change(self.model, argument)
        self.erasures.append((change, argument))
        named = " ".join(memory["text"] for memory in plan["returning"] + plan["kept"])
        assert all(s.word in named for s in self.model.live() if s.word not in before)

    # The steps

    def remember(self):
        session, word = self.session(), self.new_word()
        kind = self.chance.choice(["rule", "gotcha", "gotcha", "todo"])
        self.state(session, word, kind)
        self.model.statements[word] = Statement(word, kind, [session.id])

    def repeat(self):
        if (statement := self.live()) and (session := self.session()).id not in statement.sessions:
            self.state(session, statement.word, statement.kind)
            statement.sessions.append(session.id)

    def talk(self):
        session, word = self.session(), self.new_word()
        again = self.chance.choice(self.kept_out or [""])
        self.type(session, f"Why is {word} so slow {again} today?")
        self.model.turns[word] = session.id

    def supersede(self):
        if old := self.live("gotcha"):
            session, word = self.session().id, self.new_word()
            with open_context("python", session=session) as ctx:
                lifecycle.supersede(ctx, self.id_of(old), text_of(word, "gotcha"))
            earlier = [old.word, *(old.replaces if old.replaced_in else ())]
            self.model.statements[word] = Statement(word, "gotcha", [session], earlier, session)

    def close(self):
        if todo := self.live("todo"):
            session = self.session().id
            with open_context("python", session=session) as ctx:
                lifecycle.close(ctx, self.id_of(todo))
            todo.closed_in = session

    def forget_id(self):
        if statement := self.live():
            self.erase(Model.forget, statement.word, id=self.id_of(statement))

    def forget_text(self):
        if known := [*self.model.statements, *self.model.turns]:
            self.kept_out.append(word := self.chance.choice(known))
            self.erase(Model.forget, word, text=word)

    def undo(self):
        said = {own for s in self.model.statements.values() for own in s.sessions[:1]}
        if sessions := [id for id in self.transcripts if id in said]:
            del self.transcripts[session := self.chance.choice(sessions)]
            self.erase(Model.undo, session, session=session)

    def ingest_again(self):
        """Under another name, so that no bookmark spares the files a second reading."""
        for path in sorted(self.project.parent.glob("user/.claude/projects/*/*.jsonl")):
            twin = self.project.parent / f"{self.chance.random()}.jsonl"
            twin.write_bytes(path.read_bytes())
            with quoth.open() as agent:
                agent.ingest([twin])

    def back_up(self):
        with open_context("python", as_person=True) as ctx:
            if ctx.db.dialect == "sqlite":
                path = backup(ctx, self.project.parent / f"{self.chance.random()}.db")
                files = {one.path: one.path.read_bytes() for one in self.written()}
                self.saved, self.erasures = (path, copy.deepcopy(self.model), files), []

    def written(self):
        return [one for one in self.transcripts.values() if one.path.exists()]

    def restore(self):
        if not self.saved:
            return
        path, model, files = self.saved
        if self.chance.random() < 0.5:
            with (self.home / "quoth.db").open("r+b") as file:
                file.write(bytes(100))
        os.remove(restore(None, "person", path))
        self.model = copy.deepcopy(model)
        for change, argument in self.erasures:
            change(self.model, argument)
        for one in self.written():  # what was typed since is lost with the machine
            one.path.write_bytes(files.get(one.path, b""))

    def check(self):
        with quoth.open() as agent:
            live = sorted(m.text for m in agent.list(limit=999) if m.kind != "summary")
            said = " ".join(turn.text for turn in agent.recent_turns(999))
        assert live == sorted(text_of(s.word, s.kind) for s in self.model.live())
        assert all(word in said for word in self.model.turns)
        for word in set(self.words) - {*self.model.statements, *self.model.turns}:
            assert word not in said and files_holding(self.home, word) == []


WEIGHTS = {
    Machine.remember: 5,
    Machine.repeat: 6,
    Machine.talk: 2,
    Machine.supersede: 4,
    Machine.close: 1,
    Machine.forget_id: 1,
    Machine.forget_text: 1,
    Machine.undo: 2,
    Machine.ingest_again: 1,
    Machine.back_up: 1,
    Machine.restore: 1,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("QUOTHTEST_SEEDS", "6"))))
def test_nothing_forgotten_returns_and_nothing_else_is_lost(seed, project, home):
    machine = Machine(seed, project, home)
    for step in machine.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        print(step.__name__)
        step(machine)
        machine.check()
