"""The import command."""

import os
import sys
from contextlib import ExitStack
from functools import cache

from quoth.cli.command import Args, command, flag, opened, option
from quoth.cli.output import plain, say, warn
from quoth.cli.progress import progress
from quoth.importers import run
from quoth.importers.report import Options
from quoth.importers.table import FORMATS
from quoth.model.errors import Invalid

_FORMATS = "; ".join(f"{name} ({source})" for name, (_, source) in FORMATS.items())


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
