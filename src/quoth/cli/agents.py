"""Commands on agents and their rights."""

from __future__ import annotations

from quoth.access import agents, rights
from quoth.cli.command import YES, Args, command, flag, opened_guild, option
from quoth.cli.output import confirm, say, say_table, warn
from quoth.model.ids import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_AGENT = option("who", metavar="AGENT", help="a name or id from `quoth agent list`")
_NAME = option("name", metavar="NAME")
_RIGHTS = (
    option("--key", action="append", default=[], help="an agent, for its estate, or `guild`"),
    option("--clearance", action="append", default=[], metavar="PROJECT", help="a project's name"),
)


@command()
def list_(args: Args) -> None:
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


def _say(args: Args, done: str, agent: dict[str, Any]) -> None:
    say(args, agent, f"{done} {agent['name']} ({_standing(agent)}).")


def _standing(agent: dict[str, Any]) -> str:
    if agent["retired"]:
        return "retired" + (
            f", succeeded by {agent['successor']}" if agent.get("successor") else ""
        )
    held = [
        f"{name}: {', '.join(agent[name])}" for name in ("keys", "clearances") if agent.get(name)
    ]
    return "; ".join(["headquarters"] * agent.get("headquarters", False) + held) or "working"
