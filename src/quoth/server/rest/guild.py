"""Routes on core blocks, letters, teams and tokens. Names travel in bodies, not paths."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from quoth.access.roster import teams
from quoth.access.roster.accounts import find_account, list_tokens, revoke_token
from quoth.access.scopes import account_name
from quoth.errors import Invalid
from quoth.memories import blocks
from quoth.memories.letters import mail
from quoth.memories.read import get_memory
from quoth.server.auth import Author, Credential, Reader, Viewer, Writer
from quoth.server.rest.schemas import Json, Limit, Page, ShownMemory, Text, page_after

blocks_routes = APIRouter(prefix="/api/blocks", tags=["blocks"])

letters_routes = APIRouter(prefix="/api", tags=["letters"])

teams_routes = APIRouter(prefix="/api/teams", tags=["teams"])

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]

tokens_routes = APIRouter(prefix="/api", tags=["tokens"])


class Edit(Text):
    base: str | None = Field(None, description="The id of the version you read; later edits stay")


@blocks_routes.get("")
def list_blocks(ctx: Viewer) -> list[Json]:
    return [block.to_json() for block in blocks.list_blocks(ctx)]


@blocks_routes.get("/{label}")
def get_block(ctx: Viewer, label: str) -> Json:
    return blocks.get_block(ctx, label).to_json()


@blocks_routes.put("/{label}", response_model=ShownMemory)
def set_block(ctx: Author, label: str, body: Edit) -> Json:
    """Answers with the new version, which is pending when it is an agent's proposal."""
    return blocks.set_block(ctx, label, body.text, base=body.base).to_json()


@blocks_routes.post("/{label}/append", response_model=ShownMemory)
def append_block(ctx: Author, label: str, body: Text) -> Json:
    return blocks.append_block(ctx, label, body.text).to_json()


@blocks_routes.delete("/{label}", response_model=list[ShownMemory])
def clear_block(ctx: Author, label: str) -> list[Json]:
    """Empty a block. Its history stays."""
    return [memory.to_json() for memory in blocks.clear_block(ctx, label)]


@blocks_routes.get("/{label}/history", response_model=Page)
def block_history(ctx: Viewer, label: str, limit: Limit = 50, after: str | None = None) -> Json:
    """Every version, newest first."""
    return page_after(ctx, blocks.block_history(ctx, label), after, limit)


class Letter(Text):
    to: str = Field(max_length=200, description="Another agent of the guild")


class Post(Text):
    to: str = Field("all", description="A topic")
    severity: str = Field("info", description="info, warning or action")
    sender: str = Field("", description="A label, shown beside the real author")


@letters_routes.post("/letters", response_model=ShownMemory)
def send(ctx: Author, body: Letter) -> Json:
    return mail.letter_json(ctx, mail.send(ctx, body.to, body.text))


@letters_routes.get("/letters", response_model=Page)
def inbox(ctx: Viewer, all: bool = False, limit: Limit = 50, after: str | None = None) -> Json:
    """Unread letters and posts, newest first. Listing marks none of them as read."""
    found = mail.inbox(ctx, everything=all)
    return page_after(ctx, found, after, limit, partial(mail.letter_json, ctx))


@letters_routes.post("/letters/{id}/{action}", response_model=ShownMemory)
def mark(ctx: Author, id: str, action: Literal["read", "archive", "clear"]) -> Json:
    """Mark a letter or post, for this reader only."""
    letter = get_memory(ctx, id)
    if letter.kind != "letter":
        raise Invalid(f"That is a {letter.kind}. Give the id of a letter or post.")
    with ctx.db:
        if action == "read":
            mail.mark_read(ctx, [letter])
        else:
            mail.put_away(ctx, [letter.id], archive=action == "archive")
    return mail.letter_json(ctx, letter)


@letters_routes.post("/posts", response_model=ShownMemory)
def post(ctx: Author, body: Post) -> Json:
    """Leave knowledge for whichever agents follow a topic."""
    return mail.letter_json(ctx, mail.post(ctx, **body.model_dump()))


@letters_routes.get("/posts", response_model=Page)
def board(
    ctx: Viewer,
    topic: str | None = None,
    archived: bool = False,
    limit: Limit = 50,
    after: str | None = None,
) -> Json:
    """The posts that this reader has not put away, newest first."""
    found = mail.board(ctx, topic=topic, archived=archived)
    return page_after(ctx, found, after, limit, partial(mail.letter_json, ctx))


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


@teams_routes.get("", response_model=dict[str, list[Json]])
def list_teams(ctx: Reader) -> teams.Standing:
    """Your teams, and those that have invited you."""
    ctx.caller.require_person("list teams")
    return {
        "teams": [teams.describe_team(ctx, team) for team in teams.teams_of(ctx)],
        "invitations": [{"id": id, "name": name} for id, name in teams.invitations(ctx).items()],
    }


@teams_routes.post("", response_model=Json)
def create_team(body: Named, ctx: Writer) -> teams.TeamInfo:
    founder = account_name(ctx.db, ctx.caller.id) or ctx.caller.id
    return teams.describe_team(ctx, teams.create_team(ctx, body.name, founder))


@teams_routes.post("/invite", response_model=Json)
def invite(body: Invitation, ctx: Writer) -> teams.TeamInfo:
    """Invite an account of this server. Admins only."""
    team = teams.find_team(ctx, body.team)
    teams.require_admin(ctx, team)
    person = find_account(ctx.db, body.member).person
    teams.invite(ctx, team, person, body.member.strip().casefold(), admin=body.admin)
    return teams.describe_team(ctx, team)


@teams_routes.post("/join", response_model=Json)
def join(body: Named, ctx: Writer) -> teams.TeamInfo:
    return teams.describe_team(ctx, teams.join(ctx, body.name))


@teams_routes.post("/remove", response_model=Json)
def remove_member(body: Member, ctx: Writer) -> teams.TeamInfo:
    """Admins only. It holds from the member's next request."""
    team = teams.find_team(ctx, body.team)
    teams.remove_member(ctx, team, body.member)
    return teams.describe_team(ctx, team)


@teams_routes.post("/projects", response_model=Json)
def add_project(body: Project, ctx: Writer) -> teams.TeamInfo:
    """Admins only."""
    team = teams.find_team(ctx, body.team)
    teams.add_project(ctx, team, body.name, body.url)
    return teams.describe_team(ctx, team)


@teams_routes.post("/clearances", response_model=Json)
def set_clearance(body: Clearance, ctx: Writer) -> teams.TeamInfo:
    """Admins only. A new clearance reaches back to all that was shared before it."""
    team = teams.find_team(ctx, body.team)
    teams.set_clearance(ctx, team, body.member, body.project, held=body.held)
    return teams.describe_team(ctx, team)


@tokens_routes.get("/me")
def me(ctx: Reader, token: Credential) -> Json:
    """The caller's token, with its account, person and guild."""
    return {**token.to_json(), "guild": token.guild, "account": account_name(ctx.db, token.person)}


@tokens_routes.get("/tokens")
def tokens(ctx: Reader) -> list[Json]:
    """The person's tokens and sign-ins, and those of their agents."""
    ctx.caller.require_person("list tokens")
    return [token.to_json() for token in list_tokens(ctx.db, ctx.guild.person)]


@tokens_routes.delete("/tokens/{id}")
def revoke(ctx: Writer, id: str) -> Json:
    """End one of them."""
    ctx.caller.require_person("revoke a token")
    return revoke_token(ctx.db, id, ctx.guild.person).to_json()
