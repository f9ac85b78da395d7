"""The command that a host starts to get quoth's tools."""

import gc

from quoth.doors.cli.command import Args, command


@command()
def mcp(args: Args) -> None:
    """A host starts this and talks to it on stdin and stdout; `quoth setup` registers it."""
    gc.disable()  # the SDK's import makes many objects and no garbage
    from quoth.doors.mcp.stdio import serve

    gc.freeze()
    gc.enable()
    serve(args.project, args.agent)
