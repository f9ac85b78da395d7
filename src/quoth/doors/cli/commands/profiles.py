"""Commands on embedding: the index and its profiles."""

import os
import sys
from itertools import zip_longest

from quoth.doors.cli.command import Args, command, flag, opened, option
from quoth.doors.cli.output import say, say_table, warn
from quoth.doors.cli.terminal import progress
from quoth.errors import Invalid
from quoth.ledger.records import short
from quoth.recall import embed_backlog, language, manage_profiles, profiles
from quoth.recall.profiles import index_state
from quoth.recall.query import Hit
from quoth.recall.search import search
from quoth.worker import finish_capture, finish_learning

_NAME = option("name", metavar="NAME", help="a name from `quoth profile list`")
_COLUMN = 48


@command()
def index(args: Args) -> None:
    """The first time, this downloads the models (about 110 MB) for all of your stores."""
    with opened(args) as ctx:
        finish_capture(ctx)
        unusable = profiles.why_unusable(profiles.named(ctx))
        if not (profile := profiles.chosen(ctx)):
            embed_backlog.index(ctx)  # git is read all the same
        elif notice := language.notice(ctx, ctx.searchable, only_of_download=True):
            warn(notice)
    if profile:
        args.name, args.anew = profile.name, False
        backfill(args)
    else:
        text = "Search is by keyword only. Turn meaning on with `quoth profile use default`."
        say(args, {"profile": profiles.OFF, "added": 0, "waiting": 0}, unusable or text)
    with opened(args) as ctx:
        finish_learning(ctx)


@command(_NAME, flag("--anew", "discard its vectors first, after its model has changed"))
def backfill(args: Args) -> None:
    """It can be stopped at any time, and goes on from there."""
    with opened(args) as ctx:
        if profile := profiles.chosen(ctx, args.name):
            embed_backlog.fetch_models(ctx, profile)  # first, since a download draws its own bar
        with progress("Embedding") as advance:
            added = manage_profiles.backfill(ctx, args.name, anew=args.anew, progress=advance)
        state = index_state(ctx, args.name)
    text = f"Everything is embedded ({added:,} just now)." if added else "Everything is embedded."
    say(args, {**state, "added": added}, text)


@command()
def list_(args: Args) -> None:
    with opened(args) as ctx:
        using = ctx.config["recall.profile"].strip().lower()
        found = [
            {
                "name": name,
                "active": name == using,
                **profile.definition(),
                **index_state(ctx, name),
            }
            for name, profile in profiles.profiles(ctx).items()
        ]
    rows = [
        (
            row["name"],
            "in use" if row["active"] else "-",
            f"{row['embedded']:,}/{row['embedded'] + row['waiting']:,}",
            row["model"] + (f" at {row['url']}" if row["url"] else ""),
        )
        for row in found
    ]
    say_table(args, found, ("profile", "state", "embedded", "model"), rows, "")


@command(
    option("name", metavar="NAME", help="a name of your choice"),
    option(
        "model",
        metavar="MODEL",
        help="a Hugging Face name, a folder, or the endpoint's name for it",
    ),
    option(
        "--url", default="", help="an OpenAI-compatible endpoint, such as http://localhost:11434/v1"
    ),
    option("--key-env", metavar="VARIABLE", help="the variable that now holds the endpoint's key"),
    option(
        "--dimensions", metavar="N", type=int, default=0, help="cut a Matryoshka model's vectors"
    ),
    option("--query-prefix", metavar="TEXT", default="", help="put before each query"),
    option("--passage-prefix", metavar="TEXT", default="", help="put before each stored text"),
    flag("--english", "all text is English, so use the reranker too"),
)
def add(args: Args) -> None:
    """An endpoint is sent every memory and turn of the store, and each query."""
    key = os.environ.get(args.key_env, "").strip() if args.key_env else ""
    if args.key_env and not (key and key.isascii() and key.isprintable()):
        raise Invalid("That variable holds no key. Give its name, as in --key-env OPENAI_API_KEY.")
    names = ("url", "dimensions", "query_prefix", "passage_prefix", "english")
    with opened(args) as ctx:
        options = {name: getattr(args, name) for name in names}
        profile = manage_profiles.add_profile(ctx, args.name, args.model, key=key, **options)
    name = profile.name
    text = f"Added {name}. Next: `quoth profile backfill {name}`, then `compare` or `use`."
    say(args, {"name": name, **profile.definition()}, text)


@command(option("name", metavar="NAME", help="a name from `quoth profile list`, or off"))
def use(args: Args) -> None:
    with opened(args) as ctx:
        state = index_state(ctx, manage_profiles.use_profile(ctx, args.name))
    say(args, state, f"Search now uses {state['profile']}. {state['note'] or ''}".strip())


@command(_NAME)
def drop(args: Args) -> None:
    with opened(args) as ctx:
        manage_profiles.drop_profile(ctx, args.name)
    say(args, {"dropped": args.name}, f"Dropped {args.name} and its vectors.")


@command(
    option("names", metavar="NAME", nargs=2, help="two profiles; `off` is keywords alone"),
    option(
        "queries", metavar="QUERY", nargs="*", help="one in each argument, or on each line of stdin"
    ),
    flag("--deep", "search the conversations too"),
    option("-n", type=int, default=5, help="how many hits of each"),
)
def compare(args: Args) -> None:
    """A star marks a hit that only one of them has."""
    queries = args.queries or ([] if sys.stdin.isatty() else sys.stdin.read().splitlines())
    if not (queries := [text for query in queries if (text := query.strip("\ufeff \t"))]):
        raise Invalid("Give some queries of your own, as arguments or on stdin.")
    data, blocks = [], []
    notes: dict[str, str] = {}
    with opened(args) as ctx:
        for query in queries:
            sides = [
                search(ctx, query, deep=args.deep, limit=args.n, profile=n) for n in args.names
            ]
            notes |= {n: hits.note for n, hits in zip(args.names, sides, strict=True) if hits.note}
            both = {hit.id for hit in sides[0]} & {hit.id for hit in sides[1]}
            found = {
                n: [h.to_json() for h in hits] for n, hits in zip(args.names, sides, strict=True)
            }
            data.append({"query": query, "shared": len(both), "hits": found})
            columns = [[_cell(hit, both) for hit in hits] or ["  nothing"] for hits in sides]
            rows = [[f"  {name}" for name in args.names], *zip_longest(*columns, fillvalue="")]
            lines = (f"{left:<{_COLUMN}} | {right}".rstrip() for left, right in rows)
            blocks.append("\n".join([f"{query} ({len(both)} in both)", *lines]))
    for name, note in notes.items():
        warn(f"{name}: {note}")
    say(args, data, "\n\n".join(blocks))


def _cell(hit: Hit, both: set[str]) -> str:
    return f"{' ' if hit.id in both else '*'} {short(hit.id)} {hit.snippet}"[:_COLUMN]
