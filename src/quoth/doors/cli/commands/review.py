"""Commands that a person decides with: review and share."""

from __future__ import annotations

import json
import sys

from quoth.access.context import Context
from quoth.access.roster.rights import pair_in_words
from quoth.access.scopes import scope_pair
from quoth.delivery.review import queue
from quoth.doors.cli import terminal
from quoth.doors.cli.command import ID, YES, Args, command, opened, opened_guild, option
from quoth.doors.cli.commands.hints import review_habits
from quoth.doors.cli.output import confirm, say, say_outcome, warn
from quoth.errors import Invalid
from quoth.ledger.records import Memory, short
from quoth.ledger.text import visible
from quoth.memories import review as memories_curate
from quoth.memories import review as memories_review
from quoth.memories.read import in_status

_PAGE = 20
# What a card shows elsewhere, or what says nothing about a proposal's effect.
_NOT_DETAILS = ("evidence", "label", "branch", "anchors", "check")

_SCOPE = option("--scope", default="guild", help="with whom: guild (the default), project, ...")


@command(option("-n", type=int, help=f"how many; {_PAGE} by default, or all with --json"))
def pending(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = queue.pending(ctx, _PAGE if args.n is None and not args.json else args.n)
        more = memories_review.count_waiting(ctx) - len(found)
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
        memory = memories_review.approve(ctx, proposal.id, shown=proposal.text, edit=args.edit)
    say(args, memory.to_json(), f"Approved {short(memory.id)}: {visible(memory.text)}")
    return 0


@command(ID, option("--reason", default="", help="why; it is kept in the history"), YES)
def reject(args: Args) -> None:
    with opened_guild(args) as ctx:
        memory = memories_review.reject(ctx, args.id, args.reason)
    say(args, memory.to_json(), f"Rejected {short(memory.id)}.")


@command()
def review(args: Args) -> None:
    """Keys: a approves, e edits and approves, r rejects, s skips, q quits. Habits come next."""
    with opened_guild(args) as ctx:
        ctx.caller.require_person("review proposals")
        waiting = memories_review.waiting(ctx)[::-1]
        for number, memory in enumerate(waiting, 1):
            print(f"\n{number} of {len(waiting)}")
            try:
                if not _decide(ctx, args, queue.proposal(ctx, memory.id)):
                    break
            except Invalid as error:
                warn(str(error))
        else:
            review_habits(ctx, args)
        left = memories_review.count_waiting(ctx)
    say(args, {"pending": left}, f"\n{left} still wait." if left else "Nothing waits for review.")


def _decide(ctx: Context, args: Args, proposal: queue.Proposal) -> bool:
    print(card(proposal))
    key = terminal.choose("[a]pprove  [e]dit  [r]eject  [s]kip  [q]uit", "aersq")
    if key == "r":
        memories_review.reject(ctx, proposal.id)
        print(f"Rejected {short(proposal.id)}.")
    elif key in "ae":
        edit = terminal.edit(proposal.text) if key == "e" else None
        if edit is not None and not edit.strip():
            print("Skipped, as the text was left empty.")
            return True
        approved = memories_review.approve(ctx, proposal.id, shown=proposal.text, edit=edit)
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


@command(option("ids", metavar="ID", nargs="+", help="memories"), _SCOPE, YES)
def share(args: Args) -> int:
    """Its quote goes with it; the conversation it came from does not."""
    with opened_guild(args) as ctx:
        ctx.caller.require_person("share a memory")
        return _share(ctx, args, [in_status(ctx, id, "live") for id in args.ids])


@command(ID)
def unshare(args: Args) -> None:
    with opened_guild(args) as ctx:
        memory = memories_review.unshare(ctx, args.id)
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
        found = memories_curate.candidates(ctx, args.scope, args.n)
        lines = [
            f"{number:>3}  {memory.kind}, {', '.join([memory.trust, *memory.labels])}: "
            + " ".join(memory.text.split())[:200]
            for number, memory in enumerate(found, 1)
        ]
        if not found or (args.json and args.pick is None):
            data = [memory.to_json() for memory in found]
            say(args, data, "This project has nothing left to share.")
            return 0
        if (answer := args.pick) is None:
            print(visible("\n".join(lines)), file=sys.stderr)
            print("Share which? (1 3-5, all, or Enter for none) ", end="", file=sys.stderr)
            sys.stderr.flush()
            answer = sys.stdin.readline()
        return _share(ctx, args, [found[n] for n in memories_curate.picked(answer, len(found))])


def _share(ctx: Context, args: Args, memories: list[Memory]) -> int:
    pairs = {scope_pair(ctx.replace(project=memory.project), args.scope) for memory in memories}
    audience = "; ".join(sorted(pair_in_words(ctx.db, pair) for pair in pairs))
    lines = []
    for memory in memories:
        quotes = [e["quote"] for e in memory.evidence if e["quote"] != memory.text]
        lines += [f"{short(memory.id)}  {memory.text}", *(f'  quoting "{q}"' for q in quotes)]
    if not memories or not confirm(args, visible("\n".join([*lines, f"Share with {audience}?"]))):
        warn("Nothing was shared.")
        return int(bool(memories))
    shared = memories_review.share(ctx, [memory.id for memory in memories], args.scope)
    say(args, [memory.to_json() for memory in shared], f"Shared {len(shared)} with {audience}.")
    return 0
