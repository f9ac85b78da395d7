"""Teams. Names travel in bodies, so that any text is a valid name."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from quoth.access import teams
from quoth.access.accounts import account_name, find_account
from quoth.server.auth import Reader, Writer

router = APIRouter(prefix="/api/teams", tags=["teams"])

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Team = dict[str, Any]


class Named(BaseModel):
    name: Name


class InTeam(BaseModel):
    team: Name | None = Field(None, description="Needed only if you are in several")


class Member(InTeam):
    member: Name


class Invitation(Member):
    admin: bool = False


class Project(InTeam, Named):
    url: Name = Field(description="The repository's origin")


class Clearance(Member):
    project: Name
    held: bool


@router.get("")
def list_teams(ctx: Reader) -> dict[str, list[Team]]:
    """Your teams, and those that have invited you."""
    ctx.caller.require_person("list teams")
    return {
        "teams": [teams.describe_team(ctx, team) for team in teams.teams_of(ctx)],
        "invitations": [{"id": id, "name": name} for id, name in teams.invitations(ctx).items()],
    }


@router.post("")
def create_team(body: Named, ctx: Writer) -> Team:
    founder = account_name(ctx.db, ctx.caller.id) or ctx.caller.id
    return teams.describe_team(ctx, teams.create_team(ctx, body.name, founder))


@router.post("/invite")
def invite(body: Invitation, ctx: Writer) -> Team:
    """Invite an account of this server. Admins only."""
    team = teams.find_team(ctx, body.team)
    teams.require_admin(ctx, team)
    person = find_account(ctx.db, body.member).person
    teams.invite(ctx, team, person, body.member.strip().casefold(), admin=body.admin)
    return teams.describe_team(ctx, team)


@router.post("/join")
def join(body: Named, ctx: Writer) -> Team:
    return teams.describe_team(ctx, teams.join(ctx, body.name))


@router.post("/remove")
def remove_member(body: Member, ctx: Writer) -> Team:
    """Admins only. It holds from the member's next request."""
    team = teams.find_team(ctx, body.team)
    teams.remove_member(ctx, team, body.member)
    return teams.describe_team(ctx, team)


@router.post("/projects")
def add_project(body: Project, ctx: Writer) -> Team:
    """Admins only."""
    team = teams.find_team(ctx, body.team)
    teams.add_project(ctx, team, body.name, body.url)
    return teams.describe_team(ctx, team)


@router.post("/clearances")
def set_clearance(body: Clearance, ctx: Writer) -> Team:
    """Admins only. A new clearance reaches back to all that was shared before it."""
    team = teams.find_team(ctx, body.team)
    teams.set_clearance(ctx, team, body.member, body.project, held=body.held)
    return teams.describe_team(ctx, team)
