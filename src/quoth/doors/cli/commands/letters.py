"""Commands on letters, the board and core blocks."""

from __future__ import annotations

import sys
import time

from quoth.access.roster import agents
from quoth.doors.cli.command import TEXT, Args, command, flag, opened, option, text_of
from quoth.doors.cli.output import say, say_memories, say_outcome, say_table, warn
from quoth.errors import Invalid
from quoth.ledger.records import short
from quoth.ledger.times import ago
from quoth.memories import blocks
from quoth.memories.letters import board_folder, mail
from quoth.memories.letters.mail import EVERYONE, SEVERITIES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.records import Memory


_TOPIC = option("--to", metavar="TOPIC", help="only this topic's posts, and those to all")
_WHICH = (
    option("ids", metavar="ID", nargs="*", help="posts or letters"),
    flag("--all", "every post on this reader's board"),
    _TOPIC,
)

_LABEL = option("label", metavar="LABEL", help=f"{', '.join(blocks.LIMITS)}, or one of your own")


@command(option("to", metavar="AGENT", help="a name from `quoth agent list`"), TEXT)
def send(args: Args) -> None:
    """It arrives at that agent's next session start or prompt."""
    with opened(args) as ctx:
        say_outcome(args, mail.send(ctx, args.to, text_of(args)), "Sent")


@command(flag("--all", "those already read too"))
def inbox(args: Args) -> None:
    """What an agent is shown here counts as read. A person's look does not."""
    with opened(args) as ctx:
        _exchange(ctx)
        found = mail.inbox(ctx, everything=args.all)
        _say_letters(ctx, args, found, "No letters." if args.all else "No new letters.")
        sys.stdout.flush()
        mail.mark_read(ctx, found)


@command(
    TEXT,
    option("--to", default=EVERYONE, metavar="TOPIC", help="a topic, an agent's name, or all"),
    option("--severity", default="info", metavar="LEVEL", help=", ".join(SEVERITIES)),
    option("--from", default="", dest="sender", metavar="LABEL", help="who is speaking"),
)
def post(args: Args) -> None:
    with opened(args) as ctx:
        text = text_of(args)
        new = mail.post(ctx, text, to=args.to, severity=args.severity, sender=args.sender)
        _exchange(ctx)
    say_outcome(args, new, "Posted")


@command(_TOPIC, flag("--archived", "the archived ones instead"))
def list_posts(args: Args) -> None:
    with opened(args) as ctx:
        _exchange(ctx)
        found = mail.board(ctx, topic=args.to, archived=args.archived)
        _say_letters(ctx, args, found, "No posts.")


@command(_TOPIC)
def count(args: Args) -> None:
    with opened(args) as ctx:
        _exchange(ctx)
        number = len(mail.board(ctx, topic=args.to))
    say(args, {"count": number}, str(number))


@command(*_WHICH)
def clear_posts(args: Args) -> None:
    _put_away(args, archive=False)


@command(*_WHICH)
def archive(args: Args) -> None:
    _put_away(args, archive=True)


@command(option("topic", metavar="TOPIC"), flag("--off", "stop following it"))
def follow(args: Args) -> None:
    """Every agent follows `all`, its own name and its project's."""
    with opened(args) as ctx:
        topics = agents.follow(ctx, args.topic, not args.off)
    say(args, topics, f"Following {', '.join([EVERYONE, *topics])}.")


def _put_away(args: Args, *, archive: bool) -> None:
    if bool(args.ids) == args.all:
        raise Invalid("Give the ids of posts, or --all.")
    with opened(args) as ctx:
        _exchange(ctx)
        ids = args.ids or [post.id for post in mail.board(ctx, topic=args.to)]
        done = mail.put_away(ctx, ids, archive=archive)
    verb = "Archived" if archive else "Cleared"
    say(args, [memory.to_json() for memory in done], f"{verb} {len(done)}.")


def _exchange(ctx: Context) -> None:
    for warning in board_folder.exchange(ctx):
        warn(warning)


def _say_letters(ctx: Context, args: Args, found: list[Memory], empty: str) -> None:
    now, data = time.time(), [mail.letter_json(ctx, letter) for letter in found]
    lines = [f"Letters and posts {mail.FRAME}."]
    for letter, shown in zip(found, data, strict=True):
        facts = [shown.get("severity", "letter"), f"from {shown['sender']} to {shown['to']}"]
        lines += ["", f"{short(letter.id)}  {', '.join([*facts, ago(letter.time, now)])}"]
        lines += [f"  | {line}" for line in letter.text.splitlines()]
    say(args, data, "\n".join(lines) if found else empty)


@command()
def list_blocks(args: Args) -> None:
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
def clear_block(args: Args) -> None:
    with opened(args) as ctx:
        outcomes = blocks.clear_block(ctx, args.label)
    waits = any(outcome.status == "pending" for outcome in outcomes)
    line = "Proposed. It waits for the user: `quoth review`." if waits else "Cleared."
    say(args, [outcome.to_json() for outcome in outcomes], line)


@command(_LABEL)
def history(args: Args) -> None:
    with opened(args) as ctx:
        say_memories(args, blocks.block_history(ctx, args.label), "It has never been set.")
