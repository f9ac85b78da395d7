"""Working out a project's habits afresh, once its sessions have moved on."""

import time

from quoth.access.context import Context
from quoth.learning.habits.commands import usual_commands
from quoth.learning.habits.errors import returning_errors
from quoth.learning.habits.read import SETTLED
from quoth.learning.habits.requests import repeated_requests
from quoth.ledger.store import habits, local, reads
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.database import Database
from quoth.ledger.store.habits import Habit
from quoth.ledger.times import DAY

_MESSAGES = 3000
_STEPS = 4000
_HALF_LIFE = 45 * DAY
_REST_SECONDS = 120  # the worker's, between two passes
_LEARNED = "habits:learned"


def learn_some(ctx: Context) -> bool:
    """The routine. An open session changes at every turn, so it rests between passes."""
    if 0 <= time.time() - local.get(ctx.db, _LEARNED, 0) < _REST_SECONDS:
        return False
    return learn_all(ctx)


def learn_all(ctx: Context) -> bool:
    """Bring every project's habits up to date. Returns whether any were behind."""
    habits.note_new_turns(ctx.db)
    behind = habits.behind(ctx.db)
    for circle, changes in behind.items():
        found = _habits_in(ctx.db, circle)
        with ctx.db:
            if habits.behind(ctx.db).get(circle) == changes:  # or one may have been forgotten since
                habits.replace(ctx.db, circle, _unsettled(ctx.db, found))
            local.put(ctx.db, _LEARNED, time.time())
    return bool(behind)


def _habits_in(db: Database, circle: int) -> list[Habit]:
    said = stored_turns.latest_turns(db, [circle], ["user"], limit=_MESSAGES)
    if len(said) == _MESSAGES:  # a habit stays dismissed only while its repeats of then are read
        said += [turn for turn in habits.noted_messages(db, circle) if turn.seq < said[-1].seq]
    steps = stored_turns.latest_turns(db, [circle], ["tool"], limit=_STEPS)
    found = repeated_requests(said) + usual_commands(steps) + returning_errors(db, circle)
    latest = max((turn.time for turn in (*said, *steps)), default=0)
    for habit in found:
        habit.strength = sum(0.5 ** ((latest - at) / _HALF_LIFE) for _, _, at in habit.repeats)
    return found


def _unsettled(db: Database, found: list[Habit]) -> list[Habit]:
    """Without those that a person dismissed or made a rule, however they are now worded."""
    notes = reads.notes_on(db, list({turn for habit in found for turn, _, _ in habit.repeats}))
    settled = {(turn, event.meta["target"]) for turn, events in notes.items() for event in events}
    return [
        habit
        for habit in found
        if not any((turn, f"{SETTLED}{start}") in settled for turn, start, _ in habit.repeats)
    ]
