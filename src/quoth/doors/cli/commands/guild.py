"""Commands on the guild, its agents and projects, and their rights."""

from __future__ import annotations

import os

from quoth.access.context import Context, open_home
from quoth.access.entities import FOUNDER
from quoth.access.identity import identify
from quoth.access.projects import Place
from quoth.access.roster import agents, projects, rights
from quoth.access.roster import guild as roster_guild
from quoth.capture import split_project
from quoth.doors.cli.command import ID, YES, Args, command, flag, opened, opened_guild, option
from quoth.doors.cli.output import confirm, say, say_table, warn
from quoth.hosts import all_hosts
from quoth.ledger.records import short
from quoth.ledger.times import start_of
from quoth.memories.read import get_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from quoth.access.roster.agents import AgentInfo


_AGENT = option("who", metavar="AGENT", help="a name or id from `quoth agent list`")
_NAME = option("name", metavar="NAME")
_RIGHTS = (
    option("--key", action="append", default=[], help="an agent, for its estate, or `guild`"),
    option("--clearance", action="append", default=[], metavar="PROJECT", help="a project's name"),
)

_PROJECT = option("which", metavar="PROJECT", nargs="?", help="a name, id or folder; else this one")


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
        guild = roster_guild.init(
            ctx.replace(place=Place(os.getcwd())),
            owner=args.owner,
            name=args.name,
            charter=args.charter or not args.no_charter,
            founder=args.founder or not args.no_founder,
        )
    _say_fields(args, guild)


@command()
def show(args: Args) -> None:
    with opened_guild(args) as ctx:
        _say_fields(args, roster_guild.describe_guild(ctx))


@command(
    option(
        "folder", metavar="DIR", nargs="?", default="~/quoth-guild", help="~/quoth-guild by default"
    )
)
def home(args: Args) -> None:
    with open_home(None, role=identify("cli")) as ctx:
        files = {host.instruction_files[0] for host in all_hosts().values()}
        made = roster_guild.make_headquarters(ctx, args.folder, files)
    say(args, made, f"Open an agent in {made['folder']}: it works there as {made['agent']}.")


@command()
def whoami(args: Args) -> None:
    with opened(args) as ctx:
        _say_fields(args, agents.whoami(ctx))


@command(ID)
def access(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = rights.readers_of(ctx, get_record(ctx, args.id))
    lines = [f"  {reader['type']} {reader['name']}: {reader['why']}" for reader in found["readers"]]
    say(args, found, "\n".join([f"For {'; '.join(found['audience'])}. Read by:", *lines]))


@command(
    option("id", metavar="ID", nargs="?", help="only what happened to this memory"),
    option("-n", type=int, default=50, help="how many"),
)
def log(args: Args) -> None:
    with opened_guild(args) as ctx:
        subject = get_record(ctx, args.id).id if args.id else None
        found = rights.log(ctx, subject=subject, limit=args.n)
    rows = [
        (
            e["time"][:19] + "Z",
            e["who"],
            e["kind"] + (" (undone)" if e["voided"] else ""),
            e["what"],
            e["detail"],
        )
        for e in found
    ]
    say_table(args, found, ("time", "who", "action", "on", "detail"), rows, "Nothing has happened.")


def _say_fields(args: Args, fields: Mapping[str, object]) -> None:
    words: dict[object, str] = {True: "yes", False: "no"}
    lines = [
        f"{name:<14}{', '.join(value) if isinstance(value, list) else words.get(value, value)}"
        for name, value in fields.items()
        if (value or name == "remembering") and not name.endswith("id")
    ]
    say(args, fields, "\n".join(lines))


@command()
def list_agents(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = agents.list_agents(ctx)
    rows = [(short(agent["id"]), agent["name"], _standing(agent)) for agent in found]
    say_table(args, found, ("id", "name", "rights"), rows, "No agents.")


@command(_NAME, option("--about", default="", metavar="TEXT", help="its answer to `quoth whoami`"))
def add(args: Args) -> None:
    """For a host such as Claude Desktop. A project gets its agent by itself."""
    with opened_guild(args) as ctx:
        _say(args, "Added", agents.create_agent(ctx, args.name, args.about))


@command(_AGENT, _NAME)
def rename(args: Args) -> None:
    with opened_guild(args) as ctx:
        _say(args, "Renamed to", agents.rename_agent(ctx, args.who, args.name))


@command(_AGENT, flag("--undo", "bring it back"))
def retire(args: Args) -> None:
    """Its memory stays. Its project goes to its successor, or else gets a new agent."""
    with opened_guild(args) as ctx:
        agent = agents.retire_agent(ctx, args.who, undo=args.undo)
    _say(args, "Brought back" if args.undo else "Retired", agent)


@command(_AGENT, option("successor", metavar="SUCCESSOR", help="the agent that takes over"), YES)
def transfer(args: Args) -> int:
    """The first agent is retired, if it was not."""
    with opened_guild(args) as ctx:
        ctx.caller.require_person("transfer an estate")
        if not confirm(args, f"Retire {args.who} and hand all it knows to {args.successor}?"):
            warn("Nothing was transferred.")
            return 1
        _say(args, "Transferred to", rights.transfer(ctx, args.who, args.successor))
    return 0


@command(_AGENT, *_RIGHTS)
def grant(args: Args) -> None:
    """To read another project's private memory, an agent needs both its key and its clearance."""
    with opened_guild(args) as ctx:
        agent = rights.grant(ctx, args.who, keys=args.key, clearances=args.clearance)
    _say(args, "Granted to", agent)


@command(_AGENT, *_RIGHTS)
def revoke(args: Args) -> None:
    with opened_guild(args) as ctx:
        agent = rights.revoke(ctx, args.who, keys=args.key, clearances=args.clearance)
    _say(args, "Revoked from", agent)


def _say(args: Args, done: str, agent: AgentInfo) -> None:
    say(args, agent, f"{done} {agent['name']} ({_standing(agent)}).")


def _standing(agent: AgentInfo) -> str:
    if agent["retired"]:
        return "retired" + (
            f", succeeded by {agent['successor']}" if agent.get("successor") else ""
        )
    held = [
        f"{name}: {', '.join(agent[name])}" for name in ("keys", "clearances") if agent.get(name)
    ]
    return (
        "; ".join((["headquarters"] if agent.get("headquarters", False) else []) + held)
        or "working"
    )


@command()
def list_projects(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = projects.list_projects(ctx)
    rows = [
        (
            *(short(project["id"]), project["name"], "on" if project["remembering"] else "off"),
            ", ".join(project["paths"])
            + "".join(f" (the same as {short(id)}? see `project link`)" for id in project["link"]),
        )
        for project in found
    ]
    say_table(args, found, ("id", "name", "memory", "folders"), rows, "No projects.")


@command(_PROJECT)
def on(args: Args) -> None:
    """With the setting `registered_only`, only projects switched on are remembered."""
    with _opened(args) as ctx:
        project = projects.switch(ctx, args.which, on=True)
    say(args, project, f"{project['name']} is remembered.")


@command(_PROJECT)
def off(args: Args) -> None:
    """Nothing is captured, stored or injected there, or in any folder inside it."""
    with _opened(args) as ctx:
        project = projects.switch(ctx, args.which, on=False)
    erase = f"`quoth forget --project {short(project['id'])}` erases what is stored"
    say(args, project, f"{project['name']} is no longer remembered. {erase}.")


@command(option("other", metavar="OTHER", help="a name, id or folder"), _PROJECT, YES)
def link(args: Args) -> int:
    """Their agents become one, with the memory of both."""
    with _opened(args) as ctx:
        ctx.caller.require_person("link projects")
        if not confirm(args, f"Join {args.other} and {args.which or 'this project'}?"):
            warn("Nothing was linked.")
            return 1
        project = projects.link(ctx, args.other, args.which)
    say(args, project, f"Linked: {', '.join(project['paths'])}.")
    return 0


@command(
    option("folder", metavar="FOLDER", nargs="?", default=".", help="by default this one"),
    option(
        "--with",
        dest="also",
        action="append",
        default=[],
        metavar="ID",
        help="a memory or session that goes with the folder too; may be repeated",
    ),
    option("--since", metavar="TIME", help="so does all that was stored from then on"),
    YES,
)
def split(args: Args) -> int:
    """The folder takes the sessions that ran in it, and their memories. It also undoes a link."""
    with opened_guild(args) as ctx:
        plan = split_project.plan_split(
            ctx, args.folder, also=args.also, since=start_of(args.since)
        )
        if not confirm(args, f"{(preview := split_project.in_words(ctx, plan))}\nSplit?"):
            warn("Nothing was split.")
            return 1
        project = split_project.split(ctx, plan)
    done = f"Split. Its agent is {project['agent']}."
    say(args, project, f"{preview}\n{done}" if args.yes else done)
    return 0


def _opened(args: Args) -> Context:
    return opened_guild(args) if args.which else opened(args)
