"""The guild's agents: finding, adding, renaming and retiring them."""

from __future__ import annotations

from quoth.access import entities
from quoth.access.entities import add_agent
from quoth.access.gate import AGENT, granted, merged_facts
from quoth.errors import Forbidden, Invalid
from quoth.ledger.store import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from quoth.access.context import Context

    class AgentInfo(TypedDict, total=False):
        """An agent as doors show it. Whoever does not manage it gets the first three only."""

        id: str
        name: str
        retired: bool
        about: str
        project: str | None
        project_id: str | None
        successor: str | None
        headquarters: bool
        keys: list[str]
        clearances: list[str]


MAX_NAME = 64


def manages(ctx: Context) -> bool:
    """Whether the caller may manage the roster: a person, their script, or headquarters."""
    if ctx.caller.is_person or ctx.in_chat:
        return ctx.caller.is_person
    is_local_script = ctx.role != AGENT and ctx.place is not None
    return is_local_script or "headquarters" in ctx.agent_facts


def require_manager(ctx: Context, action: str) -> None:
    if not manages(ctx):
        raise Forbidden(
            f"This agent cannot {action}. Ask the user to, in their own terminal, "
            "or to open an agent in the folder that `quoth guild home` makes."
        )


def find(ctx: Context, type: str, wanted: str) -> str:
    """One of the guild's own agents, projects, chats or people, by name or id."""
    return entities.find(ctx.db, type, wanted.strip(), roster.aliases(ctx.db, [ctx.guild.person]))


def find_agent(ctx: Context, wanted: str, *, working: bool = False) -> str:
    agent = find(ctx, "agent", wanted)
    if working and "retired" in facts_about(ctx, agent):
        raise Invalid(f"The agent {wanted!r} is retired. `quoth agent list` names the others.")
    return agent


def facts_about(ctx: Context, id: str) -> dict[str, str]:
    return merged_facts(ctx.db, roster.aliases(ctx.db, [id]))


def members(ctx: Context, type: str) -> dict[str, dict[str, str]]:
    """The guild's entities of one type, each once whatever its aliases, in order of name."""
    owned = roster.having(ctx.db, "root", roster.aliases(ctx.db, [ctx.guild.person]))
    found = {id: f for id, f in roster.facts_of(ctx.db, owned).items() if f["type"] == type}
    linked = {t for facts in found.values() for t in roster.targets(facts, "link:")}
    for selves in (roster.aliases(ctx.db, [id]) for id in linked):
        for alias in selves:
            found.pop(alias, None)
        found[min(selves)] = merged_facts(ctx.db, selves)
    return dict(sorted(found.items(), key=lambda item: (item[1].get("name", ""), item[0])))


def list_agents(ctx: Context) -> list[AgentInfo]:
    """An agent learns the names that it can write to; whoever manages them, the rest too."""
    found = {} if ctx.in_chat else members(ctx, "agent")
    if not manages(ctx):
        named = {id: facts for id, facts in found.items() if "seat" not in facts}
        return [_named(id, facts) for id, facts in named.items()]
    return [_described(ctx, id, facts) for id, facts in found.items()]


def describe_agent(ctx: Context, id: str) -> AgentInfo:
    return _described(ctx, id, facts_about(ctx, id))


def create_agent(ctx: Context, name: str, about: str = "") -> AgentInfo:
    """A named agent with no project. It reads what the guild shares, until it is granted more."""
    require_manager(ctx, "add an agent")
    with ctx.db:
        id = add_agent(ctx.db, ctx.guild, _free_name(ctx, name))
        entities.set_fact(ctx.db, id, "about", about.strip(), ctx.caller.id)
    return describe_agent(ctx, id)


def rename_agent(ctx: Context, agent: str, name: str) -> AgentInfo:
    require_manager(ctx, "rename an agent")
    with ctx.db:
        id = find_agent(ctx, agent)
        if facts_about(ctx, id).get("name") != name.strip():
            rename(ctx, id, _free_name(ctx, name, id))
    return describe_agent(ctx, id)


def retire_agent(ctx: Context, agent: str, *, undo: bool = False) -> AgentInfo:
    """A retired agent reads and writes nothing. Its estate stays, for its person or a successor."""
    require_manager(ctx, "retire an agent")
    if undo:  # that gives it back its keys
        ctx.caller.require_person("bring an agent back")
    with ctx.db:
        id = find_agent(ctx, agent)
        set_everywhere(ctx, id, "retired", "" if undo else "yes")
    return describe_agent(ctx, id)


def follow(ctx: Context, topic: str, on: bool = True) -> list[str]:
    """Have a topic's posts delivered to the agent, or stop that. Returns what it follows."""
    topic = checked_name(topic).lower()
    if not ctx.agent or ctx.in_chat:
        raise Invalid("Topics are followed by an agent. Run this in its project, or pass --agent.")
    set_everywhere(ctx, ctx.agent, f"follows:{topic}", "yes" if on else "")
    return topics_of(ctx.replace())


def topics_of(ctx: Context) -> list[str]:
    """An agent follows its own name, its project's, and the topics it has chosen."""
    names = [entities.name_of(ctx.db, id) for id in (ctx.agent, ctx.project) if id]
    return sorted({*map(str.lower, names), *roster.targets(ctx.agent_facts, "follows:")})


def whoami(ctx: Context) -> dict[str, Any]:
    """The caller, its guild, and the agent it works as or beside, with that agent's rights."""
    ids = {"agent": ctx.agent, "project": ctx.project, "person": ctx.person, "chat": ctx.chat}
    found: dict[str, Any] = {"role": ctx.role}
    for what, id in (ids | {"guild": ctx.guild.id}).items():
        found |= {what: id and entities.name_of(ctx.db, id), f"{what}_id": id}
    rights = _described(ctx, ctx.estate, ctx.agent_facts if not ctx.in_chat else {})
    return found | {
        **{
            name: value
            for name, value in rights.items()
            if name in ("about", "keys", "clearances", "headquarters")
        },
        "topics": topics_of(ctx),
        "remembering": ctx.remembering,
    }


def rename(ctx: Context, id: str, name: str) -> None:
    for alias in roster.facts_of(ctx.db, roster.aliases(ctx.db, [id])):
        if entities.name_of(ctx.db, alias) != name:
            entities.change(ctx.db, alias, "renamed", ctx.caller.id, text=name)


def set_everywhere(ctx: Context, id: str, slot: str, value: str) -> None:
    """Set a fact under each of an entity's ids."""
    with ctx.db:
        for alias in roster.facts_of(ctx.db, roster.aliases(ctx.db, [id])):
            entities.set_fact(ctx.db, alias, slot, value, ctx.caller.id)


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise Invalid(f"A name is 1 to {MAX_NAME} printable characters.")
    return name


def _free_name(ctx: Context, name: str, renamed: str = "") -> str:
    name = checked_name(name)
    own = facts_about(ctx, renamed).get("name", "").casefold()
    taken = {facts.get("name", "").casefold() for facts in members(ctx, "agent").values()}
    if name.casefold() in taken - {own}:
        raise Invalid(f"There is an agent {name!r} already. Choose another name.")
    return name


def _named(id: str, facts: dict[str, str]) -> AgentInfo:
    return {"id": id, "name": facts.get("name", ""), "retired": "retired" in facts}


def _described(ctx: Context, id: str, facts: dict[str, str]) -> AgentInfo:
    def name(slot: str) -> str | None:
        return entities.name_of(ctx.db, facts[slot]) if slot in facts else None

    def names(right: str) -> list[str]:
        return sorted({entities.name_of(ctx.db, id) for id in granted(ctx.db, facts, right)})

    return {
        **_named(id, facts),
        "about": facts.get("about", ""),
        "project": name("project"),
        "project_id": facts.get("project"),
        "successor": name("successor"),
        "headquarters": "headquarters" in facts,
        "keys": names("key"),
        "clearances": names("clearance"),
    }
