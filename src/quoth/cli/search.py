"""The search command."""

from __future__ import annotations

from quoth.cli.command import EVERYWHERE, Args, command, flag, opened, option
from quoth.cli.output import say_table
from quoth.model.ids import short
from quoth.recall import search as recall


@command(
    option("query", metavar="QUERY", nargs="*", help="any text"),
    flag("--deep", "search the conversations too"),
    option("-n", type=int, default=10, help="how many"),
    EVERYWHERE,
)
def search(args: Args) -> None:
    with opened(args) as ctx:
        hits = recall.search(ctx, " ".join(args.query), limit=args.n, deep=args.deep)
    rows = [(short(hit.id), hit.record.kind, hit.text) for hit in hits]
    data = [hit.to_json() for hit in hits]
    say_table(args, data, ("id", "kind", "text"), rows, "Nothing found.")
