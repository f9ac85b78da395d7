"""Habits as a reader is shown them. Their words are cut from turns, read through the gate."""

from __future__ import annotations

from quoth.ledger.store import habits, reads
from quoth.ledger.store.habits import ERROR, REQUEST
from quoth.ledger.text import shortened
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record
    from quoth.ledger.store.habits import Habit

SETTLED = "habit:"  # and a place in the turn: the note on a repeat of a habit that a person settled
_LONGEST_STEP = 100


class Worded:
    """A habit with its words: the user's for a request, else the command or the error."""

    def __init__(self, habit: Habit, turn: Record, cure: Sequence[Record] = ()) -> None:
        self.habit = habit
        self.turn = turn
        self.id = habit.id
        self.kind = habit.kind
        self.chore = habit.chore or None
        self.text = turn.text[habit.span[0] : habit.span[1]]
        self.sessions = len(habit.repeats)
        self.last = habit.repeats[-1][2]
        self.cure = [*dict.fromkeys(map(_step, cure[:-1])), *map(_step, cure[-1:])]
        self.is_retry = len(cure) == 1 and cure[0].data["command"] == turn.data["command"]

    @property
    def has_remedy(self) -> bool:
        return bool(self.cure) and not self.is_retry

    @property
    def tally(self) -> str:
        if self.kind == REQUEST:
            return f"asked in {self.sessions} sessions"
        if self.kind == ERROR:
            return f"came up in {self.sessions} sessions"
        return f"passed as a {self.chore} command in {self.sessions} sessions"

    @property
    def outcome(self) -> str:
        """For an error, a sentence on what got past it."""
        if not self.cure:
            return "Nothing was seen to get past it." if self.kind == ERROR else ""
        *steps, passed = self.cure
        if steps:
            return f"After {'; '.join(steps)}, {passed} passed."
        return f"A second try of {passed} passed." if self.is_retry else f"Then {passed} passed."

    def to_json(self) -> dict[str, object]:
        shown = {name: getattr(self, name) for name in ("id", "kind", "text", "chore", "sessions")}
        return shown | {"last": to_iso(self.last), "turn": self.turn.id, "cure": self.cure}

    def __repr__(self) -> str:
        return f"<habit {self.text!r}, {self.tally}>"


def list_habits(ctx: Context, view: Sequence[int] | None = None) -> list[Worded]:
    """Strongest first. `view` is the gate's answer, if the caller has it already."""
    view = ctx.searchable if view is None else view
    if not (found := habits.strongest(ctx.db, view)):
        return []
    turns = reads.by_ids(ctx.db, view, [id for h in found for id in (h.turn, *h.cure)])
    own = {turn.id: turn for turn in turns if turn.status == "live" and _is_here(ctx, turn)}
    return [
        Worded(habit, own[habit.turn], [own[id] for id in habit.cure])
        for habit in found
        if all(id in own for id in (habit.turn, *habit.cure))
    ]


def _step(turn: Record) -> str:
    if command := turn.data.get("command"):
        return f"`{shortened(' '.join(command.split()), _LONGEST_STEP)}`"
    return f"editing {', '.join(turn.data['changed'][:3])}"


def _is_here(ctx: Context, turn: Record) -> bool:
    """Reading another project does not adopt its habits."""
    return not ctx.agent or turn.author in ctx.selves
