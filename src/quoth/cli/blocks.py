"""Commands on core blocks."""

from __future__ import annotations

from quoth.cli.command import TEXT, Args, command, opened, option, text_of
from quoth.cli.output import say, say_memories, say_outcome, say_table
from quoth.memories import blocks

_LABEL = option("label", metavar="LABEL", help=f"{', '.join(blocks.LIMITS)}, or one of your own")


@command()
def list_(args: Args) -> None:
    with opened(args) as ctx:
        found = blocks.list_blocks(ctx)
    rows = [(block.label, f"{len(block.text)}/{block.limit}", block.text) for block in found]
    say_table(args, [block.to_json() for block in found], ("block", "size", "text"), rows, "")


@command(_LABEL)
def get(args: Args) -> None:
    with opened(args) as ctx:
        block = blocks.get_block(ctx, args.label)
    say(args, block.to_json(), block.text)


@command(
    _LABEL,
    TEXT,
    option("--base", metavar="ID", help="the version you edited; edits made since are kept too"),
)
def set_(args: Args) -> None:
    """`context` belongs to the project. The rest are the person's, so an agent's edit waits."""
    with opened(args) as ctx:
        version = blocks.set_block(ctx, args.label, text_of(args), base=args.base)
    say_outcome(args, version, "Stored")


@command(_LABEL, TEXT)
def append(args: Args) -> None:
    with opened(args) as ctx:
        say_outcome(args, blocks.append_block(ctx, args.label, text_of(args)), "Stored")


@command(_LABEL)
def clear(args: Args) -> None:
    with opened(args) as ctx:
        outcomes = blocks.clear_block(ctx, args.label)
    waits = any(outcome.status == "pending" for outcome in outcomes)
    line = "Proposed. It waits for the user: `quoth review`." if waits else "Cleared."
    say(args, [outcome.to_json() for outcome in outcomes], line)


@command(_LABEL)
def history(args: Args) -> None:
    with opened(args) as ctx:
        say_memories(args, blocks.block_history(ctx, args.label), "It has never been set.")
