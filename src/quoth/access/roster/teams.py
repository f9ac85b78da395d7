"""Teams: colleagues on one server who share knowledge by project.

A team is its own root. Its admins are facts of the team, a member holds its key, and each of
its projects is a compartment, matched to members' own projects by origin URL.
"""

from __future__ import annotations

from typing import TypedDict

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.policy import is_root
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.ledger.records import new_id, pair
from quoth.ledger.store import roster, writes
from quoth.system.git import normal_url


class MemberInfo(TypedDict):
    id: str
    name: str
    admin: bool
    joined: bool  # and not only invited
    projects: list[str]  # the names of those that they are cleared for


class TeamProject(TypedDict):
    id: str
    name: str
    url: str


class TeamInfo(TypedDict):
    id: str
    name: str
    members: list[MemberInfo]
    projects: list[TeamProject]


class Standing(TypedDict):
    """A person's teams, and the `id` and `name` of each that has invited them."""

    teams: list[TeamInfo]
    invitations: list[dict[str, str]]


def create_team(ctx: Context, name: str, founder_name: str) -> str:
    """A new team, of which the caller is the first admin."""
    ctx.caller.require_person("create a team")
    if not name.strip() or name.strip() in teams_of(ctx).values():
        raise Invalid("Give the team a name that none of yours has.")
    team, founder = new_id(), ctx.caller.id
    facts = {"type": "team", "root": team, f"admin:{founder}": "yes"}
    facts[f"member:{founder}"] = founder_name
    with ctx.db:
        writes.add_event(
            ctx.db, team, "created", founder, text=name.strip(), audience=[pair(team)], facts=facts
        )
        _set_right(ctx, team, founder, f"key:{team}", held=True)
    return team


def invite(ctx: Context, team: str, person: str, name: str, *, admin: bool = False) -> None:
    """Invite a person to a team.

    They hold the key only once they `join`, so no one is made to read a stranger's words.
    """
    require_admin(ctx, team)
    with ctx.db:
        entities.set_fact(ctx.db, team, f"member:{person}", name, ctx.caller.id)
        if admin:
            entities.set_fact(ctx.db, team, f"admin:{person}", "yes", ctx.caller.id)


def invitations(ctx: Context) -> dict[str, str]:
    """The names of the teams that the caller may join, by id."""
    selves = roster.aliases(ctx.db, [ctx.caller.id])
    ids = {team for id in selves for team in roster.having(ctx.db, f"member:{id}")}
    found = roster.facts_of(ctx.db, ids - ctx.caller.keys)
    return {id: facts["name"] for id, facts in found.items() if facts["type"] == "team"}


def join(ctx: Context, wanted: str) -> str:
    ctx.caller.require_person("join a team")
    with ctx.db:
        team = _one_of(invitations(ctx), wanted, "Name a team that has invited you")
        _set_right(ctx, team, find_member(ctx, team, ctx.caller.id), f"key:{team}", held=True)
    return team


def remove_member(ctx: Context, team: str, member: str) -> None:
    """What they shared stays with the team."""
    require_admin(ctx, team)
    with ctx.db:
        person = find_member(ctx, team, member)
        if roster.targets(roster.facts(ctx.db, team), "admin:") == [person]:
            raise Invalid("That is the team's only admin. Make another with `team invite --admin`.")
        for right in (f"key:{team}", *(f"clearance:{id}" for id in _projects(ctx, team))):
            _set_right(ctx, team, person, right, held=False)
        for slot in (f"member:{person}", f"admin:{person}"):
            entities.set_fact(ctx.db, team, slot, "", ctx.caller.id)


def add_project(ctx: Context, team: str, name: str, url: str) -> str:
    """A repository about which the team shares. The admin who adds it is cleared for it."""
    require_admin(ctx, team)
    slot = f"url:{normal_url(url.strip())}"
    if not name.strip() or slot == "url:":
        raise Invalid("A team's project needs a name and the repository's origin URL.")
    with ctx.db:
        for id, facts in _projects(ctx, team).items():
            if slot in facts or facts["name"] == name.strip():
                raise Invalid(f"The team already has that project, as {facts['name']} ({id}).")
        project = new_id()
        facts = {"type": "project", "root": team, "guild": team, slot: "yes"}
        audience = [pair(team)]  # members see its name, and so know what to ask for
        writes.add_event(
            ctx.db,
            project,
            "created",
            ctx.caller.id,
            text=name.strip(),
            audience=audience,
            facts=facts,
        )
        _set_right(
            ctx, team, find_member(ctx, team, ctx.caller.id), f"clearance:{project}", held=True
        )
    return project


def set_clearance(ctx: Context, team: str, member: str, project: str, *, held: bool) -> None:
    require_admin(ctx, team)
    with ctx.db:
        right = f"clearance:{find_project(ctx, team, project)}"
        _set_right(ctx, team, find_member(ctx, team, member), right, held=held)


def describe_team(ctx: Context, team: str) -> TeamInfo:
    facts, projects = roster.facts(ctx.db, team), _projects(ctx, team)
    members: list[MemberInfo] = []
    for person in roster.targets(facts, "member:"):
        rights = roster.facts(ctx.db, person)
        cleared = roster.targets(rights, "right:clearance:")
        members.append(
            {
                "id": person,
                "name": facts[f"member:{person}"],
                "admin": f"admin:{person}" in facts,
                "joined": f"right:key:{team}" in rights,
                "projects": sorted(projects[id]["name"] for id in cleared if id in projects),
            }
        )
    return {
        "id": team,
        "name": facts["name"],
        "members": sorted(members, key=lambda member: member["name"]),
        "projects": [
            {"id": id, "name": found["name"], "url": roster.targets(found, "url:")[0]}
            for id, found in projects.items()
        ],
    }


def teams_of(ctx: Context) -> dict[str, str]:
    """The names of the teams whose key the caller holds, by id."""
    found = roster.facts_of(
        ctx.db, ctx.caller.keys.intersection(roster.having(ctx.db, "type", ["team"]))
    )
    return {id: facts["name"] for id, facts in found.items()}


def cleared_projects(ctx: Context) -> list[str]:
    """The names of the teams' projects that the caller may read."""
    of_teams = (found for team in teams_of(ctx) for found in _projects(ctx, team).items())
    return sorted(facts["name"] for id, facts in of_teams if id in ctx.caller.compartments)


def former_name(ctx: Context, team: str, person: str) -> str:
    """What a team of the caller's last called someone, who may have left it."""
    events = writes.events_on(ctx.db, team) if team in ctx.caller.keys else []
    names = [e.text for e in events if e.meta.get("target") == f"member:{person}" and e.text]
    return names[-1] if names else ""


def find_team(ctx: Context, wanted: str | None) -> str:
    """The named team, or with no name the caller's only one."""
    return _one_of(teams_of(ctx), wanted, "Name one of your teams with --team")


def find_member(ctx: Context, team: str, wanted: str) -> str:
    facts, ids = roster.facts(ctx.db, team), roster.aliases(ctx.db, [wanted])
    for person in roster.targets(facts, "member:"):
        if person in ids or facts[f"member:{person}"].casefold() == wanted.casefold():
            return person
    raise NotFound(f"The team has no member {wanted!r}. `quoth team list` names them.")


def find_project(ctx: Context, team: str, wanted: str) -> str:
    for id, facts in _projects(ctx, team).items():
        if wanted in (id, facts["name"]):
            return id
    raise NotFound(f"The team has no project {wanted!r}. `quoth team add` adds one.")


def is_admin(ctx: Context, team: str) -> bool:
    is_team = roster.facts(ctx.db, team).get("type") == "team"
    return is_team and ctx.caller.is_person and is_root(ctx.db, ctx.caller.id, team)


def require_admin(ctx: Context, team: str) -> None:
    if not is_admin(ctx, team):
        raise Forbidden("Only an admin of the team can do that. `quoth team list` names them.")


def _one_of(teams: dict[str, str], wanted: str | None, request: str) -> str:
    found = [id for id, name in teams.items() if wanted in (None, id, name)]
    if len(found) != 1:
        named = ", ".join(f"{name} ({id})" for id, name in teams.items()) or "there is none"
        raise NotFound(f"{request}: {named}.")
    return found[0]


def _set_right(ctx: Context, team: str, person: str, right: str, *, held: bool) -> None:
    if (f"right:{right}" in roster.facts(ctx.db, person)) != held:
        # The team's copies keep it too, so a restored server learns of it again from an admin.
        audience = [pair(person), pair(team)]
        action = "granted" if held else "revoked"
        writes.add_event(ctx.db, person, action, ctx.caller.id, audience=audience, target=right)


def _projects(ctx: Context, team: str) -> dict[str, dict[str, str]]:
    return roster.facts_of(ctx.db, roster.having(ctx.db, "guild", [team]))
