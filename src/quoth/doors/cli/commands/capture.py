"""Commands that read transcripts, and find their projects."""

from __future__ import annotations

import os

from quoth.access.entities import name_of
from quoth.access.gate import AGENT
from quoth.access.roster import projects
from quoth.capture import ingest as capture_backfill
from quoth.capture.ingest import backfill, find_past
from quoth.capture.ingest import ingest as ingest_paths
from quoth.capture.read_files import IngestReport
from quoth.doors.cli.command import YES, Args, command, flag, opened, opened_guild, option
from quoth.doors.cli.output import accepts, confirm, say, say_table, warn
from quoth.doors.cli.terminal import progress
from quoth.ledger.text import counted
from quoth.ledger.times import from_iso, local_date

BACKFILL = (flag("--everywhere", "every project's transcripts, not only this one's"), YES)


@command(option("paths", metavar="PATH", nargs="+", help="a transcript, or a folder of them"))
def ingest(args: Args) -> int:
    """Reads the hosts' transcripts, chat JSON Lines, text and Markdown.
    Each goes to --project, else to the project it recorded, else to the current one."""
    with opened(args) as ctx, progress("Reading") as update:
        report = ingest_paths(ctx, args.paths, args.project, update)
        others = {project for project, _ in report.sessions if project} - {ctx.project}
        names = {name_of(ctx.db, project) for project in others if ctx.role != AGENT}
    code = say_report(args, report)
    if names and not args.json:
        say(args, None, f"Some went to the projects they recorded: {', '.join(sorted(names))}.")
    return code


@command(*BACKFILL)
def backfill_raw(args: Args) -> int:
    """Makes them searchable with `search --deep`. No model is used."""
    return _backfill(args, summaries=False)


@command(*BACKFILL)
def backfill_summaries(args: Args) -> int:
    """Also keeps each one's checkpoint, instructions and unfinished tasks. No model is used."""
    return _backfill(args, summaries=True)


def _backfill(args: Args, *, summaries: bool) -> int:
    with opened(args) as ctx:
        paths = find_past(ctx, args.everywhere, unread=True)
        if not paths:
            say(args, IngestReport().to_json(), "No past transcripts are left to read.")
            return 0
        if not may_read(args, paths):
            return 1
        with progress("Reading") as update:
            return say_report(args, backfill(ctx, paths, summaries=summaries, progress=update))


def may_read(args: Args, paths: list[str]) -> bool:
    """Say what a backfill found, and ask first if that reaches beyond this project."""
    warn(f"Found {amount(paths)}. Reading them spends no tokens.")
    return not args.everywhere or confirm(args, "Remember every project they belong to?")


def offer_backfill(args: Args) -> None:
    """For `quoth setup`. Only this project's: every project is the user's to ask for."""
    with opened(args) as ctx:
        paths = find_past(ctx, unread=True) if ctx.remembering else []
        if paths and accepts(
            args, f"Read this project's {amount(paths)}? No tokens are spent.", usual=True
        ):
            with progress("Reading") as update:
                report = backfill(ctx, paths, progress=update)
            warn(f"Read {counted(len(report.sessions), 'past session')}.")
        if ctx.role != AGENT and (others := set(find_past(ctx, True, unread=True)) - set(paths)):
            command = "`quoth backfill --everywhere` reads them"
            warn(f"Other projects have {amount(list(others))}; {command}.")


def amount(paths: list[str]) -> str:
    megabytes = sum(map(os.path.getsize, paths)) / 1e6
    return f"{counted(len(paths), 'past transcript')} ({megabytes:.1f} MB)"


def say_report(args: Args, report: IngestReport) -> int:
    lines = [
        f"Read {counted(report.files, 'file')}: {counted(report.turns, 'new turn')} in "
        f"{counted(len(report.sessions), 'session')}, and "
        f"{counted(report.memories, 'new memory', 'new memories')}."
    ]
    for reason in dict.fromkeys(report.skipped.values()):
        paths = [path for path, why in report.skipped.items() if why == reason]
        others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
        lines.append(f"Skipped {paths[0]}{others}: {reason}")
    say(args, report.to_json(), "\n".join(lines))
    for path, reason in report.failed.items():
        warn(f"Cannot read {path}: {reason}")
    return int(bool(report.failed))


@command(flag("--register", "switch on every new one"))
def discover(args: Args) -> None:
    """It reads only where each transcript says it ran. `quoth backfill` reads the rest."""
    with opened_guild(args) as ctx:
        found = capture_backfill.discover(ctx)
        for entry in found:
            if args.register and entry["state"] == "new":
                entry |= {"id": projects.switch(ctx, entry["folder"], on=True)["id"], "state": "on"}
    rows = [
        (
            e["name"],
            e["state"],
            e["sessions"],
            local_date(from_iso(e["last"])),
            ",".join(e["hosts"]),
            e["folder"],
        )
        for e in found
    ]
    headers = ("name", "memory", "sessions", "last", "hosts", "folder")
    say_table(args, found, headers, rows, "No host has left a transcript on this machine.")
