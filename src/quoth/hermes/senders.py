"""Whose memory a Hermes conversation is.

Each sender, in each chat and workspace, is served by an agent of their own, whose fact
`seat` names them. So the gate
keeps their turns and memories apart as it does two projects'. The profile's owner is root of all.
"""

from typing import Any

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.entities import add_agent
from quoth.access.projects import Place
from quoth.errors import Forbidden
from quoth.ledger.records import derive_id
from quoth.ledger.store import roster

Origin = dict[str, Any]

_LOCAL = ("cli", "tui", "desktop", "acp")


def is_local(origin: Origin) -> bool:
    return origin["platform"] in _LOCAL and not origin["chat_id"] and not _sender(origin)


def is_known(origin: Origin) -> bool:
    """Whether the gateway said who is speaking. Anyone else reads nothing and leaves nothing."""
    return is_local(origin) or bool(_sender(origin) and (_is_direct(origin) or origin["chat_id"]))


def is_owner(ctx: Context, origin: Origin) -> bool:
    """Whether the profile's owner is speaking, where no one else can read the answer."""
    accounts = ctx.config["hermes.owner"].replace(",", " ").split()
    ids = {f"{origin['platform']}:{origin[n]}" for n in ("user_id", "user_id_alt") if origin[n]}
    return is_local(origin) or (_is_direct(origin) and not ids.isdisjoint(accounts))


def context_for_sender(base: Context, origin: Origin, *, only_stores: bool) -> Context:
    """`only_stores` is for a request that shows the model nothing that is remembered."""
    if not is_known(origin):
        raise Forbidden("The gateway did not say who is speaking, so there is no memory here.")
    ctx = base.at(Place(origin["workspace"]))
    if is_owner(ctx, origin):
        return ctx
    sender, name = _sender(origin), origin["user_name"] or _sender(origin)
    if _is_direct(origin):
        person = _entity(ctx, "person", sender, name)
        return ctx.replace(agent=_agent(ctx, sender, name), person=person)
    room = f"{origin['platform']}:{origin['chat_id']}"
    chat = _entity(ctx, "chat", room, origin["chat_name"] or room, group="yes")
    if _shares_history(origin) and not only_stores:
        sender, name = "", "everyone"
    agent = _agent(ctx, f"{sender}\n{room}", f"{name} in {origin['chat_name'] or room}")
    return ctx.replace(agent=agent, person=None, chat=chat)


def _sender(origin: Origin) -> str:
    id = origin["user_id_alt"] or origin["user_id"]  # the order in which Hermes trusts them
    return f"{origin['platform']}:{id}" if id else ""


def _is_direct(origin: Origin) -> bool:
    """A `guest` speaks in a session that another began, who will see what is said."""
    return origin["chat_type"] == "dm" and not origin.get("guest")


def _shares_history(origin: Origin) -> bool:
    """Whether what the model is shown for one sender is still before it for the next.

    The key of a session that is one sender's alone ends in that sender's id.
    """
    key, place = origin["gateway_session_key"], origin["thread_id"] or origin["chat_id"]
    return bool(origin.get("guest") or (key.endswith(f":{place}") if key else origin["thread_id"]))


def _entity(ctx: Context, type: str, address: str, name: str, **facts: str) -> str:
    slot = f"hermes-{type}"
    if not (found := roster.having(ctx.db, slot, [address])):
        with ctx.db:
            found = roster.having(ctx.db, slot, [address]) or [
                entities.create(
                    ctx.db, type, _label(name), ctx.guild.person, "", **facts, **{slot: address}
                )
            ]
    return found[0]


def _agent(ctx: Context, address: str, name: str) -> str:
    """It has no `project` fact, which would make it the workspace's own agent."""
    seat = derive_id(address, ctx.project)
    if agent := _agent_for(ctx, seat):
        return agent
    with ctx.db:
        if not (agent := _agent_for(ctx, seat)):
            agent = add_agent(ctx.db, ctx.guild, _label(name), seat=seat)
            clearance = f"clearance:{ctx.project}"
            entities.change(ctx.db, agent, "granted", ctx.guild.person, target=clearance)
    return agent


def _agent_for(ctx: Context, seat: str) -> str | None:
    agents = roster.facts_of(ctx.db, roster.having(ctx.db, "seat", [seat]))
    return min((id for id, facts in agents.items() if "retired" not in facts), default=None)


def _label(name: str) -> str:
    """Senders choose their own names, so a mark keeps one from passing for the owner's agents."""
    return "hermes:" + "-".join(name.split())[:60]
