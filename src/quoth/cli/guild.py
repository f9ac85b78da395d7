"""Commands on the guild as a whole, and on who reads and did what."""

from __future__ import annotations

import os

from quoth.access import agents, audit, founding
from quoth.access.context import open_home
from quoth.access.guild import FOUNDER
from quoth.access.identity import identify
from quoth.access.projects import Place
from quoth.cli.command import ID, Args, command, flag, opened, opened_guild, option
from quoth.cli.output import say, say_table
from quoth.memories.read import get_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@command(
    option("owner", metavar="OWNER", nargs="?", help="your name"),
    option("--name", help="the guild's name"),
    option("--charter", metavar="TEXT", help="the charter, in your own words"),
    flag("--no-charter", "have no charter"),
    option("--founder", metavar="NAME", help=f"the founding agent's name ({FOUNDER})"),
    flag("--no-founder", "retire the founding agent"),
)
def init(args: Args) -> None:
    """Nothing needs it to have run, and running it again changes only what you name."""
    with open_home(None, role=identify("cli")) as ctx:
        guild = founding.init(
            ctx.again(place=Place(os.getcwd())),
            owner=args.owner,
            name=args.name,
            charter=args.charter or not args.no_charter,
            founder=args.founder or not args.no_founder,
        )
    _say_fields(args, guild)


@command()
def show(args: Args) -> None:
    with opened_guild(args) as ctx:
        _say_fields(args, founding.describe_guild(ctx))


@command(
    option(
        "folder", metavar="DIR", nargs="?", default="~/quoth-guild", help="~/quoth-guild by default"
    )
)
def home(args: Args) -> None:
    with open_home(None, role=identify("cli")) as ctx:
        made = founding.make_headquarters(ctx, args.folder)
    say(args, made, f"Open an agent in {made['folder']}: it works there as {made['agent']}.")


@command()
def whoami(args: Args) -> None:
    with opened(args) as ctx:
        _say_fields(args, agents.whoami(ctx))


@command(ID)
def access(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = audit.readers_of(ctx, get_record(ctx, args.id))
    lines = [f"  {reader['type']} {reader['name']}: {reader['why']}" for reader in found["readers"]]
    say(args, found, "\n".join([f"For {'; '.join(found['audience'])}. Read by:", *lines]))


@command(
    option("id", metavar="ID", nargs="?", help="only what happened to this memory"),
    option("-n", type=int, default=50, help="how many"),
)
def log(args: Args) -> None:
    with opened_guild(args) as ctx:
        subject = get_record(ctx, args.id).id if args.id else None
        found = audit.log(ctx, subject=subject, limit=args.n)
    rows = [
        (
            e["time"][:19] + "Z",
            e["who"],
            e["kind"] + " (undone)" * e["voided"],
            e["what"],
            e["detail"],
        )
        for e in found
    ]
    say_table(args, found, ("time", "who", "action", "on", "detail"), rows, "Nothing has happened.")


def _say_fields(args: Args, fields: dict[str, Any]) -> None:
    words = {True: "yes", False: "no"}
    lines = [
        f"{name:<14}{', '.join(value) if isinstance(value, list) else words.get(value, value)}"
        for name, value in fields.items()
        if (value or name == "remembering") and not name.endswith("id")
    ]
    say(args, fields, "\n".join(lines))
