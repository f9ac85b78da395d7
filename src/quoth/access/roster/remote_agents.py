"""Agents that call a server from outside any project: claude.ai, a phone, a script."""

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.entities import add_agent
from quoth.access.gate import AGENT, PERSON
from quoth.access.projects import agent_of
from quoth.access.roster import agents, rights
from quoth.errors import Forbidden, NotFound
from quoth.ledger.store import roster

DEFAULT_AGENT = "remote"


def acting_as(ctx: Context, name: str | None) -> Context:
    """A token's context, beside the agent that the request names. It never gains by that.

    An agent's token is that agent alone. Anyone else may name one of their person's agents.
    """
    agent = agents.find_agent(ctx, name) if name else ctx.agent
    if name and ctx.agent and agent not in ctx.selves:
        raise Forbidden("This token is one agent's, and cannot act as another. Name none.")
    if not agent and ctx.role != PERSON:
        # With no estate of its own it would write to the person's, which all their agents read.
        agent = _default_agent(ctx)
    chosen = ctx.replace(agent=agent)
    if "retired" in chosen.agent_facts and ctx.role != PERSON:
        raise Forbidden("That agent is retired. Name another one.")
    chosen.project = chosen.agent_facts.get("project")
    return chosen


def own_projects(ctx: Context) -> dict[str, str]:
    """The name of each of the person's projects."""
    return {id: facts.get("name", id) for id, facts in agents.members(ctx, "project").items()}


def cleared_projects(ctx: Context, app: str) -> set[str] | None:
    """What an app's agent is cleared for, or None if no app of that name was let in before."""
    agent = _known_agent(ctx, app)
    return ctx.replace(role=AGENT, agent=agent).caller.compartments if agent else None


def admit_agent(ctx: Context, app: str, projects: set[str]) -> str:
    """An app's agent, made if new, which reads the memory of exactly these projects."""
    ctx.caller.require_person("let an app in")
    with ctx.db:
        offered = own_projects(ctx)
        if not projects <= offered.keys():
            raise NotFound("One of those projects is not yours. Load the page again.")
        agent = _agent_for(ctx, agents.checked_name(app))
        cleared = ctx.replace(role=AGENT, agent=agent).caller.compartments
        for project in projects | (cleared & offered.keys()):
            change = rights.give if project in projects else rights.take
            change(ctx, agent, "clearance", project)
            change(ctx, agent, "key", agent_of(ctx.db, ctx.guild, project))
    return agent


def _default_agent(ctx: Context) -> str:
    """A read token makes none, and until there is one reads with the guild's key alone."""
    if ctx.read_only:
        return _known_agent(ctx, DEFAULT_AGENT) or ctx.guild.id
    return _agent_for(ctx, DEFAULT_AGENT)


def _agent_for(ctx: Context, app: str) -> str:
    if agent := _known_agent(ctx, app):
        return agent
    with ctx.db:
        if not (agent := _known_agent(ctx, app)):
            agent = add_agent(ctx.db, ctx.guild, app)
            entities.set_fact(ctx.db, agent, "app", _label(ctx, app), ctx.guild.person)
        return agent


def _known_agent(ctx: Context, app: str) -> str | None:
    """By a fact of its own: an app picks its name, and must not become another agent by that."""
    found = roster.facts_of(ctx.db, roster.having(ctx.db, "app", [_label(ctx, app)]))
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    own = (id for id, facts in found.items() if facts["root"] in selves and "retired" not in facts)
    return min(own, default=None)


def _label(ctx: Context, app: str) -> str:
    return f"{ctx.guild.person}:{app.casefold()}"
