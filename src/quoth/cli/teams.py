"""Teams. They live on the server, so each command is one request and then a sync."""

from typing import Any

from quoth.cli.command import Args, command, flag, opened, option
from quoth.cli.output import say
from quoth.model.errors import Invalid
from quoth.sync.connection import ask_as_person

_TEAM = option("--team", metavar="NAME", help="needed only if you are in several")
_NAME = option("name", metavar="TEAM")
_MEMBER = option("member", metavar="MEMBER", help="their account on the server")
_PROJECT = option("repository", metavar="PROJECT", help="its name in the team")


@command(_NAME)
def create(args: Args) -> None:
    _change(args, "teams", name=args.name)


@command()
def list_(args: Args) -> None:
    with opened(args) as ctx:
        found = ask_as_person(ctx, "teams")
    lines = [_describe(team) for team in found["teams"]]
    lines += [f"Invited to {t['name']}: `quoth team join {t['id']}`" for t in found["invitations"]]
    say(args, found, "\n\n".join(lines) or "No teams. `quoth team create NAME` starts one.")


@command(_MEMBER, flag("--admin", "let them manage the team too"), _TEAM)
def invite(args: Args) -> None:
    """They accept with `quoth team join`, and read nothing until `quoth team grant`."""
    _change(args, "teams/invite", team=args.team, member=args.member, admin=args.admin)


@command(_NAME)
def join(args: Args) -> None:
    _change(args, "teams/join", name=args.name)


@command(_MEMBER, _TEAM)
def remove(args: Args) -> None:
    _change(args, "teams/remove", team=args.team, member=args.member)


@command(
    option("repository", metavar="PROJECT", nargs="?", help="a name; by default this folder's"),
    option("--url", help="the repository's origin; by default this folder's"),
    _TEAM,
)
def add(args: Args) -> None:
    with opened(args) as ctx:
        url = args.url or (ctx.place and ctx.place.url)
        name = args.repository or (ctx.place and ctx.place.name)
    if not url:
        raise Invalid("Members' clones are matched by origin, and this has none. Pass --url.")
    _change(args, "teams/projects", team=args.team, name=name, url=url)


@command(_MEMBER, _PROJECT, _TEAM)
def grant(args: Args) -> None:
    _set_clearance(args, held=True)


@command(_MEMBER, _PROJECT, _TEAM)
def revoke(args: Args) -> None:
    _set_clearance(args, held=False)


def _set_clearance(args: Args, *, held: bool) -> None:
    body = {"team": args.team, "member": args.member, "project": args.repository, "held": held}
    _change(args, "teams/clearances", **body)


def _change(args: Args, path: str, **body: Any) -> None:
    with opened(args) as ctx:
        team = ask_as_person(ctx, path, body)
    say(args, team, _describe(team))


def _describe(team: dict[str, Any]) -> str:
    lines = [team["name"]]
    lines += [f"  project {project['name']}: {project['url']}" for project in team["projects"]]
    for member in team["members"]:
        role = "invited" if not member["joined"] else "admin" if member["admin"] else "member"
        lines.append(
            f"  {role:<7} {member['name']}: {', '.join(member['projects']) or 'no project'}"
        )
    return "\n".join(lines)
