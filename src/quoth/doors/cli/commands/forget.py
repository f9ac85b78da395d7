"""`quoth forget`: a preview of what goes, stays and comes back, and then the erasing."""

from __future__ import annotations

from collections.abc import Sequence

from quoth.access.context import Context, open_guild
from quoth.doors.cli.command import YES, Args, command, flag, option
from quoth.doors.cli.output import confirm, say, warn
from quoth.errors import Invalid, StoreError
from quoth.ledger.records import Memory, short
from quoth.ledger.text import visible
from quoth.memories.forget import erase
from quoth.memories.forget.plan import Place, Plan

_LISTED = 20
_AROUND = 30


@command(
    option("id", metavar="ID", nargs="?", help="a memory or turn, with its copies and echoes"),
    option("--session", metavar="ID", help="all from a session; undoes its changes to others"),
    option("--text", help="wherever this occurs, now or later; with ID, only in that record"),
    flag("--everywhere", "with ID, also erase its words wherever else they stand"),
    flag("--dry-run", "show what would go, and stop"),
    option("--allow", metavar="TEXT", help="erase nothing; stop keeping a forgotten text out"),
    flag("--scrub", "erase nothing new; finish clearing the store's files"),
    YES,
)
def forget(args: Args) -> int:
    """`--project NAME|DIR` alone erases all of a project's memory. Nothing undoes this."""
    is_project = all(choice is None for choice in (args.id, args.session, args.text))
    with open_guild("cli", project=None if is_project else args.project, agent=args.agent) as ctx:
        if args.scrub or args.allow is not None:
            if not is_project:
                raise Invalid("--scrub and --allow erase nothing new, so give them alone.")
            _maintain(ctx, args)
            return 0
        project = args.project if is_project else None
        chosen = {"id": args.id, "session": args.session, "text": args.text, "project": project}
        plan = erase.preview(ctx, everywhere=args.everywhere, **chosen)
        if args.dry_run or (plan.is_empty and not (plan.withheld and args.yes)):
            say(args, plan.to_json(), "Nothing matches." if plan.is_empty else _preview(plan))
            return 0
        if not confirm(args, f"{_preview(plan)}\nErase this for good?"):
            warn("Nothing was forgotten.")
            return 1
        if args.id and plan.spared and not args.everywhere and not args.yes:
            wider = erase.preview(ctx, everywhere=True, **chosen)
            offer = f"\nWherever the words stand, it would erase more. {_preview(wider)}"
            if wider.seal != plan.seal and confirm(args, f"{offer}\nErase them there too?"):
                plan = wider
        done = erase.erase(ctx, plan)
    say(args, done, _outcome(plan, done["out_of_reach"]))
    return 0


def _maintain(ctx: Context, args: Args) -> None:
    ctx.caller.require_person("forget")
    if args.allow is not None:
        erase.allow(ctx, args.allow)
        say(args, {"allowed": True}, "That text can be stored again. What was erased stays erased.")
    elif erase.scrub(ctx):
        say(args, {"clean": True}, "The store's files hold nothing that was forgotten.")
    else:
        raise StoreError("Another process is still reading the store. Try again later.")


def _preview(plan: Plan) -> str:
    blanked = [_place(place) for place in plan.places if place["fate"] == "blanked"]
    heading = f"This erases {plan.in_words}."
    goes = _listed(heading, [*map(_memory, plan.memories), *blanked]) or [heading]
    return "\n".join([*goes, *_afterwards(plan)])


def _outcome(plan: Plan, out_of_reach: list[str]) -> str:
    went = "Nothing matches." if plan.is_empty else f"Forgot {plan.in_words}."
    places = [f"  {place}" for place in out_of_reach]
    return "\n".join([went, *_afterwards(plan, done=True), "Out of quoth's reach:", *places])


def _afterwards(plan: Plan, *, done: bool = False) -> list[str]:
    lines = _listed("Kept, since another session said it too:", [*map(_memory, plan.kept)])
    lines += _listed("Live again:", [*map(_memory, plan.returning)])
    if plan.remade:
        lines.append(f"Summaries that are made anew from what is left: {len(plan.remade):,}.")
    stays = [_place(place) for place in plan.places if place["fate"] == "stays"]
    advice = "`quoth forget --text WORDS`" if done else "--everywhere"
    lines += _listed(f"The words also stand here, and stay. {advice} erases them too:", stays)
    if plan.keeps_out:
        lines.append("The text is kept out of what is stored later, until `forget --allow TEXT`.")
    return lines


def _listed(heading: str, lines: Sequence[str]) -> list[str]:
    more = [f"  and {len(lines) - _LISTED:,} more"] if lines[_LISTED:] else []
    return [heading, *lines[:_LISTED], *more] if lines else []


def _memory(memory: Memory) -> str:
    return _line(memory.id, memory.kind, " ".join(memory.text.split())[:90])


def _place(place: Place) -> str:
    words = place["before"][-_AROUND:] + place["words"][:90] + place["after"][:_AROUND]
    return _line(place["id"], place["kind"], " ".join(words.split()))


def _line(id: str, kind: str, text: str) -> str:
    return f"  {short(id)}  {kind}  {visible(text)}"
