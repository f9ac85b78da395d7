"""Agents that call a server from outside any project: claude.ai, a phone, a script."""

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.gate import AGENT, PERSON
from quoth.access.guild import add_agent
from quoth.access.projects import agent_of
from quoth.model.errors import Forbidden, Invalid, NotFound
from quoth.store import roster

DEFAULT_AGENT = "remote"
_MAX_NAME = 64


def acting_as(ctx: Context, name: str | None) -> Context:
    """A token's context, beside the agent that the request names. It never gains by that.

    An agent's token is that agent alone. Anyone else may name one of their person's agents.
    """
    agent = ctx.agent
    if name:
        agent = entities.find(ctx.db, "agent", name, roster.aliases(ctx.db, [ctx.guild.person]))
        if ctx.agent and agent not in roster.aliases(ctx.db, [ctx.agent]):
            raise Forbidden("This token is one agent's, and cannot act as another. Name none.")
    elif not agent and ctx.role != PERSON:
        # With no estate of its own it would write to the person's, which all their agents read.
        agent = _named_agent(ctx, DEFAULT_AGENT)
    facts = roster.facts(ctx.db, agent) if agent else {}
    if "retired" in facts and ctx.role != PERSON:
        raise Forbidden("That agent is retired. Name another one.")
    return ctx.again(agent=agent, project=facts.get("project"))


def own_projects(ctx: Context) -> dict[str, str]:
    """The name of each of the person's projects. One that has several ids comes once."""
    owned = roster.having(ctx.db, "root", roster.aliases(ctx.db, [ctx.guild.person]))
    found: dict[str, str] = {}
    for id, facts in sorted(roster.facts_of(ctx.db, owned).items()):
        if facts["type"] == "project" and roster.aliases(ctx.db, [id]).isdisjoint(found):
            found[id] = facts.get("name", id)
    return found


def cleared_projects(ctx: Context, name: str) -> set[str] | None:
    """What the agent of this name is cleared for, or None if there is no such agent yet."""
    agent = _find(ctx, name)
    return ctx.again(role=AGENT, agent=agent).caller.compartments if agent else None


def admit_agent(ctx: Context, name: str, projects: set[str]) -> str:
    """The agent of this name, made if new, reading the memory of exactly these projects."""
    ctx.caller.require_person("let an app in")
    name = name.strip()
    if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
        raise Invalid(f"An agent's name is 1 to {_MAX_NAME} printable characters.")
    with ctx.db:
        offered = own_projects(ctx)
        if not projects <= offered.keys():
            raise NotFound("One of those projects is not yours. Load the page again.")
        agent = _named_agent(ctx, name)
        held = roster.facts(ctx.db, agent)
        for project in offered:
            action = "granted" if project in projects else "revoked"
            for right in (f"clearance:{project}", f"key:{agent_of(ctx.db, ctx.guild, project)}"):
                if (f"right:{right}" in held) != (project in projects):
                    entities.change(ctx.db, agent, action, ctx.caller.id, target=right)
    return agent


def _named_agent(ctx: Context, name: str) -> str:
    if agent := _find(ctx, name):
        return agent
    with ctx.db:
        if not (agent := _find(ctx, name)):
            agent = add_agent(ctx.db, ctx.guild, name)
            # Its name gets a number if a project has it, and may be changed later.
            entities.set_fact(ctx.db, agent, "remote", _label(ctx, name), ctx.guild.person)
        return agent


def _find(ctx: Context, name: str) -> str | None:
    """The working agent that was made for apps of this name. Never a project's, nor another's."""
    found = roster.facts_of(ctx.db, roster.having(ctx.db, "remote", [_label(ctx, name)]))
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    own = (id for id, facts in found.items() if facts["root"] in selves and "retired" not in facts)
    return min(own, default=None)


def _label(ctx: Context, name: str) -> str:
    return f"{ctx.guild.person}:{name.strip().casefold()}"
