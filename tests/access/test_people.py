"""Chats, and a store that holds several people."""

import pytest
from guilds import texts

import quoth
from quoth.access import entities
from quoth.access.context import Context, open_context
from quoth.access.entities import add_agent, found_guild
from quoth.access.gate import AGENT, PERSON
from quoth.access.roster import agents, rights
from quoth.memories import blocks, lifecycle, review
from quoth.memories.forget import erase
from quoth.memories.letters import mail
from quoth.memories.read import list_memories
from quoth.memories.write import remember


@pytest.fixture
def owner(project):
    with open_context("python", as_person=True) as ctx:
        yield ctx


@pytest.fixture
def chats(owner):
    def made(type, name, **facts):
        return entities.create(owner.db, type, name, owner.guild.person, **facts)

    ada, bob, group = made("person", "ada"), made("person", "bob"), made("chat", "g", group="yes")
    return {
        "ada": owner.replace(role=AGENT, person=ada, chat=made("chat", "with ada")),
        "bob": owner.replace(role=AGENT, person=bob, chat=made("chat", "with bob")),
        "ada in the group": owner.replace(role=AGENT, person=ada, chat=group),
        "owner in the group": owner.replace(role=AGENT, chat=group),
        "local": owner.replace(role=AGENT),
    }


def test_what_is_stored_in_a_chat_stays_there_proposals_included(chats):
    for name, ctx in chats.items():
        remember(ctx, [name])
        remember(ctx, [name], scope="guild", kind="rule")
    for name, ctx in chats.items():
        heard = {"ada in the group", "owner in the group"} if "group" in name else {name}
        assert set(texts(list_memories(ctx))) == set(texts(review.waiting(ctx))) == heard


def test_a_persons_memory_is_never_read_in_a_group(owner, chats):
    remember(owner, ["The owner's"], scope="person")
    blocks.set_block(owner, "user", "The owner's block")
    remember(owner, ["For all"], scope="guild")
    [proposed] = remember(chats["ada"], ["Ada's"], scope="person")
    review.approve(owner.replace(), proposed.id)
    rights.give(owner, owner.agent, "key", chats["ada"].person)
    assert texts(list_memories(chats["ada"].replace())) == ["Ada's", "For all"]
    for name in ("ada in the group", "owner in the group", "bob"):
        assert texts(list_memories(chats[name].replace())) == ["For all"]
    with pytest.raises(quoth.Invalid, match="not available"):
        remember(chats["ada in the group"], ["x"], scope="person")


def test_a_chat_neither_sends_nor_receives_nor_lists_agents(owner, chats):
    mail.send(owner, "shop", "For the agent")
    ada = chats["ada"]
    assert (mail.inbox(ada), agents.list_agents(ada)) == ([], [])
    for attempt in (lambda: mail.post(ada, "x"), lambda: mail.send(ada, "shop", "x")):
        with pytest.raises(quoth.Forbidden):
            attempt()


@pytest.fixture
def bob(owner):
    """Another person, with their own guild and agent, in the same store."""
    guild = found_guild(owner.db, "bob", owner.guild.machine)
    fields = {"role": PERSON, "agent": add_agent(owner.db, guild, "desk"), "person": guild.person}
    return Context(owner.db, owner.home, owner.config, guild, **fields)


def test_another_person_runs_their_own_guild_and_sees_nothing_of_this_one(owner, bob):
    [ours] = remember(owner.replace(role=AGENT), ["quince-4471"], kind="rule")
    [theirs] = remember(bob.replace(role=AGENT), ["Bob's rule"], kind="rule")
    assert texts(review.waiting(bob)) == ["Bob's rule"]
    review.approve(bob, theirs.id)
    blocks.set_block(bob, "user", "Bob")
    assert blocks.get_block(owner, "user").text == ""
    assert [agent["name"] for agent in agents.list_agents(bob)] == ["desk"]
    assert "shop" not in str(rights.log(bob))
    assert erase.preview(bob, text="quince").is_empty
    for attempt in (
        lambda: review.approve(bob, ours.id),
        lambda: erase.preview(bob, id=ours.id),
        lambda: mail.send(bob, owner.agent, "x"),
        lambda: rights.grant(bob, "desk", keys=[owner.agent]),
        lambda: rights.transfer(bob, owner.agent, "desk"),
    ):
        with pytest.raises(quoth.NotFound):
            attempt()


def test_holding_a_key_is_not_being_its_root(owner, bob):
    [live] = remember(owner, ["Deploy on Mondays"])
    [waiting] = remember(owner.replace(role=AGENT), ["Use pnpm"], kind="rule")
    rights.give(owner, bob.person, "key", owner.agent)
    rights.give(owner, bob.person, "clearance", owner.project)
    bob = bob.replace(agent=None)
    assert texts(list_memories(bob)) == ["Deploy on Mondays"]
    for attempt in (
        lambda: review.approve(bob, waiting.id),
        lambda: review.reject(bob, waiting.id),
        lambda: review.share(bob, [live.id]),
        lambda: erase.preview(bob, id=live.id),
        lambda: rights.give(bob, bob.person, "key", owner.guild.id),
    ):
        with pytest.raises(quoth.Forbidden):
            attempt()
    plan = erase.preview(bob, text="Mondays")
    assert (plan.is_empty, plan.left) == (True, 1)
    assert lifecycle.close(bob, live.id).status == "closed"
