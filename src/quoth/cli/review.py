"""Commands on the review queue."""

from __future__ import annotations

import json

from quoth.access.context import Context
from quoth.cli import keyboard
from quoth.cli.command import ID, YES, Args, command, opened_guild, option
from quoth.cli.output import confirm, say, say_outcome, warn
from quoth.memories import review as decide
from quoth.model.errors import Invalid
from quoth.model.ids import short
from quoth.model.records import Memory
from quoth.model.visible import visible
from quoth.recall import queue

_PAGE = 20
# What a card shows elsewhere, or what says nothing about a proposal's effect.
_NOT_DETAILS = ("evidence", "label", "branch", "anchors", "check")


@command(option("-n", type=int, help=f"how many; {_PAGE} by default, or all with --json"))
def pending(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = queue.pending(ctx, _PAGE if args.n is None and not args.json else args.n)
        more = decide.count_waiting(ctx) - len(found)
    cards = [*map(card, found), *([f"{more} more wait; -n shows them."] if more else [])]
    hint = ["Answer with `quoth review`, `quoth approve ID` or `quoth reject ID`."]
    text = "\n\n".join(cards + hint) if cards else "Nothing waits for review."
    say(args, [proposal.to_json() for proposal in found], text)


@command(ID, option("--edit", metavar="TEXT", help="approve these words in its place"), YES)
def approve(args: Args) -> int:
    with opened_guild(args) as ctx:
        ctx.caller.require_person("approve a proposal")
        proposal = queue.proposal(ctx, args.id)
        if not confirm(args, f"{card(proposal)}\n\nApprove this?"):
            warn("Nothing was approved.")
            return 1
        memory = decide.approve(ctx, proposal.id, shown=proposal.text, edit=args.edit)
    say(args, memory.to_json(), f"Approved {short(memory.id)}: {visible(memory.text)}")
    return 0


@command(ID, option("--reason", default="", help="why; it is kept in the history"), YES)
def reject(args: Args) -> None:
    with opened_guild(args) as ctx:
        memory = decide.reject(ctx, args.id, args.reason)
    say(args, memory.to_json(), f"Rejected {short(memory.id)}.")


@command()
def review(args: Args) -> None:
    """Keys: a approves, e edits and approves, r rejects, s skips, q quits."""
    with opened_guild(args) as ctx:
        ctx.caller.require_person("review proposals")
        waiting = decide.waiting(ctx)[::-1]
        for number, memory in enumerate(waiting, 1):
            print(f"\n{number} of {len(waiting)}")
            try:
                if not _decide(ctx, args, queue.proposal(ctx, memory.id)):
                    break
            except Invalid as error:
                warn(str(error))
        left = decide.count_waiting(ctx)
    say(args, {"pending": left}, f"\n{left} still wait." if left else "Nothing waits for review.")


def _decide(ctx: Context, args: Args, proposal: queue.Proposal) -> bool:
    print(card(proposal))
    key = keyboard.choose("[a]pprove  [e]dit  [r]eject  [s]kip  [q]uit", "aersq")
    if key == "r":
        decide.reject(ctx, proposal.id)
        print(f"Rejected {short(proposal.id)}.")
    elif key in "ae":
        edit = keyboard.edit(proposal.text) if key == "e" else None
        if edit is not None and not edit.strip():
            print("Skipped, as the text was left empty.")
            return True
        approved = decide.approve(ctx, proposal.id, shown=proposal.text, edit=edit)
        say_outcome(args, approved, "Approved")
    return key != "q"


def card(proposal: queue.Proposal) -> str:
    """All that approving would make live, whole, with nothing hidden in it."""
    memory = proposal.memory
    what = " ".join(filter(None, (memory.kind, memory.data.get("label"))))
    is_action = proposal.action not in ("add", "replace")
    rows = [] if is_action else [("reaches", "; ".join(proposal.audience))]
    if proposal.target:
        rows.append((proposal.action + "s", _cited(proposal.target)))
    if proposal.successor:
        rows.append(("by", _cited(proposal.successor)))
    rows += [("note", label) for label in proposal.labels]
    rows += [("evidence", f'{e["speaker"]} said: "{e["quote"]}"') for e in memory.evidence]
    rows += [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in memory.data.items()
        if name not in _NOT_DETAILS
    ]
    rows += [("may contradict", _cited(other)) for other in proposal.contradicts]
    rows += [("resembles", _cited(other)) for other in proposal.resembles]
    lines = [f"{short(memory.id)}  {'request' if is_action else what} from {proposal.author}"]
    lines += [f"  | {line}" for line in memory.text.split("\n")]
    lines += [f"  {name + ':':<16}{' '.join(value.split())}" for name, value in rows]
    return visible("\n".join(lines))


def _cited(memory: Memory) -> str:
    return f"{short(memory.id)} ({memory.trust}) {memory.text}"
