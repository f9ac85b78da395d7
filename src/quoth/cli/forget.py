"""The forget command."""

from __future__ import annotations

from quoth.access.context import open_guild
from quoth.cli.command import YES, Args, command, flag, option
from quoth.cli.output import confirm, say, warn
from quoth.memories import forget as eraser
from quoth.model.errors import StoreError
from quoth.model.ids import short

_LISTED = 20


@command(
    option("id", metavar="ID", nargs="?", help="a memory or turn, with its copies and echoes"),
    option("--session", metavar="ID", help="all from a session; undoes its changes to others"),
    option("--text", help="wherever this occurs, in any case and any project"),
    flag("--dry-run", "show what would go, and stop"),
    flag("--scrub", "erase nothing new; finish clearing the store's files"),
    YES,
)
def forget(args: Args) -> int:
    """`--project NAME|DIR` alone erases all of a project's memory. Nothing undoes this."""
    is_project = all(choice is None for choice in (args.id, args.session, args.text))
    with open_guild("cli", project=None if is_project else args.project, agent=args.agent) as ctx:
        if args.scrub:
            ctx.caller.require_person("forget")
            if not eraser.scrub(ctx):
                raise StoreError("Another process is still reading the store. Try again later.")
            say(args, {"clean": True}, "The store's files hold nothing that was forgotten.")
            return 0
        project = args.project if is_project else None
        chosen = {"id": args.id, "session": args.session, "text": args.text, "project": project}
        plan = eraser.preview(ctx, **chosen)
        if plan.is_empty or args.dry_run:
            say(args, plan.to_json(), "Nothing matches." if plan.is_empty else _preview(plan))
            return 0
        if not confirm(args, f"{_preview(plan)}\nErase this for good?"):
            warn("Nothing was forgotten.")
            return 1
        done = eraser.erase(ctx, plan)
    places = [f"  {place}" for place in done["out_of_reach"]]
    say(args, done, "\n".join([f"Forgot {plan.in_words}. Out of quoth's reach:", *places]))
    return 0


def _preview(plan: eraser.Plan) -> str:
    memories = plan.memories
    lines = [f"  {short(m.id)}  {m.kind}  {' '.join(m.text.split())[:90]}" for m in memories]
    more = [f"  and {len(lines) - _LISTED} more"] if lines[_LISTED:] else []
    spared = [f"The text stays elsewhere. {plan.spared_in_words}"] if plan.spared else []
    return "\n".join([f"This erases {plan.in_words}.", *lines[:_LISTED], *more, *spared])
