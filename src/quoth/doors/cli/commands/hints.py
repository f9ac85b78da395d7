"""Commands on hints and habits."""

from __future__ import annotations

import time

from quoth.delivery.hints import log
from quoth.doors.cli import terminal
from quoth.doors.cli.command import Args, command, flag, opened, option
from quoth.doors.cli.output import plain, say, say_outcome, say_table, styled
from quoth.learning.chores import CHORES
from quoth.learning.habits import manage
from quoth.ledger.records import short
from quoth.ledger.text import counted, shortened, visible
from quoth.ledger.times import ago, from_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.hints.log import GivenHint
    from quoth.learning.habits.read import Worded

_HABIT = option("id", metavar="ID", help="a habit's id, or enough of it to be unique")
_TEXT = option("--text", help="your own wording of it")
_NO_HABITS = "No habit yet. One shows once you have asked for the same in three sessions."
_SPEAKERS = {"assistant": "agent"}


@command(
    option("-n", type=int, default=10, help="how many"),
    option("--session", metavar="ID", help="only those given to this session"),
)
def hints(args: Args) -> None:
    """`quoth hints mute ID` keeps a line from coming again."""
    with opened(args) as ctx:
        found = log.latest_hints(ctx, args.n, args.session)
    say(args, found, "\n\n".join(map(_described, found)) or "No hint has been given here yet.")


def _described(hint: GivenHint) -> str:
    now = time.time()
    cue = f": {shortened(hint['cue'], 80)}" if hint["cue"] else ""
    article = "an" if hint["trigger"] == "error" else "a"
    lines = [f"{ago(from_iso(hint['time']), now)}, at {article} {hint['trigger']}{cue}"]
    for line in hint["lines"]:
        facts = [_SPEAKERS.get(line["speaker"], line["speaker"]), ago(from_iso(line["time"]), now)]
        notes = f"; {line['reason']}" + ("; muted" if line["muted"] else "")
        text = " ".join(line["text"].split())
        lines.append(f"  [{', '.join(facts)}, {short(line['id'])}{notes}] {text}")
    return "\n".join(lines)


@command(
    option("id", metavar="ID", help="the id in the hint's line"),
    flag("--off", "let it be given again"),
)
def mute(args: Args) -> None:
    """Search still finds it."""
    with opened(args) as ctx:
        record = log.mute(ctx, args.id, on=not args.off)
    done = "Unmuted" if args.off else "Muted"
    say(args, {"id": record.id, "muted": not args.off}, f"{done} {short(record.id)}.")


@command()
def habits(args: Args) -> None:
    """`quoth habits review` walks through them with single keys."""
    with opened(args) as ctx:
        found = manage.current_habits(ctx)
    now = time.time()
    rows = [(short(h.id), h.tally, ago(h.last, now), _with_outcome(h)) for h in found]
    data = [habit.to_json() for habit in found]
    say_table(args, data, ("id", "how often", "last", "habit"), rows, _NO_HABITS)


def _with_outcome(habit: Worded) -> str:
    return f"`{habit.text}` {habit.outcome}" if habit.outcome else habit.text


@command()
def review(args: Args) -> None:
    """Keys: r makes a rule, c binds it to its chore, a gives its AGENTS.md line, d dismisses."""
    with opened(args) as ctx:
        ctx.caller.require_person("review habits")
        if not review_habits(ctx, args):
            say(args, [], _NO_HABITS)


def review_habits(ctx: Context, args: Args) -> bool:
    """Returns whether there were any."""
    found = manage.current_habits(ctx)
    for number, habit in enumerate(found, 1):
        print(f"\n{number} of {counted(len(found), 'habit')}, {habit.tally}")
        print(styled(plain(visible(manage.wording(habit))), "bold"))
        if not _decide(ctx, args, habit):
            break
    return bool(found)


def _decide(ctx: Context, args: Args, habit: Worded) -> bool:
    chore = manage.usual_chore(habit)
    binding = f"[c] before each {chore}  " if chore else ""
    question = f"[r]ule  {binding}[a] line for AGENTS.md  [d]ismiss  [s]kip  [q]uit"
    key = terminal.choose(question, "rcadsq" if chore else "radsq")
    if key == "r":
        say_outcome(args, manage.make_rule(ctx, habit.id), "Made the rule")
    elif key == "c":
        say_outcome(args, manage.bind(ctx, habit.id), "Bound it, as")
    elif key == "a":
        print(plain(f"- {manage.wording(habit)}"))
    elif key == "d":
        print(f"Dismissed {short(manage.dismiss(ctx, habit.id).id)} for good.")
    return key != "q"


@command(_HABIT, _TEXT)
def rule(args: Args) -> None:
    with opened(args) as ctx:
        say_outcome(args, manage.make_rule(ctx, args.id, args.text), "Made the rule")


@command(_HABIT, option("--chore", choices=CHORES, help="if not the one that it names"), _TEXT)
def bind(args: Args) -> None:
    with opened(args) as ctx:
        say_outcome(args, manage.bind(ctx, args.id, args.chore, args.text), "Bound it, as")


@command(_HABIT)
def line(args: Args) -> None:
    """Once an instruction file says it, the briefing leaves it out."""
    with opened(args) as ctx:
        text = f"- {manage.wording(manage.get_habit(ctx, args.id))}"
    say(args, {"line": text}, text)


@command(_HABIT)
def dismiss(args: Args) -> None:
    with opened(args) as ctx:
        habit = manage.dismiss(ctx, args.id)
    say(args, habit.to_json(), f"Dismissed {short(habit.id)} for good.")
