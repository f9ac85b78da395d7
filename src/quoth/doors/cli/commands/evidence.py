"""Commands that show or add a memory's evidence."""

from __future__ import annotations

from quoth.doors.cli.command import ID, Args, command, flag, opened, option
from quoth.doors.cli.commands.sessions import page_text, turn_text
from quoth.doors.cli.output import say, say_outcome
from quoth.ledger.records import Recheck, short
from quoth.memories import anchors
from quoth.memories.evidence import quotes
from quoth.recall.sessions import conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_FIELDS = ("id", "kind", "trust", "speaker", "status", "time", "session", "branch", "replaces")
_STATES = {
    quotes.CONFIRMED: "found in this turn",
    quotes.NO_TURN: "its turn is not here",
    quotes.FALSE: "NOT FOUND in the turn that it names",
}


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


@command(
    option("id", metavar="ID", help="a session's, turn's or memory's, or enough of it"),
    option("-n", type=int, default=conversation.PAGE, help="how many exchanges of a session"),
    option("--after", metavar="TURN", default="", help="the exchanges after this turn's"),
    option("--before", metavar="TURN", default="", help="those before it; `end` for the last"),
    flag("--steps", "list each tool step"),
)
def show(args: Args) -> None:
    with opened(args) as ctx:
        found = conversation.show(
            ctx, args.id, after=args.after, before=args.before, limit=args.n, steps=args.steps
        )
    if found["type"] == "session":
        return say(args, found, page_text(found))
    if "exchange" in found:
        return say(args, found, turn_text(found))
    lines = [found["text"], "", *(f"{name:<9}{found[name]}" for name in _FIELDS if found.get(name))]
    lines += [f"checked  {label}" for label in found["recheck"]["labels"]]
    if found["conflict"]:
        lines.append(
            f"conflict replaced by each of {', '.join(map(short, found['superseded_by']))}"
        )
    for evidence in found.get("evidence", ()):
        said = f'{evidence["speaker"]} said: "{evidence["quote"]}"'
        lines += ["", f"{said} ({_STATES[evidence['state']]})", *map(_turn, evidence["turns"])]
    lines += ["", "History", *map(_event, found["history"])] if found["history"] else []
    return say(args, found, "\n".join(lines))


def _turn(turn: quotes.NearbyTurn) -> str:
    text = turn["text"]
    if turn["quoted"]:
        quote = text[len(turn["before"]) : len(text) - len(turn["after"])]
        text = f"{turn['before']}»{quote}«{turn['after']}"
    return f"  {'>' if turn['quoted'] else ' '} {turn['speaker']:<10}" + text.replace(
        "\n", "\n" + " " * 14
    )


def _event(event: dict[str, Any]) -> str:
    detail = event.get("by") or event["text"] or event.get("target", "")
    return f"  {event['time']}  {event['kind']} {detail}".rstrip()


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
