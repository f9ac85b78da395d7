"""Habits as a reader is shown them. Their words are cut from turns, read through the gate."""

from __future__ import annotations

from quoth.ledger.store import habits, reads
from quoth.ledger.store.habits import REQUEST
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record
    from quoth.ledger.store.habits import Habit

SETTLED = "habit:"  # and a place in the turn: the note on a repeat of a habit that a person settled


class Worded:
    """A habit with its words: the user's for a request, else the command."""

    def __init__(self, habit: Habit, turn: Record) -> None:
        self.habit = habit
        self.turn = turn
        self.id = habit.id
        self.kind = habit.kind
        self.chore = habit.chore or None
        self.text = turn.text[habit.span[0] : habit.span[1]]
        self.sessions = len(habit.repeats)
        self.last = habit.repeats[-1][2]

    @property
    def tally(self) -> str:
        if self.kind == REQUEST:
            return f"asked in {self.sessions} sessions"
        return f"passed as the {self.chore} command in {self.sessions} sessions"

    def to_json(self) -> dict[str, object]:
        shown = {name: getattr(self, name) for name in ("id", "kind", "text", "chore", "sessions")}
        return shown | {"last": to_iso(self.last), "turn": self.turn.id}

    def __repr__(self) -> str:
        return f"<habit {self.text!r}, {self.tally}>"


def list_habits(ctx: Context, view: Sequence[int] | None = None) -> list[Worded]:
    """Strongest first. `view` is the gate's answer, if the caller has it already."""
    view = ctx.searchable if view is None else view
    if not (found := habits.strongest(ctx.db, view)):
        return []
    turns = reads.by_ids(ctx.db, view, [habit.turn for habit in found])
    own = {turn.id: turn for turn in turns if turn.status == "live" and _is_here(ctx, turn)}
    return [Worded(habit, own[habit.turn]) for habit in found if habit.turn in own]


def _is_here(ctx: Context, turn: Record) -> bool:
    """Reading another project does not adopt its habits."""
    return not ctx.agent or turn.author in ctx.selves
