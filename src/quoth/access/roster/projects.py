"""The guild's projects: listing them, switching their memory on and off, and linking two."""

from __future__ import annotations

import os

from quoth.access import entities
from quoth.access.gate import AGENT
from quoth.access.off import SWITCH, enclosing, is_off
from quoth.access.recognition import Place, Sighting, paths_of, slot, with_any
from quoth.access.roster.agents import find, members, require_manager
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.ledger.records import short
from quoth.ledger.store import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NotRequired, TypedDict

    from quoth.access.context import Context

    class ProjectInfo(TypedDict):
        id: str
        name: str
        agent: str | None
        paths: list[str]
        remembering: bool
        link: NotRequired[list[str]]  # the ids of projects that may be the same


def list_projects(ctx: Context) -> list[ProjectInfo]:
    """`link` names the projects that share a root commit with it, and so may be the same."""
    require_manager(ctx, "list the projects")
    found = members(ctx, "project")
    by_commit: dict[str, set[str]] = {}
    for id, facts in found.items():
        for commit in roster.targets(facts, "commit:"):
            by_commit.setdefault(commit, set()).add(id)
    return [
        {
            **describe(ctx, id),
            "link": sorted({p for c in roster.targets(f, "commit:") for p in by_commit[c]} - {id}),
        }
        for id, f in found.items()
    ]


def find_project(ctx: Context, wanted: str | None) -> str:
    """A project by its folder, name or id; without one, the caller's own."""
    if wanted is None:
        if not ctx.project:
            raise Invalid("Name a project, or run this in its folder.")
        return ctx.project
    try:
        return find(ctx, "project", wanted)
    except NotFound:
        if not ctx.place or not os.path.isdir(os.path.expanduser(wanted)):
            raise
    return str(ctx.at(Place(wanted)).project)


def switch(ctx: Context, project: str | None, *, on: bool) -> ProjectInfo:
    """Register a project, or stop remembering it. What is stored stays until it is forgotten."""
    require_manager(ctx, "switch a project's memory on or off")
    id = find_project(ctx, project)
    if ctx.role == AGENT and (not on or is_off(ctx.db, ctx.guild, id)):
        raise Forbidden("An agent only registers projects. Ask the user to do this in a terminal.")
    value = "on" if on else "off"
    with ctx.db:
        # Even to the value that it has: the time counts against a switch around or inside it.
        for alias in roster.facts_of(ctx.db, roster.aliases(ctx.db, [id])):
            entities.change(ctx.db, alias, "set", ctx.caller.id, target=SWITCH, text=value)
    return describe(ctx, id)


def related(ctx: Context) -> str | None:
    """A sentence on the project that this place was kept apart from, if there is one."""
    if not ctx.place or not ctx.project:
        return None
    db, guild, place = ctx.db, ctx.guild, ctx.place
    own = roster.facts(db, ctx.project)
    left = slot("left", guild, place.path)
    history = [f"commit:{commit}" for commit in roster.targets(own, "commit:")]
    home = with_any(db, guild, [slot("path", guild, os.path.realpath(os.path.expanduser("~")))])
    around = [id for id in enclosing(db, guild, ctx.project, place) if id not in home]
    # Only a parent is named, as the path names it already. The others may be another client's.
    candidates = [
        *((id, f"is inside the project {entities.name_of(db, id)}") for id in around[:1]),
        *((id, "was once another project") for id in with_any(db, guild, [left])),
        *((id, "shares its history with another project") for id in with_any(db, guild, history)),
    ]
    settled = {*roster.aliases(db, [ctx.project]), *roster.targets(own, "apart:")}
    for id, words in candidates:
        if id not in settled:
            was_here = roster.facts(db, id).get(left)
            if was_here and not Sighting(id, place.path, was_here).until:
                return (
                    "This folder was parted from a clone that has another origin. The user can "
                    "run `quoth project split` here to give it its own sessions back, or "
                    f"`quoth project link {short(id)}` if they are one."
                )
            return (
                f"This folder {words}, whose memory is kept apart. If they are one, the user "
                f"can run `quoth project link {short(id)}`."
            )
    return None


def link(ctx: Context, one: str, other: str | None = None) -> ProjectInfo:
    """Make two projects one, with one agent. `quoth project split` undoes it."""
    ctx.caller.require_person("link projects")
    with ctx.db:
        ids = [find_project(ctx, other), find_project(ctx, one)]
        if ids[0] not in roster.aliases(ctx.db, ids[1:]):
            agents = [_own_agent(ctx, project) for project in ids]
            entities.change(ctx.db, ids[0], "linked", ctx.caller.id, target=ids[1])
            if agents[0] and agents[1]:
                entities.change(ctx.db, agents[0], "linked", ctx.caller.id, target=agents[1])
    return describe(ctx, ids[0])


def _own_agent(ctx: Context, project: str) -> str | None:
    found = roster.facts_of(
        ctx.db, roster.having(ctx.db, "project", roster.aliases(ctx.db, [project]))
    )
    return min((id for id, facts in found.items() if "retired" not in facts), default=None)


def describe(ctx: Context, id: str) -> ProjectInfo:
    agent = _own_agent(ctx, id)
    return {
        "id": id,
        "name": entities.name_of(ctx.db, id),
        "agent": agent and entities.name_of(ctx.db, agent),
        "paths": paths_of(ctx.db, ctx.guild, id),
        "remembering": ctx.replace(project=id, place=None).remembering,
    }
