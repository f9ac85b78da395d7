"""`quoth show`. It stands apart so that the commands on memories load no reader of sessions."""

from __future__ import annotations

from quoth.doors.cli.command import Args, command, flag, opened, option
from quoth.doors.cli.commands.sessions import page_text, turn_text
from quoth.doors.cli.output import say
from quoth.ledger.records import short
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
