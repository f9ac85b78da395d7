"""Commands on sync and teams. A team lives on the server, so each is a request and a sync."""

import os
import sys
from collections import Counter
from dataclasses import asdict
from getpass import getpass
from typing import Any

from quoth.access.context import Context
from quoth.access.projects import paths_of
from quoth.doors.cli.command import YES, Args, command, flag, opened, opened_guild, option
from quoth.doors.cli.output import plain, say
from quoth.doors.cli.terminal import progress
from quoth.errors import Invalid
from quoth.sharing.sync import client, connection, kept_home
from quoth.sharing.sync.connection import ask_as_person
from quoth.sharing.sync.http import Remote

_SENDS = {
    "memories": "their memories, with quotes. That includes each session's checkpoint, which holds "
    "your requests and the agent's replies word for word, but not the whole conversation",
    "shared": "only the memories that you have shared, with their quotes",
    "everything": "their memories and their whole conversations",
}

_TEAM = option("--team", metavar="NAME", help="needed only if you are in several")
_NAME = option("name", metavar="TEAM")
_MEMBER = option("member", metavar="MEMBER", help="their account on the server")
_PROJECT = option("repository", metavar="PROJECT", help="its name in the team")


@command(
    option("url", metavar="URL", help="the server's address"),
    option("--send", choices=_SENDS, help="what leaves this machine; memories by default"),
    option(
        "--skip",
        action="append",
        default=[],
        metavar="PROJECT",
        help="a project of which nothing is sent; may be repeated",
    ),
    flag("--plain-http", "allow http:// to another machine"),
    YES,
)
def connect(args: Args) -> int:
    """The token is asked for, or read from QUOTH_TOKEN or standard input."""
    token = os.environ.get("QUOTH_TOKEN") or (
        getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
    )
    remote = Remote(args.url, token)
    with opened_guild(args) as ctx:
        kept_home.skip(ctx, args.skip)
        if sys.stdin.isatty() and not args.yes and not _agrees(args, ctx, remote.url):
            return 1
        connection.connect(ctx, remote, args.send, plain_http=args.plain_http)
        return _sync(args, ctx)


def _agrees(args: Args, ctx: Context, url: str) -> bool:
    """Show what would leave, until the person says yes or no. Numbers take projects out."""
    while True:
        projects = kept_home.leaving(ctx)
        ids = {str(number): id for number, id in enumerate(projects, 1)}
        lines = [f"These projects, and any that you start later, will be sent to {url}:"]
        lines += [
            f"  {number}. {projects[id]}  {', '.join(paths_of(ctx.db, ctx.guild, id))}"
            for number, id in ids.items()
        ] or ["  (none yet)"]
        lines += [
            f"What goes: {_SENDS[args.send or ctx.config['sync.send']]}. `--send` changes that.",
            "Send? [y/N, or the numbers of projects to keep on this machine] ",
        ]
        print(plain("\n".join(lines)), end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline().lower().replace(",", " ").split()
        if not answer or not set(answer) <= ids.keys():
            return answer in (["y"], ["yes"])
        kept_home.skip(ctx, [ids[number] for number in answer])


@command()
def disconnect(args: Args) -> None:
    with opened_guild(args) as ctx:
        connection.disconnect(ctx)
    say(args, {"url": None}, "Disconnected. What was sent stays on the server.")


@command()
def sync(args: Args) -> int:
    """Exits with 3 if the server refused a record, which then stays on this machine."""
    with opened_guild(args) as ctx:
        connection.adopt_environment(ctx)
        return _sync(args, ctx)


def _sync(args: Args, ctx: Context) -> int:
    with progress("Syncing"):
        report = client.sync(ctx)
    lines = [f"Sent {report.pushed:,} and received {report.pulled:,} records."]
    if report.dropped:
        lines.append(f"Dropped {report.dropped:,} that you may no longer read.")
    for reason, count in Counter(report.refused.values()).items():
        first = next(id for id, why in report.refused.items() if why == reason)
        lines.append(f"Refused {count:,} ({first} first), kept on this machine: {reason}.")
    say(args, asdict(report), "\n".join(lines))
    return 3 if report.refused else 0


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
