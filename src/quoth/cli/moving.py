"""Export, backup and restore."""

import sys

from quoth.access.identity import identify
from quoth.cli.command import YES, Args, command, flag, opened, option
from quoth.cli.output import confirm, say
from quoth.sync import backup as backups
from quoth.sync.export import export_lines, export_markdown, export_to


@command(
    option("--output", "-o", metavar="FILE", help="write here instead of to standard output"),
    flag("--markdown", "a readable copy of the live memories"),
)
def export(args: Args) -> None:
    """`quoth import quoth FILE` reads the JSON Lines back."""
    with opened(args) as ctx:
        if not args.output:
            sys.stdout.writelines((export_markdown if args.markdown else export_lines)(ctx))
            return
        export_to(ctx, args.output, markdown=args.markdown)
    say(args, {"output": args.output}, f"Exported to {args.output}.")


@command(option("path", metavar="PATH", nargs="?", help="a new file, or a folder for one"))
def backup(args: Args) -> None:
    """It is safe while sessions are running. By default it goes under the home folder."""
    with opened(args) as ctx:
        path = backups.backup(ctx, args.path)
    say(args, {"backup": path}, f"Backed up to {path}.")


@command(option("path", metavar="FILE", help="a file from `quoth backup`"), YES)
def restore(args: Args) -> int:
    """The store as it was is kept, and what was forgotten since the backup stays forgotten."""
    if not confirm(args, f"Replace the store with {args.path}?"):
        return 1
    kept = backups.restore(None, identify("cli"), args.path)
    say(args, {"kept": kept}, "Restored." + (f" The store as it was: {kept}." if kept else ""))
    return 0
