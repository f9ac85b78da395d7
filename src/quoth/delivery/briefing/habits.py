"""The briefing's habits: the strongest few, as observations and not as rules."""

from __future__ import annotations

from quoth.delivery.briefing.lines import safe
from quoth.delivery.briefing.section import USEFUL, Item, Section
from quoth.delivery.hints.hint import given_habit, habit_line
from quoth.delivery.hints.mutes import muted
from quoth.learning.habits.read import list_habits
from quoth.ledger.records import new_id
from quoth.ledger.store import hints
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.habits import COMMAND, ERROR, REQUEST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.learning.habits.read import Worded

_MOST = {REQUEST: 5, COMMAND: 3, ERROR: 2}


def habits(ctx: Context, page: BriefingState) -> Section | None:
    if not ctx.config["hints.habits"] or not (every := list_habits(ctx, page.view)):
        return None
    silenced = muted(ctx.db, [habit.turn.id for habit in every])
    fresh = [
        habit
        for habit in every
        if habit.turn.id not in silenced and not (page.files and page.files.say(habit.text))
    ]
    # An error with nothing known to get past it gives an agent nothing to act on.
    fresh = [habit for habit in fresh if habit.kind != ERROR or habit.cure]
    chosen = [
        habit
        for kind, most in _MOST.items()
        for habit in [habit for habit in fresh if habit.kind == kind][:most]
    ]

    def note(ids: list[str]) -> None:
        if ctx.session and not ctx.read_only:
            logged = hints.Logged(new_id(), ctx.session, page.now, hints.BRIEFING, "")
            logged.parts = [given_habit(h, "a strong habit") for h in chosen if h.turn.id in ids]
            hints.add(ctx.db, circle_of(ctx.db, (ctx.private,)), logged)

    def line(habit: Worded) -> str:
        return f"{habit_line(habit, page.now)} {safe(habit.outcome)}".rstrip()

    items = [
        Item(line(habit), habit.turn.id, USEFUL - 1.5 + 0.2 * number)
        for number, habit in enumerate(chosen)
    ]
    return Section("Habits (observed, not rules)", items, hint="quoth habits", on_shown=note)
