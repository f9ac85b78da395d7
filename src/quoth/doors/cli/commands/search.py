"""The search command, and its mode."""

from __future__ import annotations

import re
import time

from quoth.doors.cli.command import EVERYWHERE, Args, command, flag, opened, option
from quoth.doors.cli.output import say, say_table, warn
from quoth.ledger.records import short
from quoth.ledger.times import ago
from quoth.recall import search as recall_search
from quoth.recall.query import FILTERS, MODES, REPEATED_FILTERS
from quoth.system.home import find_home
from quoth.system.settings import load_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.doors.cli.command import Option
    from quoth.recall.query import Hit

_MEANINGS = {
    "curated": "search finds memories only",
    "auto": "search also looks at turns when no memory fits well",
    "deep": "search always covers memories and turns",
}


def _filter_option(name: str) -> Option:
    spelled, metavar, meaning = FILTERS[name]
    if not metavar:
        return flag(spelled, meaning)
    if name in REPEATED_FILTERS:
        return option(
            spelled, dest=name, metavar=metavar, action="append", default=[], help=meaning
        )
    return option(spelled, metavar=metavar, help=meaning)


@command(
    option(
        "query", metavar="QUERY", nargs="*", help="any text; put -- before one that starts with -"
    ),
    flag("--deep", "search the conversations too"),
    option("-n", type=int, default=10, help="how many"),
    *map(_filter_option, FILTERS),
    option("--profile", metavar="NAME", help="use this embedding profile"),
    flag("--explain", "show why each hit ranked where it did"),
    EVERYWHERE,
)
def search(args: Args) -> None:
    """By meaning and by keyword. Dates such as "last week" or "in March" are understood.

    With filters and no query, it lists the newest that pass them.
    """
    filters = {name: getattr(args, name) for name in (*FILTERS, "profile")}
    with opened(args) as ctx:
        hits = recall_search.search(
            ctx, " ".join(args.query), limit=args.n, deep=args.deep, **filters
        )
    if hits.note:
        warn(hits.note)
    data, now = [hit.to_json() for hit in hits], time.time()
    if args.explain and hits:
        return say(args, data, "\n\n".join(map(_explained, hits)))
    rows = []
    for hit in hits:
        age = ago(hit.record.time, now)
        rows.append((short(hit.id), hit.kind, _standing(hit), age, _labelled(hit)))
        for name, quote in hit.around.items():
            rows.append((f"> {short(quote['id'])}", quote["speaker"], name, age, quote["text"]))
    return say_table(args, data, ("id", "kind", "source", "age", "text"), rows, "Nothing found.")


@command(option("mode", nargs="?", type=str.lower, choices=MODES, help="leave out to see it"))
def mode(args: Args) -> None:
    """curated: memories only. auto: turns too, when no memory fits well. deep: always both."""
    if args.mode:
        from quoth.doors.cli.commands.status import change

        change("mode", args.mode)
    now = load_config(find_home())["mode"]
    say(args, {"mode": now}, f"{now}: {_MEANINGS[now]}.")


def _standing(hit: Hit) -> str:
    """A trust, a session or a hash, as one word: capture knows these rows by their shape."""
    if hit.type == "commit":
        return short(hit.record.data["hash"])
    return hit.record.trust or re.sub(r"\W", "_", hit.brief_session) or "_"


def _labelled(hit: Hit) -> str:
    status, name = hit.record.status, hit.record.data.get("name") if hit.type != "memory" else None
    labels = ([status] if status != "live" else []) + hit.labels
    return "".join(f"({label}) " for label in labels) + (f"{name}: " if name else "") + hit.snippet


def _explained(hit: Hit) -> str:
    parts = ", ".join(f"{name} {value:+.2f}" for name, value in hit.why.items())
    return (
        f"{short(hit.id)}  {hit.kind}  ({hit.source})\n  {_labelled(hit)}\n"
        f"  score {hit.score:.2f}: {parts}; fit {hit.fit:.1f}"
    )
