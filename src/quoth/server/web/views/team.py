"""Teams: who is in one, and who may read each of its projects."""

from collections.abc import Callable
from typing import Any

from fastapi import Response
from pydantic import BaseModel, ValidationError

from quoth.access.roster import teams
from quoth.access.roster.agents import members
from quoth.errors import Invalid, NotFound, Unauthorized, Unavailable
from quoth.ledger.store import roster
from quoth.server.rest import guild as rest
from quoth.server.web.guard import Visit, new_router
from quoth.server.web.page import WebRequest
from quoth.sharing.sync.connection import ask_as_person

router = new_router()

# A team lives on the server. Each change: its route there, that route's body and its function.
_CHANGES: dict[str, tuple[str, type[BaseModel], Callable[..., rest.Team]]] = {
    "create": ("teams", rest.Named, rest.create_team),
    "invite": ("teams/invite", rest.Invitation, rest.invite),
    "join": ("teams/join", rest.Named, rest.join),
    "remove": ("teams/remove", rest.Member, rest.remove_member),
    "add": ("teams/projects", rest.Project, rest.add_project),
    "clear": ("teams/clearances", rest.Clearance, rest.set_clearance),
}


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


def _standing(page: WebRequest) -> tuple[dict[str, list[rest.Team]], str]:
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


def _said(page: WebRequest, done: str, team: rest.Team, about: str, of: str) -> str:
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
