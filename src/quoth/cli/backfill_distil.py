"""The level of `backfill` that spends tokens."""

from dataclasses import asdict

from quoth.access.gate import refuse_agent
from quoth.capture import backfill
from quoth.capture.backends.backend import Backend
from quoth.capture.distillation import past, spending
from quoth.cli.capture import BACKFILL, may_read
from quoth.cli.command import Args, command, flag, opened
from quoth.cli.output import confirm, say, warn
from quoth.cli.progress import progress


@command(*BACKFILL, flag("--estimate", "store the turns and give the cost, but spend nothing"))
def distil(args: Args) -> int:
    """It gives the cost before spending, keeps to the daily cap, and goes on where it stopped."""
    with opened(args) as ctx:
        refuse_agent(ctx.role, "spend your tokens")
        if not args.estimate:  # the cost can be had before there is a back end
            Backend.configured(ctx.home, ctx.config)
        if paths := backfill.find_past(ctx, args.everywhere, unread=True):
            if not may_read(args, paths):
                return 1
            with progress("Reading") as update:
                report = backfill.backfill(ctx, paths, progress=update)
            for path, reason in report.failed.items():
                warn(f"Cannot read {path}: {reason}")
        sessions = past.waiting(ctx, everywhere=args.everywhere)
        tokens = sum(each.tokens for each in sessions)
        cost = (
            f"Sessions to distil: {len(sessions):,}, at about {tokens:,} "
            f"tokens. Today's cap leaves {max(spending.left_today(ctx), 0):,}."
        )
        if args.estimate or not sessions:
            say(args, {"waiting": len(sessions), "estimate": tokens}, cost)
            return 0
        warn(cost)
        if not confirm(args, f"Spend them through {ctx.config['distil.backend']}?"):
            return 1
        with progress("Distilling") as update:
            done = past.distil_past(sessions, update)
    text = f"Sessions distilled: {done.sessions:,}. Memories kept: {done.memories:,}."
    text += f"\nSessions left for the next run: {done.left:,}. {done.why}" * bool(done.left)
    say(args, asdict(done) | {"waiting": len(sessions), "estimate": tokens}, text)
    return int(bool(done.left))
