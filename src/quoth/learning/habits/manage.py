"""What a person does with a habit: make it a rule, bind it to its chore, or dismiss it."""

from contextlib import suppress

from quoth.access.context import Context
from quoth.errors import Ambiguous, Invalid, NotFound, StoreError
from quoth.learning.chores import CHORES
from quoth.learning.habits.learn import learn_all
from quoth.learning.habits.read import SETTLED, Worded, list_habits
from quoth.ledger.payloads import Data
from quoth.ledger.records import Memory
from quoth.ledger.store import habits, writes
from quoth.ledger.store.habits import COMMAND, ERROR
from quoth.memories.write import draft, store_memories

_NOTED_REPEATS = 12  # enough that the habit is known again, however it is later grouped


def current_habits(ctx: Context) -> list[Worded]:
    """Strongest first, worked out afresh if sessions have moved on and the store can be written."""
    if not ctx.read_only:
        with suppress(StoreError):
            learn_all(ctx)
    return list_habits(ctx)


def get_habit(ctx: Context, prefix: str) -> Worded:
    """By its own id, or by that of the turn which a briefing's line names."""
    wanted = prefix.strip().lower() or "-"
    found = [h for h in list_habits(ctx) if h.id.startswith(wanted) or h.turn.id.startswith(wanted)]
    if not found:
        raise NotFound(f"No habit has the id {prefix!r}. `quoth habits` lists them.")
    if len(found) > 1:
        raise Ambiguous(f"{prefix!r} matches several habits. Give an id from `quoth habits`.")
    return found[0]


def wording(habit: Worded) -> str:
    """The habit as an instruction, for a rule or for a line of `AGENTS.md`."""
    if habit.kind == ERROR:
        remedy = f"get past it with {', then '.join(habit.cure)}" if habit.cure else "tell the user"
        remedy = "try it again" if habit.is_retry else remedy
        return f"When a command fails with `{habit.text}`, {remedy}."
    if habit.kind == COMMAND:
        return f"{(habit.chore or '').capitalize()} with `{habit.text}`."
    return f"{habit.text[0].upper()}{habit.text[1:]}."


def usual_chore(habit: Worded) -> str | None:
    """The chore that it is bound to when none is named."""
    return "commit" if habit.kind == COMMAND else habit.chore


def make_rule(ctx: Context, id: str, text: str | None = None) -> Memory:
    """As the person, make a habit a standing rule, in its own words or in `text`."""
    ctx.caller.require_person("make a habit a rule")
    return _keep(ctx, get_habit(ctx, id), text, "rule", {})


def bind(ctx: Context, id: str, chore: str | None = None, text: str | None = None) -> Memory:
    """As the person, have a habit given before its chore, and left out of the briefing's habits."""
    ctx.caller.require_person("bind a habit to a chore")
    habit = get_habit(ctx, id)
    chore = chore or usual_chore(habit)
    if chore not in CHORES:
        raise Invalid(f"Name the chore to bind it to: {', '.join(CHORES)}.")
    return _keep(ctx, habit, text, "lesson", {"cues": {"chores": [chore]}})


def dismiss(ctx: Context, id: str) -> Worded:
    """As the person, have a habit never shown again, however often it recurs."""
    ctx.caller.require_person("dismiss a habit")
    habit = get_habit(ctx, id)
    with ctx.db:
        _settle(ctx, habit)
    return habit


def _keep(ctx: Context, habit: Worded, text: str | None, kind: str, data: Data) -> Memory:
    """It goes to the project whose habit it is, and is erased with the words that it repeats."""
    turn = habit.turn
    there = ctx.replace(agent=turn.author, project=turn.project)
    sources = [] if text else [turn.id, *habit.habit.cure]
    memory = draft(there, text or wording(habit), kind, data=data, sources=sources)
    with ctx.db:
        _settle(ctx, habit)
        return store_memories(there, [memory], anchored=True)[0]


def _settle(ctx: Context, habit: Worded) -> None:
    for turn, start, _ in habit.habit.repeats[-_NOTED_REPEATS:]:
        writes.add_event(ctx.db, turn, "noted", ctx.caller.id, target=f"{SETTLED}{start}")
    habits.remove(ctx.db, habit.id)
