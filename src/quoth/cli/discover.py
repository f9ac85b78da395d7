"""The command that finds projects."""

from quoth.access import registry
from quoth.capture import discovery
from quoth.cli.command import Args, command, flag, opened_guild
from quoth.cli.output import say_table


@command(flag("--register", "switch on every new one"))
def discover(args: Args) -> None:
    """It reads only where each transcript says it ran. `quoth backfill` reads the rest."""
    with opened_guild(args) as ctx:
        found = discovery.discover(ctx)
        for entry in found:
            if args.register and entry["state"] == "new":
                entry |= {"id": registry.switch(ctx, entry["folder"], on=True)["id"], "state": "on"}
    rows = [
        (e["name"], e["state"], e["sessions"], e["last"][:10], ",".join(e["hosts"]), e["folder"])
        for e in found
    ]
    headers = ("name", "memory", "sessions", "last", "hosts", "folder")
    say_table(args, found, headers, rows, "No host has left a transcript on this machine.")
