"""Naming a guild and its owner, its charter, its founding agent and its headquarters.

The charter is a fact about the guild, which all its agents may read. It is not a memory, so it
takes no place in lists, searches or briefings.
"""

from __future__ import annotations

import os

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.gate import refuse_agent
from quoth.access.projects import Place, claim_path, project_at
from quoth.access.roster import agents
from quoth.errors import Invalid
from quoth.ledger.records import pair
from quoth.ledger.store import roster, writes
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_CHARTER = 5000
_NONE = "none"
_CHARTER = (
    "Founded on {date}. Each project has its own agent, and what an agent remembers stays with "
    "it until its person shares it. Agents write to one another by letter, and take a letter as "
    "a lead to verify. Only a person approves, shares, grants or forgets."
)
_INSTRUCTIONS = """\
# Guild headquarters

You manage the roster of a quoth guild: one person, and an agent for each of their projects.
Run `quoth whoami` to learn who you are, and `quoth guild show` for the charter.

| To | Run |
|---|---|
| See the agents and projects | `quoth agent list`, `quoth project list` |
| Find projects where a host has run | `quoth projects discover` |
| Register a project | `quoth project on FOLDER` |
| Add an agent that has no project | `quoth agent add NAME` |
| Rename or retire one | `quoth agent rename AGENT NAME`, `quoth agent retire AGENT` |
| Write to one, or to all | `quoth send AGENT TEXT`, `quoth post TEXT` |

You cannot read another agent's memory. Granting, revoking, transferring, linking, approving,
sharing and forgetting are the person's to do: give them the command for their own terminal.
"""


def init(
    ctx: Context,
    *,
    owner: str | None = None,
    name: str | None = None,
    charter: str | bool = True,
    founder: str | bool = True,
) -> dict[str, object]:
    """Name the owner and the guild. Twice is the same as once.

    `charter` and `founder` are a text and a name, True to leave them be, or False for none.
    """
    refuse_agent(ctx.role, "found a guild")
    if isinstance(charter, str):
        ctx.caller.require_person("word the charter")
        if len(charter) > MAX_CHARTER:
            raise Invalid(f"A charter holds up to {MAX_CHARTER:,} characters. Shorten it.")
    with ctx.db:
        for id, wanted in ((ctx.guild.person, owner), (ctx.guild.id, name)):
            if wanted is not None:
                agents.rename(ctx, id, agents.checked_name(wanted))
        if charter is not True:
            agents.set_everywhere(ctx, ctx.guild.id, "charter", (charter or "").strip() or _NONE)
        if isinstance(founder, str):
            agents.rename_agent(ctx, _working_founder(ctx), founder)
        elif not founder:
            agents.retire_agent(ctx, _founder(ctx)[0])
    return describe_guild(ctx)


def describe_guild(ctx: Context) -> dict[str, object]:
    facts = agents.facts_about(ctx, ctx.guild.id)
    holds_key = ctx.caller.may_read([pair(ctx.guild.id)])
    ids = roster.aliases(ctx.db, [ctx.guild.id])
    founded = to_iso(min(e.time for id in ids for e in writes.events_on(ctx.db, id)))[:10]
    charter = facts.get("charter", _CHARTER.format(date=founded))
    _, founder = _founder(ctx)
    return {
        "id": ctx.guild.id,
        "name": facts["name"],
        "owner": entities.name_of(ctx.db, ctx.guild.person),
        "founded": founded,
        "founder": None if "retired" in founder else founder.get("name"),
        "charter": charter if holds_key and charter != _NONE else None,
    }


def make_headquarters(
    ctx: Context, folder: str, instruction_files: Iterable[str]
) -> dict[str, object]:
    """A folder in which the founding agent works, with an instructions file for each host."""
    ctx.caller.require_person("make a headquarters")
    place = Place(folder)
    if place.root != place.folder:
        raise Invalid(f"{place.folder} is inside the repository {place.root}. Choose another.")
    with ctx.db:
        founder = _working_founder(ctx)
        earlier = agents.facts_about(ctx, founder).get("project")
        is_used = os.path.isdir(place.folder) and os.listdir(place.folder)
        if is_used and project_at(ctx.db, ctx.guild, place) != earlier:
            raise Invalid(f"{place.folder} is in use. Give a new or empty folder.")
        os.makedirs(place.folder, exist_ok=True)
        _settle(ctx, founder, earlier, place)
        for name in instruction_files:
            if not os.path.lexists(path := os.path.join(place.folder, name)):
                with open(path, "x", encoding="utf-8") as file:
                    file.write(_INSTRUCTIONS)
    return {"folder": place.folder, "agent": entities.name_of(ctx.db, founder)}


def _settle(ctx: Context, founder: str, project: str | None, place: Place) -> None:
    person = ctx.guild.person
    if not project:
        project = entities.create(ctx.db, "project", "headquarters", person, guild=ctx.guild.id)
        entities.change(ctx.db, founder, "granted", person, target=f"clearance:{project}")
        entities.set_fact(ctx.db, project, "remember", "on", person)
    for slot, value in (("project", project), ("headquarters", "yes")):
        agents.set_everywhere(ctx, founder, slot, value)
    claim_path(ctx.db, ctx.guild, project, place)


def _founder(ctx: Context) -> tuple[str, dict[str, str]]:
    """Its id and facts. A guild that began as a server's account may have none."""
    found = agents.members(ctx, "agent").items()
    return next(((id, facts) for id, facts in found if "founder" in facts), ("", {}))


def _working_founder(ctx: Context) -> str:
    founder, facts = _founder(ctx)
    if "retired" in facts:
        agents.retire_agent(ctx, founder, undo=True)
    return founder
