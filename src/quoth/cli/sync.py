"""Connecting to a server, and syncing with it."""

import os
import sys
from collections import Counter
from dataclasses import asdict
from getpass import getpass

from quoth.access.context import Context
from quoth.cli.command import YES, Args, command, flag, opened_guild, option
from quoth.cli.output import confirm, say
from quoth.cli.progress import progress
from quoth.sync import client, connection
from quoth.sync.remote import Remote

_SENDS = {
    "memories": "the memories of all your projects, with their quotes, but no conversations",
    "shared": "only the memories that you have shared",
    "everything": "the memories and the conversations of all your projects",
}


@command(
    option("url", metavar="URL", help="the server's address"),
    option("--send", choices=_SENDS, help="what leaves this machine; memories by default"),
    flag("--plain-http", "allow http:// to another machine"),
    YES,
)
def connect(args: Args) -> int:
    """The token is asked for, or read from QUOTH_TOKEN or standard input."""
    token = os.environ.get("QUOTH_TOKEN") or (
        getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
    )
    remote = Remote(args.url, token)
    with opened_guild(args) as ctx:
        what = _SENDS[args.send or ctx.config["sync.send"]]
        if sys.stdin.isatty() and not confirm(args, f"Send {what} to {remote.url}?"):
            return 1
        connection.connect(ctx, remote, args.send, plain_http=args.plain_http)
        return _sync(args, ctx)


@command()
def disconnect(args: Args) -> None:
    with opened_guild(args) as ctx:
        connection.disconnect(ctx)
    say(args, {"url": None}, "Disconnected. What was sent stays on the server.")


@command()
def sync(args: Args) -> int:
    """Exits with 3 if the server refused a record, which then stays on this machine."""
    with opened_guild(args) as ctx:
        connection.adopt_environment(ctx)
        return _sync(args, ctx)


def _sync(args: Args, ctx: Context) -> int:
    with progress("Syncing"):
        report = client.sync(ctx)
    lines = [f"Sent {report.pushed:,} and received {report.pulled:,} records."]
    if report.dropped:
        lines.append(f"Dropped {report.dropped:,} that you may no longer read.")
    for reason, count in Counter(report.refused.values()).items():
        first = next(id for id, why in report.refused.items() if why == reason)
        lines.append(f"Refused {count:,} ({first} first), kept on this machine: {reason}.")
    say(args, asdict(report), "\n".join(lines))
    return 3 if report.refused else 0
