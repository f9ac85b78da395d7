"""The habits that were last worked out for each circle. They point at turns, and hold no text."""

from __future__ import annotations

import json

from quoth.ledger.records import derive_id
from quoth.ledger.store import local
from quoth.ledger.store.database import numbers
from quoth.ledger.store.rows import json_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import Turn
    from quoth.ledger.store.database import Database

    Repeat = tuple[str, int, float]  # a turn, where in it, and when

REQUEST, COMMAND, ERROR = "request", "command", "error"
_READ = "habits:read"
_BEHIND = "habits:behind:"


class Habit:
    """Something that recurs. It is worded by `span` of `turn`, and has a repeat for each session.

    `chore` is the one that a request is about, or what a command is for. `cure` has the ids of the
    steps that got past an error, the last of which is the command that passed.
    """

    def __init__(
        self,
        kind: str,
        chore: str,
        strength: float,
        turn: str,
        span: Sequence[int],
        repeats: Sequence[Repeat],
        cure: Sequence[str] = (),
    ) -> None:
        self.kind = kind
        self.chore = chore
        self.strength = strength
        self.turn = turn
        self.span = span
        self.cure = cure
        self.repeats = sorted(repeats, key=lambda repeat: repeat[2])
        self.id = derive_id("habit", *self.repeats[0][:2])


def replace(db: Database, circle: int, habits: Iterable[Habit]) -> None:
    db.run("DELETE FROM habits WHERE circle = ?", (circle,))
    local.delete(db, f"{_BEHIND}{circle}")
    db.run_many(
        "INSERT INTO habits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [
            (
                circle,
                h.id,
                h.kind,
                h.chore,
                h.strength,
                h.turn,
                *map(json.dumps, (h.span, h.repeats, h.cure)),
            )
            for h in habits
        ],
    )


def strongest(db: Database, circles: Sequence[int]) -> list[Habit]:
    rows = db.rows(
        f"""SELECT kind, chore, strength, turn, span, repeats, cure FROM habits
        WHERE circle IN ({numbers(circles)}) ORDER BY strength DESC, id"""
    )
    return [Habit(*row[:4], *map(json.loads, row[4:])) for row in rows]


def failed_steps(db: Database, circle: int, limit: int) -> list[Turn]:
    """The latest tool steps that ended in an error, newest first."""
    failed, pattern = json_holds("data", "error")
    where = f"circle = ? AND type = 'turn' AND kind = 'tool' AND status = 'live' AND {failed}"
    return select(db, f"{where} ORDER BY time DESC LIMIT ?", (circle, pattern, limit))


def noted_messages(db: Database, circle: int) -> list[Turn]:
    """The user's messages that have a note, as the repeats of a settled habit do."""
    noted = "SELECT subject FROM records WHERE type = 'event' AND kind = 'noted' AND circle = ?"
    where = f"id IN ({noted}) AND type = 'turn' AND kind = 'user' AND status = 'live'"
    return select(db, where, (circle,))


def remove(db: Database, id: str) -> None:
    db.run("DELETE FROM habits WHERE id = ?", (id,))


def note_new_turns(db: Database) -> None:
    """Mark the circles that have gained turns as behind."""
    after, last = local.get(db, _READ, 0), db.value("SELECT MAX(id) FROM entries") or 0
    if last > after:
        with db:
            sql = "SELECT DISTINCT circle FROM entries WHERE id > ? AND id <= ? AND type = 'turn'"
            for circle in db.column(sql, (after, last)):
                _note_behind(db, circle)
            local.put(db, _READ, last)


def _note_behind(db: Database, circle: int) -> None:
    """A session of this circle has changed since its habits were worked out."""
    local.put(db, f"{_BEHIND}{circle}", local.get(db, f"{_BEHIND}{circle}", 0) + 1)


def behind(db: Database) -> dict[int, int]:
    """For each circle whose habits are out of date, how many changes they lack."""
    return {int(circle): count for circle, count in local.under(db, _BEHIND).items()}


def forget(db: Database, circle: int) -> None:
    """Some of the circle's turns have changed or gone, so no count can be relied on."""
    db.run("DELETE FROM habits WHERE circle = ?", (circle,))
    _note_behind(db, circle)
