"""Export, import, backup and restore."""

import os
import sys
from contextlib import ExitStack
from functools import cache

from quoth.access.identity import identify
from quoth.doors.cli.command import YES, Args, command, flag, opened, option
from quoth.doors.cli.output import confirm, plain, say, warn
from quoth.doors.cli.terminal import progress
from quoth.errors import Invalid
from quoth.sharing import backup as sharing_backup
from quoth.sharing.export import export_lines, export_markdown, export_to
from quoth.sharing.importers import FORMATS, run
from quoth.sharing.importers.run import Options

_FORMATS = "; ".join(f"{name} ({source})" for name, (_, source) in FORMATS.items())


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
        path = sharing_backup.backup(ctx, args.path)
    say(args, {"backup": path}, f"Backed up to {path}.")


@command(option("path", metavar="FILE", help="a file from `quoth backup`"), YES)
def restore(args: Args) -> int:
    """The store as it was is kept, and what was forgotten since the backup stays forgotten."""
    if not confirm(args, f"Replace the store with {args.path}?"):
        return 1
    kept = sharing_backup.restore(None, identify("cli"), args.path)
    say(args, {"kept": kept}, "Restored." + (f" The store as it was: {kept}." if kept else ""))
    return 0


@command(
    option("format", metavar="FORMAT", help=_FORMATS),
    option("path", metavar="PATH", help="a file, folder or URL; it is only read"),
    flag("--dry-run", "say what would be imported, and store nothing"),
    flag("--yes", "ask nothing; a project that cannot be placed is skipped"),
    option(
        "--map",
        action="append",
        default=[],
        metavar="NAME=DIR",
        help="the folder of one of the source's projects; may be repeated",
    ),
)
def import_(args: Args) -> int:
    """Safe to repeat. Exits with 3 if a project was skipped because it could not be placed."""
    if not all("=" in entry for entry in args.map):
        raise Invalid("Write each --map as NAME=DIR, such as --map shop=~/dev/shop.")
    options = Options(
        dry_run=args.dry_run,
        project_named=bool(args.project or args.agent),
        folders=dict(entry.split("=", 1) for entry in args.map),
    )
    if sys.stdin.isatty() and not args.yes:
        options.ask = ask_folder
    with opened(args) as ctx, ExitStack() as stack:
        # The bar starts with the first records, or it would draw over the questions.
        bar = cache(lambda: stack.enter_context(progress("Importing")))
        options.progress = lambda read: bar()(read, 0)
        report = run.import_(ctx, args.format, args.path, options)
    say(args, report.to_json(), str(report))
    return 3 if report.unplaced and not args.dry_run else 0


def ask_folder(project: str) -> str | None:
    while True:
        question = f"Which folder is the project {plain(project)!r}? (Enter skips it) "
        print(question, end="", file=sys.stderr, flush=True)
        answer = os.path.expanduser(sys.stdin.readline().strip())
        if not answer or os.path.isdir(answer):
            return answer or None
        warn(f"{answer} is not a folder.")
