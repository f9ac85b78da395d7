"""Commands that tie memories to the project's files."""

from quoth.cli.command import ID, Args, command, flag, opened, option
from quoth.cli.output import say, say_outcome
from quoth.evidence.delivery import recheck
from quoth.memories import grounding
from quoth.model.ids import short


@command(
    ID,
    option("targets", metavar="PATH[::SYMBOL]", nargs="*", help="a file, or a symbol or key in it"),
    flag("--remove", "untie it from these, or from all"),
)
def anchor(args: Args) -> None:
    """With no path, say that the memory holds for its code as that is today."""
    with opened(args) as ctx:
        memory = grounding.anchor(ctx, args.id, args.targets, remove=args.remove)
        check = recheck(ctx, [memory])[memory.id]
    state = "; ".join(check.labels) or "tied to nothing"
    say(args, memory.to_json() | {"recheck": check.to_json()}, f"{short(memory.id)}: {state}.")


@command(
    option("path", metavar="PATH", help="a file of the project"),
    option("key", metavar="KEY", nargs="?", default="", help="in JSON, TOML or YAML: engines.node"),
    option("value", metavar="VALUE", nargs="?", help="what you expect; by default, what is there"),
    option("--line", default="", metavar="TEXT", help="a whole line that the file has"),
)
def fact(args: Args) -> None:
    """It is checked now and at every delivery, and withdrawn when the file says otherwise."""
    with opened(args) as ctx:
        memory = grounding.add_fact(ctx, args.path, args.key, args.value, line=args.line)
    say_outcome(args, memory, f"{memory.text}. Verified, as")
