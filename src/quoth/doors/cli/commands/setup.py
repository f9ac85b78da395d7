"""Commands that connect hosts and upgrade quoth."""

import json
import shlex
import sys
from contextlib import redirect_stdout

from quoth import __version__
from quoth.access.context import open_home
from quoth.access.entities import name_of
from quoth.access.gate import PROGRAM, refuse_agent
from quoth.access.identity import identify
from quoth.capture.ingest import find_past
from quoth.delivery.briefing.brief import brief_now
from quoth.doors.cli.command import YES, Args, command, flag, opened, option
from quoth.doors.cli.commands import capture, distill
from quoth.doors.cli.commands.backup import ask_folder
from quoth.doors.cli.hook import answer
from quoth.doors.cli.output import accepts, plain, say, say_table, styled, warn
from quoth.doors.setup import connect
from quoth.doors.setup import update as setup_update
from quoth.doors.setup.connect import (
    Plan,
    carry_out,
    chosen_hosts,
    describe_hosts,
    mcp_snippet,
    note_wiring,
    plan_setup,
    state_of,
)
from quoth.errors import Invalid, QuothError
from quoth.hosts import HOSTS, has_hooks, settings_files, wiring_of
from quoth.hosts.wiring import Wiring
from quoth.learning.habits.manage import current_habits
from quoth.ledger.redaction import redact
from quoth.ledger.store.habits import REQUEST
from quoth.sharing.importers import find_stores
from quoth.sharing.importers.run import Options, import_
from quoth.system.home import find_home, make_home
from quoth.system.installer import upgrade_commands

HOST = option(
    "--host",
    metavar="NAME",
    action="append",
    default=[],
    help=f"only this host; may be repeated: {', '.join(HOSTS)}",
)

_REMOVE = flag("--remove", "take it out again")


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
        print(f"Found no host. Name one with `quoth setup --host NAME`: {', '.join(HOSTS)}.")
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
    for offer in (capture.offer_backfill, offer_import, distill.offer):
        try:
            offer(args)
        except QuothError as error:
            warn(str(error))
    with opened(args) as ctx:
        unread = bool(ctx.remembering and find_past(ctx, unread=True))
        asked = [habit for habit in current_habits(ctx) if habit.kind == REQUEST][:3]
        if briefing := brief_now(ctx).text:
            print(f"\nThe next session here opens with:\n\n{plain(briefing)}")
    if asked:
        print(styled("\nFound in your own history", "bold"))
        for habit in asked:
            print(plain(f'  "{habit.text}": you have asked for this in {habit.sessions} sessions.'))
        print("  Your agents are now told. `quoth habits review` keeps or dismisses each.")
    for plan in plans:
        if obstacle := plan.wiring.obstacle():
            print(styled(f"\n{plan.wiring.title}: {obstacle[0]}. {obstacle[1]}", "yellow"))
        if step := plan.wiring.left_to_do() or (plan.changes and plan.wiring.advice):
            print(styled(f"\nLeft to you, for {plan.wiring.title}: {step}", "yellow"))
    print("\n".join(["", styled("Try next", "bold"), *_next_steps(plans, unread=unread)]))


def _next_steps(plans: list[Plan], *, unread: bool) -> list[str]:
    steps = {"quoth backfill": "read this project's past sessions"} if unread else {}
    steps |= {
        'quoth search "WORDS" --deep': "find what was said in a past session",
        'quoth remember "TEXT"': "tell every later session something",
        "quoth brief": "see what the next session opens with",
        "quoth ui": "look through it all in your browser",
    }
    lines = [f"  {command:<29}{what}" for command, what in steps.items()]
    hosts = " or ".join(plan.wiring.title for plan in plans if has_hooks(plan.wiring.name))
    start = f"  Start a new session of {hosts}, and ask it where you left off."
    return [start, *lines] if hosts else lines


def offer_import(args: Args) -> None:
    for format, path in find_stores():
        try:
            _offer_store(args, format, str(path))
        except QuothError as error:
            warn(str(error))
    for wiring in map(wiring_of, HOSTS):
        _offer_switch(args, wiring, find_home())


def _offer_switch(args: Args, wiring: Wiring, home: str) -> None:
    switch = wiring.memory_switch(home)
    if not switch or state_of(wiring, home) not in ("wired", "plugin"):
        return
    if not (change := settings_files.plan(switch.part, remove=False)):
        return
    switch.receipt.unlink(missing_ok=True)
    if accepts(args, f"Switch off {wiring.title}'s own memory? Its files stay.", usual=False):
        make_home(home)
        switch.receipt.touch(0o600)
        settings_files.apply(change)
        print("Switched off. `quoth setup --remove` switches it on again.")


def _offer_store(args: Args, format: str, path: str) -> None:
    with opened(args) as ctx:
        trial = import_(ctx, format, path, Options(dry_run=True))
        if not trial.added and not trial.unplaced:
            return
        if not accepts(args, f"Import the {format} store in {path}?", usual=True):
            print(plain(f"To import it later: quoth import {format} {path}"))
            return
        asking = sys.stdin.isatty() and not args.yes
        options = Options(ask=ask_folder) if asking else Options()
        print(plain(f"{format}: {import_(ctx, format, path, options)}"))


@command()
def hosts(args: Args) -> None:
    found = describe_hosts(find_home())
    rows = [
        (h["name"], h["state"], "run" if h["tested"] else "docs only", ", ".join(h["supports"]))
        for h in found
    ]
    say_table(args, found, ("host", "state", "tested", "supports"), rows, "")


@command(HOST)
def skill_list(args: Args) -> None:
    _say_skills(args, connect.list_skills(args.host))


@command(HOST, _REMOVE)
def skill_install(args: Args) -> None:
    _say_skills(args, connect.install_skills(args.host, remove=args.remove))


@command(HOST, _REMOVE)
def wire(args: Args) -> None:
    """The block goes into AGENTS.md and any CLAUDE.md or GEMINI.md; the rest stays as it is."""
    with opened(args) as ctx:
        if not ctx.place:
            raise Invalid(
                "That agent has no folder here. Run this in the project, without --agent."
            )
        outcomes = connect.wire(ctx.place.root, args.host, remove=args.remove)
        data = {"agent": name_of(ctx.db, ctx.estate), "files": outcomes}
    say(args, data, "\n".join(f"{outcome}: {path}" for path, outcome in outcomes.items()))


@command(HOST)
def mcp_config(args: Args) -> None:
    """For a host that works in no project, give it an agent of its own with --agent."""
    with open_home(None, role=PROGRAM) as ctx:
        snippet = mcp_snippet(ctx, args.host[-1] if args.host else None, args.agent)
    say(
        args,
        snippet,
        snippet.strip() if isinstance(snippet, str) else json.dumps(snippet, indent=2),
    )


@command(
    option("host", metavar="HOST", help=", ".join(HOSTS)),
    option("--home", metavar="DIR", help="the store, in place of QUOTH_HOME"),
    option("--via", metavar="NAME", help="where the hook is declared, if not in HOST's settings"),
)
def hook(args: Args) -> int:
    """The host's JSON on stdin, the answer on stdout. A fault exits 0 and shows in status."""
    return answer(args.host, args.home, args.via)


def _say_skills(args: Args, found: list[dict[str, str]]) -> None:
    say_table(args, found, ("host", "skill", "path"), [list(row.values()) for row in found], "")


@command(
    flag("--background", "return at once; `quoth update status` follows it"),
    flag("--dry-run", "print the installer's commands and stop"),
)
def update(args: Args) -> int:
    """It uses uv, pipx or pip, and the index, repository or folder that quoth came from."""
    if args.dry_run:
        lines = [redact(shlex.join(words)) for words in upgrade_commands()]
        say(args, lines, "\n".join(lines))
        return 0
    refuse_agent(identify("cli"), "update quoth")
    if args.background:
        return _report(args, setup_update.start(find_home()))
    if not args.json:
        warn(f"Updating from {__version__}...")
    return _report(args, setup_update.update(find_home()))


@command()
def status(args: Args) -> None:
    _report(args, setup_update.status(find_home()))


@command()
def retry(args: Args) -> int:
    refuse_agent(identify("cli"), "update quoth")
    return _report(args, setup_update.retry(find_home()))


def _report(args: Args, state: setup_update.State) -> int:
    match state:
        case {"state": "none"}:
            text = f"quoth {__version__}. No update has been run."
        case {"state": "failed", "error": error}:
            text = f"The update failed. {error}\n`quoth update retry` runs it again."
        case {"state": "done", "previous": old, "version": new} if old != new:
            text = f"Updated from {old} to {new}. Hosts use it from their next session."
        case {"state": "done", "version": new}:
            text = f"quoth {new} is now as its source has it."
        case _:
            text = "The update is running. `quoth update status` follows it."
    say(args, state, text)
    return int(state["state"] == "failed")
