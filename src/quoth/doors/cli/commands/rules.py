"""Commands on rules."""

from __future__ import annotations

from quoth.access.scopes import SCOPES
from quoth.doors.cli.command import EVERYWHERE, ID, Args, command, flag, opened, option
from quoth.doors.cli.output import say_outcome, say_table
from quoth.errors import Invalid
from quoth.ledger.records import short
from quoth.memories import lifecycle
from quoth.memories.evidence.recheck import describe_check
from quoth.memories.read import get_memory
from quoth.memories.rules import manage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATTERNS = (
    option(
        "--deny-command",
        action="append",
        default=[],
        metavar="PATTERN",
        help="refuse commands that start like this, such as 'npm install*'; may be repeated",
    ),
    option(
        "--deny-path",
        action="append",
        default=[],
        metavar="GLOB",
        help="refuse changes to these files, such as 'gen/**'; may be repeated",
    ),
)


@command(
    option("text", metavar="TEXT", nargs="+", help="the rule, as the agent will be told it"),
    *_PATTERNS,
    flag("--ask", "ask you instead of refusing, where the host can"),
    flag("--shared", "for all your projects"),
    option("--scope", default="private", help=", ".join(SCOPES)),
)
def add(args: Args) -> None:
    """An agent's rule waits for review. It guards against forgetfulness and is no sandbox."""
    with opened(args) as ctx:
        rule = manage.add_rule(
            ctx,
            " ".join(args.text),
            commands=args.deny_command,
            paths=args.deny_path,
            ask=args.ask,
            scope="guild" if args.shared else args.scope,
        )
    say_outcome(args, rule, "Added the rule")


@command(EVERYWHERE)
def list_(args: Args) -> None:
    with opened(args) as ctx:
        found = manage.list_rules(ctx)
    rows = list(map(_row, found))
    say_table(args, found, ("id", "calls", "rule"), rows, "No rules here. See `quoth rule add -h`.")


def _row(rule: dict[str, Any]) -> tuple[str, str, str]:
    id, text = short(rule["id"]), rule["text"]
    if rule["binds"]:
        return (
            id,
            f"stopped {rule['stopped']['count']}",
            f"{text} ({describe_check(rule['check'])})",
        )
    if rule.get("colleague"):
        return id, "does not bind", f"{text} (from {rule['colleague']})"
    return id, "no check", text


@command(option("id", metavar="ID", nargs="?", help="a rule, live or proposed"), *_PATTERNS)
def test(args: Args) -> None:
    """Give a rule's id, or patterns to try before you add them."""
    with opened(args) as ctx:
        had = get_memory(ctx, args.id).data.get("check", {}) if args.id else {}
        commands = [*had.get("commands", ()), *args.deny_command]
        check = manage.make_check(ctx, commands, [*had.get("paths", ()), *args.deny_path])
        found = manage.try_check(ctx, check)
    rows = [(short(m["turn"]), m["time"][:10], m["call"]) for m in found["matches"]]
    total = f"It would have stopped {len(rows):,} of the last {found['calls']:,} calls."
    say_table(args, found, ("turn", "day", "call"), rows, total)
    if rows and not args.json:
        print(total)


@command(ID)
def remove(args: Args) -> None:
    with opened(args) as ctx:
        if get_memory(ctx, args.id).kind != "rule":
            raise Invalid(f"{args.id} is not a rule. `quoth rule list` has their ids.")
        say_outcome(args, lifecycle.close(ctx, args.id), "Removed the rule")
