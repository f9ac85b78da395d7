"""Muting: a person's word that a turn or a memory is never to be given as a hint."""

from __future__ import annotations

from quoth.ledger import state
from quoth.ledger.store import reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.learning.habits.read import Worded
    from quoth.ledger.store.database import Database

MUTED = "muted"  # the target of the note, whose text is empty once the mute is lifted


def muted(db: Database, ids: Sequence[str]) -> set[str]:
    """Those of these records that are muted. The caller has passed them through the gate."""
    slot = state.slot_of("noted", MUTED)
    notes = {id: state.winners(events).get(slot) for id, events in reads.notes_on(db, ids).items()}
    return {id for id, note in notes.items() if note and note.text}


def unmuted(db: Database, habits: Sequence[Worded]) -> list[Worded]:
    """A later repeat may come to word a habit, so the mute of any one of them counts."""
    turns = [{habit.turn.id, *(turn for turn, _, _ in habit.habit.repeats)} for habit in habits]
    silenced = muted(db, list(set().union(*turns)))
    return [habit for habit, own in zip(habits, turns, strict=True) if silenced.isdisjoint(own)]
