"""The command that prints the briefing."""

from __future__ import annotations

from quoth.delivery.briefing.brief import CAP, brief_now
from quoth.delivery.briefing.sections import handoff_lines, handoffs
from quoth.doors.cli.command import Args, command, flag, opened, option
from quoth.doors.cli.output import say


@command(
    option("--max", type=int, default=CAP, metavar="N", help="at most this many bytes"),
    option("--host", metavar="NAME", help="leave out only what this host's instruction files say"),
    flag("--team", "instead, where colleagues left off"),
)
def brief(args: Args) -> None:
    """It is what the next session here would open with."""
    with opened(args) as ctx:
        if args.team:
            found = handoffs(ctx)
            return say(args, [memory.to_json() for memory in found], handoff_lines(found))
        briefing = brief_now(ctx, args.max, host=args.host)
    off = "This project is not remembered. `quoth project on` switches it on."
    return say(args, briefing.to_json(), briefing.text or off)
