"""Commands on letters and the board."""

from __future__ import annotations

import sys
import time

from quoth.access import agents
from quoth.cli.command import TEXT, Args, command, flag, opened, option, text_of
from quoth.cli.output import say, say_outcome, warn
from quoth.memories import board_folder, letters
from quoth.memories.notes import EVERYONE, SEVERITIES
from quoth.model.errors import Invalid
from quoth.model.ids import short
from quoth.model.times import ago

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.model.records import Memory

_TOPIC = option("--to", metavar="TOPIC", help="only this topic's posts, and those to all")
_WHICH = (
    option("ids", metavar="ID", nargs="*", help="posts or letters"),
    flag("--all", "every post on this reader's board"),
    _TOPIC,
)


@command(option("to", metavar="AGENT", help="a name from `quoth agent list`"), TEXT)
def send(args: Args) -> None:
    """It arrives at that agent's next session start or prompt."""
    with opened(args) as ctx:
        say_outcome(args, letters.send(ctx, args.to, text_of(args)), "Sent")


@command(flag("--all", "those already read too"))
def inbox(args: Args) -> None:
    """What an agent is shown here counts as read. A person's look does not."""
    with opened(args) as ctx:
        _exchange(ctx)
        found = letters.inbox(ctx, everything=args.all)
        _say_letters(ctx, args, found, "No letters." if args.all else "No new letters.")
        sys.stdout.flush()
        letters.mark_read(ctx, found)


@command(
    TEXT,
    option("--to", default=EVERYONE, metavar="TOPIC", help="a topic, an agent's name, or all"),
    option("--severity", default="info", metavar="LEVEL", help=", ".join(SEVERITIES)),
    option("--from", default="", dest="sender", metavar="LABEL", help="who is speaking"),
)
def post(args: Args) -> None:
    with opened(args) as ctx:
        text = text_of(args)
        new = letters.post(ctx, text, to=args.to, severity=args.severity, sender=args.sender)
        _exchange(ctx)
    say_outcome(args, new, "Posted")


@command(_TOPIC, flag("--archived", "the archived ones instead"))
def list_(args: Args) -> None:
    with opened(args) as ctx:
        _exchange(ctx)
        found = letters.board(ctx, topic=args.to, archived=args.archived)
        _say_letters(ctx, args, found, "No posts.")


@command(_TOPIC)
def count(args: Args) -> None:
    with opened(args) as ctx:
        _exchange(ctx)
        number = len(letters.board(ctx, topic=args.to))
    say(args, {"count": number}, str(number))


@command(*_WHICH)
def clear(args: Args) -> None:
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
        ids = args.ids or [post.id for post in letters.board(ctx, topic=args.to)]
        done = letters.put_away(ctx, ids, archive=archive)
    verb = "Archived" if archive else "Cleared"
    say(args, [memory.to_json() for memory in done], f"{verb} {len(done)}.")


def _exchange(ctx: Context) -> None:
    for warning in board_folder.exchange(ctx):
        warn(warning)


def _say_letters(ctx: Context, args: Args, found: list[Memory], empty: str) -> None:
    now, data = time.time(), [letters.letter_json(ctx, letter) for letter in found]
    lines = [f"Letters and posts {letters.FRAME}."]
    for letter, shown in zip(found, data, strict=True):
        facts = [shown.get("severity", "letter"), f"from {shown['sender']} to {shown['to']}"]
        lines += ["", f"{short(letter.id)}  {', '.join([*facts, ago(letter.time, now)])}"]
        lines += [f"  | {line}" for line in letter.text.splitlines()]
    say(args, data, "\n".join(lines) if found else empty)
