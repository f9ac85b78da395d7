"""When ledgers that were used apart meet, the same person, guild, project or agent has two ids."""

from __future__ import annotations

from quoth.access import entities
from quoth.access.context import Context
from quoth.ledger.store import roster, writes


def link(ctx: Context, own: str, other: str) -> None:
    if other not in roster.aliases(ctx.db, [own]):
        entities.change(ctx.db, own, "linked", ctx.person or ctx.guild.person, target=other)


def link_duplicates(ctx: Context) -> None:
    """Make one project of those that are the same repository, with one agent."""
    guilds = roster.aliases(ctx.db, [ctx.guild.id])
    members = roster.facts_of(ctx.db, roster.having(ctx.db, "guild", guilds))
    marks = {
        id: _marks(ctx, id, facts) for id, facts in members.items() if facts["type"] == "project"
    }
    _link_same(ctx, marks)
    agents = {id: f for id, f in members.items() if f["type"] == "agent" and "retired" not in f}
    roles = {id: [_role(ctx, facts)] for id, facts in agents.items()}
    _link_same(ctx, roles | {id: ["founder"] for id, f in members.items() if "founder" in f})
    _rename_namesakes(ctx, agents)


def _rename_namesakes(ctx: Context, agents: dict[str, dict[str, str]]) -> None:
    """Agents that share only a name stay apart, since one would read the other's memory.

    A project's agent keeps the name, else the oldest. A token knows its agent by id.
    """
    named: dict[str, list[str]] = {}
    for id, facts in agents.items():
        if "name" in facts and id == min(roster.aliases(ctx.db, [id])):
            named.setdefault(facts["name"].casefold(), []).append(id)
    for ids in (ids for ids in named.values() if len(ids) > 1):
        ids.sort(key=lambda id: ("project" not in agents[id], writes.events_on(ctx.db, id)[0].seq))
        for id in ids[1:]:
            name = entities.free_name(ctx.db, ctx.guild, agents[id]["name"])
            for alias in roster.aliases(ctx.db, [id]):
                entities.change(ctx.db, alias, "renamed", ctx.person or ctx.guild.person, text=name)


def _marks(ctx: Context, project: str, facts: dict[str, str]) -> list[object]:
    """What would make another project the same one: its origin, or else its path and history."""
    if urls := roster.targets(facts, "url:"):
        split_from = roster.facts_of(ctx.db, roster.targets(facts, "apart:")).values()
        return [url for url in urls if not any(f"url:{url}" in other for other in split_from)]
    commit = min(roster.targets(facts, "commit:"), default="")
    return [(place.partition(":")[2], commit) for place in roster.targets(facts, "path:")]


def _role(ctx: Context, facts: dict[str, str]) -> object:
    """Agents of one project are one; so are two with no project that a person named alike.

    An app or a chat's sender picks its own name, so that makes it no one else.
    """
    if "project" in facts:
        return min(roster.aliases(ctx.db, [facts["project"]]))
    return facts.get("seat") or facts.get("app") or ("named", facts.get("name"))


def _link_same(ctx: Context, marks: dict[str, list[object]]) -> None:
    first: dict[object, str] = {}
    for id in sorted(marks):
        for mark in marks[id]:
            if first.setdefault(mark, id) != id:
                link(ctx, first[mark], id)
