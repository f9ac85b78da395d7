"""Random guilds, read through every door, against a model of the gate."""

import random
import re
from collections import defaultdict

import pytest
from doors import DOORS, WORD
from guilds import chat_file

import quoth

PROJECTS, NAMED = ("shop", "ferry", "kiosk"), ("desk", "phone")
MISSING = "0123456789abcdef"


class Model:
    def __init__(self):
        self.keys = {agent: {agent, "guild", "person"} for agent in PROJECTS + NAMED}
        self.cleared = {agent: {"public", *{agent} & {*PROJECTS}} for agent in PROJECTS + NAMED}
        self.audiences = {}

    def readable(self, agent):
        keys, cleared = self.keys[agent], self.cleared[agent]
        pairs = self.audiences.items()
        return {text for text, some in pairs if any(k in keys and c in cleared for k, c in some)}


class World:
    """Does each thing to a real guild and to the model."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.model = folder, random.Random(seed), Model()
        self.ids, self.not_live, self.estates = {}, set(), defaultdict(set)
        for name in PROJECTS:
            (folder / name).mkdir()
            quoth.open(folder / name).disconnect()
        self.person = quoth.open(as_person=True, agent="shop")
        for name in NAMED:
            self.person.guild.add_agent(name)

    @property
    def working(self):
        return sorted(self.model.keys)

    def step(self):
        moves = [self.write] * 5 + [self.grant] * 4 + [self.revoke, self.share, self.approve] * 2
        self.random.choice([*moves, self.letter, self.converse, self.transfer])(
            self.random.choice(self.working)
        )

    def private(self, agent):
        return agent, agent if agent in PROJECTS else "public"

    def store(self, agent, how, *audience):
        text = f"{WORD}-{4471 + len(self.model.audiences)}"
        self.model.audiences[text] = set(audience)
        with quoth.open(agent=agent) as client:
            record = how(client, text)
        self.ids[text] = record.id
        self.not_live |= {text} if record.status != "live" or record.type == "turn" else set()

    def write(self, agent):
        scope = self.random.choice(["private", "private", "guild", "person"])
        kind = self.random.choice(["note", "todo", "decision"])
        self.store(agent, lambda c, text: c.remember(text, kind, scope=scope), self.private(agent))

    def letter(self, agent):
        to = self.random.choice(self.working)
        self.store(agent, lambda c, text: c.send(to, text), (agent, "public"), (to, "public"))

    def converse(self, agent):
        def talk(client, text):
            client.ingest([chat_file(self.folder, f"s{len(self.ids)}", f"Is {text} ripe?")])
            found = client.search(text, deep=True, limit=99)
            return next(hit.record for hit in found if hit.turn and text in hit.text)

        if agent in PROJECTS:
            self.store(agent, talk, self.private(agent))

    def approve(self, _):
        for proposal in self.person.pending(1):
            key = "guild" if "all your projects" in proposal.audience else "person"
            self.person.approve(proposal.id)
            self.model.audiences[proposal.text].add((key, "public"))
            self.not_live.remove(proposal.text)

    def share(self, _):
        texts = [t for t, pairs in self.model.audiences.items() if len(pairs) == 1]
        if texts := [text for text in texts if text not in self.not_live]:
            text = self.random.choice(texts)
            [(_, project)] = self.model.audiences[text]
            if project != "public":
                self.person.share(self.ids[text], scope="project")
                self.model.audiences[text].add(("guild", project))

    def grant(self, agent):
        key, project = self.random.choice(PROJECTS + NAMED), self.random.choice(PROJECTS)
        self.person.guild.grant(agent, keys=[key], clearances=[project])
        self.model.keys[agent].add(key)
        self.model.cleared[agent].add(project)

    def revoke(self, agent):
        if self.random.random() < 0.5:
            key = self.random.choice(sorted({*PROJECTS, *NAMED, "guild"} - {agent}))
            self.person.guild.revoke(agent, keys=[key])
            self.model.keys[agent].discard(key)
        else:
            project = self.random.choice(sorted({*PROJECTS} - {agent}))
            self.person.guild.revoke(agent, clearances=[project])
            self.model.cleared[agent].discard(project)

    def transfer(self, agent):
        if len(self.working) > 3:
            heir = self.random.choice([other for other in self.working if other != agent])
            self.person.guild.transfer(agent, heir)
            self.estates[heir] |= {agent, *self.estates[agent]}
            self.model.keys[heir] |= self.model.keys.pop(agent) & {agent, *self.estates[agent]}
            self.model.cleared[heir] |= self.model.cleared[agent]


def shown(answer):
    return set(re.findall(rf"{WORD}-\d+", str(answer)))


def check(world, door, agent):
    readable = world.model.readable(agent)
    for name, read in door.complete.items():
        assert readable - world.not_live <= shown(read()) <= readable, (agent, name)
    hidden = {id for text, id in world.ids.items() if text not in readable}
    for name, read in door.partial.items():
        answer = str(read())
        assert shown(answer) <= readable and not any(id in answer for id in hidden), (agent, name)
    for name, read in door.by_id.items():
        missing = read(MISSING)
        for id in world.random.sample(sorted(hidden), min(len(hidden), 3)):
            assert read(id) == missing.replace(MISSING, id), (agent, name)
    for show in list(door.by_id.values())[:1]:
        for text in world.random.sample(sorted(readable), min(len(readable), 3)):
            assert text in shown(show(world.ids[text])), agent
    if door.count:
        summaries = door.complete["list"]().count('"kind": "summary"')
        assert door.count() - summaries == len(readable - world.not_live), agent


@pytest.mark.parametrize(
    ("name", "seed"),
    [*((name, n) for n, name in enumerate(DOORS)), *(("python", n) for n in (7, 8, 9))],
)
def test_every_read_agrees_with_the_model(home, tmp_path, name, seed):
    world = World(tmp_path, seed)
    with world.person:
        for _ in range(2):
            for _ in range(25):
                world.step()
            for agent in world.working:
                with DOORS[name](home, agent) as door:
                    check(world, door, agent)
    reads = [len(world.model.readable(agent)) for agent in world.working]
    assert 0 < min(reads) < len(world.ids), "this seed proves nothing"


@pytest.mark.parametrize("name", [name for name in DOORS if name not in ("hooks", "page")])
def test_an_oversized_block_gets_the_same_refusal_at_every_door(home, memory, name):
    with DOORS[name](home, "shop") as door:
        refusal = door.set_block("context", "x" * 5001)
    assert "The block 'context' holds up to 5,000 characters, and this makes 5,001." in refusal
    assert memory.block("context").text == ""
