"""Commands on single memories, their evidence, and lists of them."""

from __future__ import annotations

from quoth.access.scopes import SCOPES
from quoth.delivery.review import reopen as reopening
from quoth.doors.cli.command import (
    EVERYWHERE,
    ID,
    TEXT,
    Args,
    command,
    flag,
    opened,
    option,
    text_of,
)
from quoth.doors.cli.output import say, say_memories, say_outcome
from quoth.ledger.kinds import REMEMBERED
from quoth.ledger.records import STATUSES, Recheck, short
from quoth.memories import anchors, lifecycle, read, write
from quoth.memories.evidence import quotes

_REASON = option("--reason", default="", help="why; it is kept in the memory's history")
_LIST_LIMIT = 50


@command(
    TEXT,
    option("--kind", default="note", metavar="K", help=", ".join(REMEMBERED)),
    flag("--shared", "for all your projects; an agent's request waits for review"),
    option("--scope", default="private", help=", ".join(SCOPES)),
    option("--tag", action="append", default=[], help="may be repeated"),
    option("--importance", type=int, metavar="1-10", help="the higher, the longer it is briefed"),
    option("--file", action="append", default=[], metavar="PATH[::SYMBOL]", help="anchor it here"),
)
def remember(args: Args) -> None:
    text = text_of(args)
    with opened(args) as ctx:
        [memory] = write.remember(
            ctx,
            [text],
            kind=args.kind,
            scope="guild" if args.shared else args.scope,
            tags=args.tag,
            importance=args.importance,
            files=args.file,
        )
    say_outcome(args, memory, "Remembered")


@command(
    option("--kind", action="append", default=[], metavar="K", help="may be repeated"),
    option("--status", default="live", choices=STATUSES, help="live by default"),
    option("-n", type=int, help=f"how many; {_LIST_LIMIT} by default, or all with --json"),
    EVERYWHERE,
)
def list_(args: Args) -> None:
    capped = args.n is None and not args.json
    with opened(args) as ctx:
        limit = _LIST_LIMIT + 1 if capped else args.n
        memories = read.list_memories(ctx, kinds=args.kind, status=args.status, limit=limit)
    more = capped and len(memories) > _LIST_LIMIT
    say_memories(args, memories[: -1 if more else None], f"No {args.status} memories here.")
    if more:
        print(f"These are the newest {_LIST_LIMIT}; -n shows more.")


@command(option("-n", type=int, help="how many"), EVERYWHERE)
def due(args: Args) -> None:
    with opened(args) as ctx:
        work = read.open_work(ctx, args.n)
        say_memories(args, work, "Nothing is open.")


@command(ID, _REASON)
def close(args: Args) -> None:
    with opened(args) as ctx:
        say_outcome(args, lifecycle.close(ctx, args.id, args.reason), "Closed")


@command(ID, _REASON, option("--quote", default="", help="what the user or a tool said since"))
def reopen(args: Args) -> None:
    """An agent needs evidence: an anchor that still holds, or a quote."""
    with opened(args) as ctx:
        say_outcome(args, reopening.reopen(ctx, args.id, args.reason, args.quote), "Reopened")


@command(ID, TEXT)
def supersede(args: Args) -> None:
    with opened(args) as ctx:
        say_outcome(args, lifecycle.supersede(ctx, args.id, text_of(args)), "Superseded by")


@command(ID, flag("--off", "unpin it"))
def pin(args: Args) -> None:
    with opened(args) as ctx:
        memory = lifecycle.pin(ctx, args.id, not args.off)
    say_outcome(args, memory, "Unpinned" if args.off else "Pinned")


# Commands that show or add a memory's evidence.


@command(
    ID,
    option("targets", metavar="PATH[::SYMBOL]", nargs="*", help="a file, or a symbol or key in it"),
    flag("--remove", "remove these anchors, or all"),
)
def anchor(args: Args) -> None:
    """With no path, say that the memory holds for its code as that is today."""
    with opened(args) as ctx:
        memory = anchors.anchor(ctx, args.id, args.targets, remove=args.remove)
        check = memory.recheck or Recheck()
    state = "; ".join(check.labels) or "no anchors"
    say(args, memory.to_json() | {"recheck": check.to_json()}, f"{short(memory.id)}: {state}.")


@command(
    option("path", metavar="PATH", help="a file of the project"),
    option("key", metavar="KEY", nargs="?", default="", help="in JSON, TOML or YAML: engines.node"),
    option("value", metavar="VALUE", nargs="?", help="what you expect; by default, what is there"),
    option("--line", default="", metavar="TEXT", help="a whole line that the file has"),
)
def fact(args: Args) -> None:
    """It is checked now and at every delivery, and withdrawn when the file says otherwise."""
    with opened(args) as ctx:
        memory = anchors.add_fact(ctx, args.path, args.key, args.value, line=args.line)
    say_outcome(args, memory, f"{memory.text}. Verified, as")


@command()
def verify(args: Args) -> int:
    """Exits with 1 if any quote is not what its turn says."""
    with opened(args) as ctx:
        found = quotes.verify(ctx)
    lines = [f"{short(f['id'])}  {f['why']}: {f['text'][:80]}" for f in found["false"]]
    lines.append(
        f"{found['quotes']} quotes: {found['confirmed']} confirmed, {len(found['false'])} false, "
        f"{found['without_turn']} whose turn is not here."
    )
    lines += ["Close or forget the false ones."] if found["false"] else []
    say(args, found, "\n".join(lines))
    return 1 if found["false"] else 0
