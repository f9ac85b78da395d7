"""What `setup` offers once the hosts are wired."""

import sys

from quoth.cli.command import Args
from quoth.cli.output import plain

# function(args), in order. It prints what it does, and asks through `accepts`. One that raises
# a QuothError is reported, and the rest are still made.
OFFERS: list[str] = [
    "quoth.cli.capture:offer_backfill",
    # Other products' stores
    "quoth.cli.moving_in:offer",
    # The embedding model
    "quoth.cli.distillation:offer",
]


def accepts(args: Args, question: str, *, usual: bool) -> bool:
    """`usual` is the answer of Enter and of --yes.

    It must be False for whatever spends tokens or switches off a host's own memory.
    """
    if args.yes or not sys.stdin.isatty():
        return usual and args.yes
    print(f"{plain(question)} [{'Y/n' if usual else 'y/N'}] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    return usual if answer.isspace() else answer.strip().lower() in ("y", "yes")
