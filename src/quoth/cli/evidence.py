"""Commands that show or add a memory's evidence."""

from __future__ import annotations

from quoth.cli.command import ID, Args, command, opened
from quoth.cli.output import say
from quoth.evidence import audit
from quoth.memories import read
from quoth.model.ids import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELDS = ("id", "kind", "trust", "speaker", "status", "time", "session", "branch", "replaces")
_STATES = {
    audit.CONFIRMED: "found in this turn",
    audit.NO_TURN: "its turn is not here",
    audit.FALSE: "NOT FOUND in the turn that it names",
}


@command(ID)
def show(args: Args) -> None:
    with opened(args) as ctx:
        found = read.describe(ctx, args.id)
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
    say(args, found, "\n".join(lines))


def _turn(turn: dict[str, Any]) -> str:
    text: str = turn["text"]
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
        found = audit.verify(ctx)
    lines = [f"{short(f['id'])}  {f['why']}: {f['text'][:80]}" for f in found["false"]]
    lines.append(
        f"{found['quotes']} quotes: {found['confirmed']} confirmed, {len(found['false'])} false, "
        f"{found['without_turn']} whose turn is not here."
    )
    lines += ["Close or forget the false ones."] if found["false"] else []
    say(args, found, "\n".join(lines))
    return 1 if found["false"] else 0
