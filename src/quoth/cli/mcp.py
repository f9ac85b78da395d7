"""The command that a host starts to get quoth's tools."""

from quoth.cli.command import Args, command
from quoth.mcp.stdio import serve


@command()
def mcp(args: Args) -> None:
    """A host starts this and talks to it on stdin and stdout; `quoth setup` registers it."""
    serve(args.project, args.agent)
