"""Commands that upgrade quoth."""

import shlex

from quoth import __version__
from quoth.access.gate import refuse_agent
from quoth.access.identity import identify
from quoth.cli.command import Args, command, flag
from quoth.cli.output import say, warn
from quoth.hosts import update as updates
from quoth.model.redaction import redact
from quoth.system.home import find_home
from quoth.system.installer import upgrade_commands


@command(
    flag("--background", "return at once; `quoth update status` follows it"),
    flag("--dry-run", "print the installer's commands and stop"),
)
def update(args: Args) -> int:
    """It uses uv, pipx or pip, and the index, repository or folder that quoth came from."""
    if args.dry_run:
        lines = [redact(shlex.join(words)) for words in upgrade_commands()]
        say(args, lines, "\n".join(lines))
        return 0
    refuse_agent(identify("cli"), "update quoth")
    if args.background:
        return _report(args, updates.start(find_home()))
    if not args.json:
        warn(f"Updating from {__version__}...")
    return _report(args, updates.update(find_home()))


@command()
def status(args: Args) -> None:
    _report(args, updates.status(find_home()))


@command()
def retry(args: Args) -> int:
    refuse_agent(identify("cli"), "update quoth")
    return _report(args, updates.retry(find_home()))


def _report(args: Args, state: updates.State) -> int:
    match state:
        case {"state": "none"}:
            text = f"quoth {__version__}. No update has been run."
        case {"state": "failed", "error": error}:
            text = f"The update failed. {error}\n`quoth update retry` runs it again."
        case {"state": "done", "previous": old, "version": new} if old != new:
            text = f"Updated from {old} to {new}. Hosts use it from their next session."
        case {"state": "done", "version": new}:
            text = f"quoth {new} is now as its source has it."
        case _:
            text = "The update is running. `quoth update status` follows it."
    say(args, state, text)
    return int(state["state"] == "failed")
