"""Commands that show hosts, and teach them quoth: hosts, skill, wire and mcp config."""

import json

from quoth.access.context import open_home
from quoth.access.entities import name_of
from quoth.access.gate import PROGRAM
from quoth.cli.command import Args, command, flag, opened, option
from quoth.cli.hook import answer
from quoth.cli.output import say, say_table
from quoth.cli.setup import HOST
from quoth.hosts import instructions, skills
from quoth.hosts.setup import describe_hosts, mcp_snippet
from quoth.hosts.table import HOSTS
from quoth.model.errors import Invalid
from quoth.system.home import find_home

_REMOVE = flag("--remove", "take it out again")


@command()
def hosts(args: Args) -> None:
    found = describe_hosts(find_home())
    rows = [
        (h["name"], h["state"], "run" if h["tested"] else "docs only", ", ".join(h["supports"]))
        for h in found
    ]
    say_table(args, found, ("host", "state", "tested", "supports"), rows, "")


@command(HOST)
def skill_list(args: Args) -> None:
    _say_skills(args, skills.list_skills(args.host))


@command(HOST, _REMOVE)
def skill_install(args: Args) -> None:
    _say_skills(args, skills.install_skills(args.host, remove=args.remove))


@command(HOST, _REMOVE)
def wire(args: Args) -> None:
    """The block goes into AGENTS.md and any CLAUDE.md or GEMINI.md; the rest stays as it is."""
    with opened(args) as ctx:
        if not ctx.place:
            raise Invalid(
                "That agent has no folder here. Run this in the project, without --agent."
            )
        outcomes = instructions.wire(ctx.place.root, args.host, remove=args.remove)
        data = {"agent": name_of(ctx.db, ctx.estate), "files": outcomes}
    say(args, data, "\n".join(f"{outcome}: {path}" for path, outcome in outcomes.items()))


@command(HOST)
def mcp_config(args: Args) -> None:
    """For a host that works in no project, give it an agent of its own with --agent."""
    with open_home(None, role=PROGRAM) as ctx:
        snippet = mcp_snippet(ctx, args.host[-1] if args.host else None, args.agent)
    say(
        args,
        snippet,
        snippet.strip() if isinstance(snippet, str) else json.dumps(snippet, indent=2),
    )


@command(
    option("host", metavar="HOST", help=", ".join(HOSTS)),
    option("--home", metavar="DIR", help="the store, in place of QUOTH_HOME"),
    option("--via", metavar="NAME", help="where the hook is declared, if not in HOST's settings"),
)
def hook(args: Args) -> int:
    """The host's JSON on stdin, the answer on stdout. A fault exits 0 and shows in status."""
    return answer(args.host, args.home, args.via)


def _say_skills(args: Args, found: list[dict[str, str]]) -> None:
    say_table(args, found, ("host", "skill", "path"), [list(row.values()) for row in found], "")
