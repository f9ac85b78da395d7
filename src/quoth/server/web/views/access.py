"""Which agents may read a project, and for those who ask, the keys and clearances behind that."""

from collections.abc import Callable
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, ValidationError

from quoth.access.context import Context
from quoth.access.roster import rights, teams
from quoth.access.roster.agents import members
from quoth.errors import Invalid, NotFound, Unauthorized, Unavailable
from quoth.ledger.store import roster
from quoth.memories import browsing
from quoth.server.rest import guild as rest
from quoth.server.web.guard import Field, Offset, Visit, new_router
from quoth.server.web.page import WebRequest
from quoth.sharing.sync.connection import ask_as_person

router = new_router()

Action = Literal["grant", "revoke"]
_ROWS, _COLUMNS = 25, 10
_HOLDS = {
    "key": ("now holds the key of", "no longer holds the key of"),
    "clearance": ("is now cleared for", "is no longer cleared for"),
}

# A team lives on the server. Each change: its route there, that route's body and its function.
_CHANGES: dict[str, tuple[str, type[BaseModel], Callable[..., teams.TeamInfo]]] = {
    "create": ("teams", rest.Named, rest.create_team),
    "invite": ("teams/invite", rest.Invitation, rest.invite),
    "join": ("teams/join", rest.Named, rest.join),
    "remove": ("teams/remove", rest.Member, rest.remove_member),
    "add": ("teams/projects", rest.Project, rest.add_project),
    "clear": ("teams/clearances", rest.Clearance, rest.set_clearance),
}


@router.get("/guild")
def readers(page: Visit, project: str = "", agent: str = "") -> Response:
    """`agent` is the one whose access was just changed."""
    ctx, chosen = page.in_project(project)
    everyone = {id: facts for id, facts in _agents(page.ctx).items() if "retired" not in facts}
    held = {id: browsing.rights_held(page.ctx, id, facts) for id, facts in everyone.items()}
    reads = {id: _reads(ctx, its) for id, its in held.items()} if ctx else {}
    name, notice = chosen["projects"].get(chosen["project"], ""), ""
    if agent in reads:
        may = "may no longer" if reads[agent] == "nothing" else "may now"
        notice = f"{everyone[agent].get('name')} {may} read {name}."
    return page.show(
        "access",
        notice=notice,
        choices=chosen["projects"],
        project=chosen["project"],
        name=name,
        agents=everyone,
        reads=reads,
    )


@router.post("/guild/readers/{action}")
def change_reader(page: Visit, action: Action, project: Field, agent: Field) -> Response:
    """To read a project takes both its agent's key and its clearance."""
    operation = rights.grant if action == "grant" else rights.revoke
    keeper = browsing.beside(page.ctx, project).estate
    operation(page.ctx, agent, keys=[keeper], clearances=[project])
    return page.go("/guild", "", project=project, agent=agent)


@router.get("/guild/keys")
def grid(
    page: Visit,
    row: Offset = 0,
    column: Offset = 0,
    agent: str = "",
    right: str = "",
    target: str = "",
) -> Response:
    """`agent`, `right` and `target` name the square that was just pressed."""
    ctx, everyone = page.ctx, _agents(page.ctx)
    shown = dict(list(everyone.items())[row : row + _ROWS])
    estates = {id: facts.get("name", "") for id, facts in everyone.items()}
    columns = {"clearance": browsing.project_names(ctx), "key": {ctx.guild.id: "guild", **estates}}
    held = {id: browsing.rights_held(ctx, id, facts) for id, facts in shown.items()}
    notice = ""
    if agent in held and target in columns.get(right, ()):
        has, lacks = _HOLDS[right]
        holds = has if target in held[agent][right] else lacks
        notice = f"{estates[agent]} {holds} {columns[right][target]}."
    return page.show(
        "keys",
        notice=notice,
        agents=shown,
        held=held,
        columns={r: list(all.items())[column : column + _COLUMNS] for r, all in columns.items()},
        members=browsing.people(ctx),
        rows=_steps(row, _ROWS, len(everyone)),
        sideways=_steps(column, _COLUMNS, max(map(len, columns.values()))),
    )


@router.post("/guild/{action}/{right}/{agent}/{target}")
def change_right(
    page: Visit,
    action: Action,
    right: Literal["key", "clearance"],
    agent: str,
    target: str,
    row: Field = "",
    column: Field = "",
) -> Response:
    operation = rights.grant if action == "grant" else rights.revoke
    operation(page.ctx, agent, **{f"{right}s": [target]})
    return page.go(
        "/guild/keys", "", row=row, column=column, agent=agent, right=right, target=target
    )


def _reads(project: Context, held: dict[str, set[str]]) -> str:
    """How much of a project an agent with these rights reads: own, all, shared or nothing."""
    if project.project in held["own"]:
        return "own"
    if project.project not in held["clearance"]:
        return "nothing"
    return "all" if project.estate in held["key"] else "shared"


def _agents(ctx: Context) -> dict[str, dict[str, str]]:
    found = members(ctx, "agent").items()
    return dict(sorted(found, key=lambda agent: agent[1].get("name", "").casefold()))


def _steps(at: int, size: int, total: int) -> dict[str, int | None]:
    back, on = max(at - size, 0) if at else None, at + size if at + size < total else None
    return {"at": at, "back": back, "on": on, "total": total}


# Teams: who is in one, and who may read each of its projects.


@router.get("/team")
def overview(
    page: Visit, done: str = "", team: str = "", about: str = "", of: str = ""
) -> Response:
    """`done` to `of` say what was just changed: in which team, about whom, and of which project."""
    found, warning = _standing(page)
    selves = roster.aliases(page.ctx.db, [page.ctx.caller.id])
    changed = next((one for one in found["teams"] if one["id"] == team), None)
    return page.show(
        "team",
        notice=_said(page, done, changed, about, of) if changed else "",
        warning=warning,
        selves=selves,
        origins={
            url: facts.get("name", "")
            for facts in members(page.ctx, "project").values()
            for url in roster.targets(facts, "url:")
        },
        **found,
    )


@router.post("/team/{action}")
def change(page: Visit, action: str) -> Response:
    if action not in _CHANGES:
        raise NotFound("A team has no such action.")
    path, model, operation = _CHANGES[action]
    form = {name: str(value).strip() for name, value in page.request.state.form.items()}
    try:
        body = model.model_validate(form)
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise Invalid(f"Give the {field} as one line of 1 to 200 characters.") from error
    team = _ask(page, path, body.model_dump()) if page.local else operation(body, page.ctx)
    named = form.get("member") or form.get("name", "")
    listed = [*team["members"], *team["projects"]]
    about = next((one["id"] for one in listed if one["name"].casefold() == named.casefold()), named)
    return page.go("/team", action, team=team["id"], about=about, of=form.get("project"))


def _standing(page: WebRequest) -> tuple[teams.Standing, str]:
    """The person's teams and invitations, and a warning if they may be out of date."""
    if not page.local:
        return rest.list_teams(page.ctx), ""
    if not page.ctx.config["sync.url"]:
        raise NotFound("Teams need a server. Connect this machine to one with `quoth connect`.")
    try:
        return _ask(page, "teams"), ""
    except Unavailable as error:
        return rest.list_teams(page.ctx), f"This is as of the last sync. {error}"


def _ask(page: WebRequest, path: str, body: dict[str, object] | None = None) -> Any:
    try:
        return ask_as_person(page.ctx, path, body)
    except Unauthorized as error:  # it is the machine's token, not this page's sign-in
        raise Unavailable(str(error)) from error


def _said(page: WebRequest, done: str, team: teams.TeamInfo, about: str, of: str) -> str:
    """What a change did, from the team as it now is, so that a link cannot put words here."""
    member = next((one for one in team["members"] if one["id"] == about), None)
    projects = {project["id"]: project["name"] for project in team["projects"]}
    if done == "clear" and member and of in projects:
        may = "may now" if projects[of] in member["projects"] else "may no longer"
        return f"{member['name']} {may} read {projects[of]}."
    if done == "invite" and member:
        return f"Invited {member['name']} to {team['name']}. They join on their own Team page."
    if done == "remove" and not member:
        name = teams.former_name(page.ctx, team["id"], about) or "that member"
        return f"Removed {name} from {team['name']}. What they shared stays with the team."
    if done == "add" and about in projects:
        return f"Added {projects[about]} to {team['name']}. Now choose who may read it."
    return {"create": f"Created {team['name']}.", "join": f"You joined {team['name']}."}.get(
        done, ""
    )
