"""The setup command."""

import sys
from contextlib import redirect_stdout

from quoth.access.context import open_home
from quoth.access.gate import PROGRAM
from quoth.briefing.brief import brief_now
from quoth.cli.command import YES, Args, command, flag, opened, option
from quoth.cli.offers import OFFERS, accepts
from quoth.cli.output import plain, say, styled, warn
from quoth.hosts.setup import Plan, carry_out, chosen_hosts, note_wiring, plan_setup
from quoth.hosts.table import WIRINGS
from quoth.model.errors import Invalid, QuothError
from quoth.system.home import find_home
from quoth.system.tables import load

HOST = option(
    "--host",
    metavar="NAME",
    action="append",
    default=[],
    help=f"only this host; may be repeated: {', '.join(WIRINGS)}",
)


@command(
    HOST,
    YES,
    flag("--remove", "undo it, and keep the memory"),
    flag("--dry-run", "only show what would change"),
)
def setup(args: Args) -> int:
    """Each settings file is backed up beside itself, and nothing is written into a repository.

    --yes never spends tokens, and never switches off the memory of a host you did not name.
    """
    hosts = chosen_hosts(args.host, even_absent=args.remove)
    plans = [plan_setup(wiring, find_home(), remove=args.remove) for wiring in hosts]
    if args.remove and not args.host:
        plans = [plan for plan in plans if plan.changes or plan.error]
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        _show(args, plans)
        agreed = not args.dry_run and _agreed(args, plans)
        if agreed:
            for plan in plans:
                carry_out(plan)
            _note(args, plans)
        for plan in plans:
            if plan.error:
                warn(f"{plan.wiring.title}: {plan.error}")
        if agreed and args.remove:
            print(f"Your memory is kept in {find_home()}.")
        elif agreed:
            _finish(args, [plan for plan in plans if not plan.error])
    if args.json:
        say(args, {"applied": agreed, "hosts": [plan.to_json() for plan in plans]}, "")
    return int(any(plan.error for plan in plans) or not (agreed or args.dry_run))


def _show(args: Args, plans: list[Plan]) -> None:
    if not plans and args.remove:
        print("No host is wired.")
    elif not plans:
        print(f"Found no host. Name one with `quoth setup --host NAME`: {', '.join(WIRINGS)}.")
    for plan in plans:
        print(styled(plan.wiring.title, "bold"))
        for change in plan.changes:
            verb, to = ("remove", "from") if args.remove else ("add", "to")
            print(plain(f"  {verb} {change.part.what} {to} {change.part.path}"))
        if not plan.changes:
            done = "is not wired" if args.remove else "is wired already"
            print("  is left as it is" if plan.error else f"  {done}")


def _agreed(args: Args, plans: list[Plan]) -> bool:
    if not any(plan.changes for plan in plans):
        return True
    if not args.yes and not sys.stdin.isatty():
        raise Invalid("Nothing was changed: there is no terminal to ask at. Pass --yes.")
    if not accepts(args, "Make these changes?", usual=True):
        print("Nothing was changed.")
        return False
    return True


def _note(args: Args, plans: list[Plan]) -> None:
    try:
        with open_home(None, role=PROGRAM) as ctx:
            note_wiring(ctx, plans, remove=args.remove)
    except QuothError:
        if not args.remove:  # a broken store must not keep anyone from leaving
            raise


def _finish(args: Args, plans: list[Plan]) -> None:
    for plan in plans:
        for change in plan.changes:
            if change.part.backup.exists():
                print(plain(f"Backed up as {change.part.backup}"))
    for offer in OFFERS:
        try:
            load(offer)(args)
        except QuothError as error:
            warn(str(error))
    with opened(args) as ctx:
        if briefing := brief_now(ctx).text:
            print(f"\nThe next session here opens with:\n\n{plain(briefing)}")
    for plan in plans:
        if obstacle := plan.wiring.obstacle():
            print(styled(f"\n{plan.wiring.title}: {obstacle[0]}. {obstacle[1]}", "yellow"))
        if step := plan.wiring.left_to_do() or (plan.changes and plan.wiring.advice):
            print(styled(f"\nLeft to you, for {plan.wiring.title}: {step}", "yellow"))
