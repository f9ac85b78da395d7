"""Commands that change who reads a memory."""

from __future__ import annotations

import sys

from quoth.access.audit import pair_in_words
from quoth.access.context import Context
from quoth.access.scopes import scope_pair
from quoth.cli.command import ID, YES, Args, command, opened, opened_guild, option
from quoth.cli.output import confirm, say, warn
from quoth.memories import curation, review
from quoth.memories.read import in_status
from quoth.model.ids import short
from quoth.model.records import Memory
from quoth.model.visible import visible

_SCOPE = option("--scope", default="guild", help="with whom: guild (the default), project, ...")


@command(option("ids", metavar="ID", nargs="+", help="memories"), _SCOPE, YES)
def share(args: Args) -> int:
    """Its quote goes with it; the conversation it came from does not."""
    with opened_guild(args) as ctx:
        ctx.caller.require_person("share a memory")
        return _share(ctx, args, [in_status(ctx, id, "live") for id in args.ids])


@command(ID)
def unshare(args: Args) -> None:
    with opened_guild(args) as ctx:
        memory = review.unshare(ctx, args.id)
    say(args, memory.to_json(), f"{short(memory.id)} is no longer shared.")


@command(
    _SCOPE,
    option("--pick", metavar="NUMBERS", help="such as `1 3-5` or `all`; otherwise it asks"),
    option("-n", type=int, default=50, help="how many to offer, newest first"),
    YES,
)
def curate(args: Args) -> int:
    with opened(args) as ctx:
        ctx.caller.require_person("curate")
        found = curation.candidates(ctx, args.scope, args.n)
        lines = [
            f"{number:>3}  {memory.kind}, {', '.join([memory.trust, *check.labels])}: "
            + " ".join(memory.text.split())[:200]
            for number, (memory, check) in enumerate(found, 1)
        ]
        if not found or (args.json and args.pick is None):
            data = [memory.to_json() | {"check": check.to_json()} for memory, check in found]
            say(args, data, "This project has nothing left to share.")
            return 0
        if (answer := args.pick) is None:
            print(visible("\n".join(lines)), file=sys.stderr)
            print("Share which? (1 3-5, all, or Enter for none) ", end="", file=sys.stderr)
            sys.stderr.flush()
            answer = sys.stdin.readline()
        return _share(ctx, args, [found[n][0] for n in curation.picked(answer, len(found))])


def _share(ctx: Context, args: Args, memories: list[Memory]) -> int:
    pairs = {scope_pair(ctx.again(project=memory.project), args.scope) for memory in memories}
    audience = "; ".join(sorted(pair_in_words(ctx.db, pair) for pair in pairs))
    lines = []
    for memory in memories:
        quotes = [e["quote"] for e in memory.evidence if e["quote"] != memory.text]
        lines += [f"{short(memory.id)}  {memory.text}", *(f'  quoting "{q}"' for q in quotes)]
    if not memories or not confirm(args, visible("\n".join([*lines, f"Share with {audience}?"]))):
        warn("Nothing was shared.")
        return int(bool(memories))
    shared = review.share(ctx, [memory.id for memory in memories], args.scope)
    say(args, [memory.to_json() for memory in shared], f"Shared {len(shared)} with {audience}.")
    return 0
