"""One list from ranked memories and ranked turns."""

from collections.abc import Sequence

from quoth.recall.candidates import SURE, Candidate
from quoth.store import reads
from quoth.store.database import Database

_HEAD_START = 1.0  # in fit: someone chose to keep a memory


def merge(
    db: Database, view: Sequence[int], memories: list[Candidate], turns: list[Candidate]
) -> list[Candidate]:
    """Sure memories lead. Any other follows as many turns as fit better than it does.

    A memory that quotes a turn stands for it, in the better of their two places.
    """
    quoted = [_quoted(memory) for memory in memories]
    ids = list({id for id in quoted if id})
    unclaimed = {turn.id: turn.meta.get("turn") for turn in reads.by_ids(db, view, ids)}
    places = {turn.record.id: place for place, turn in enumerate(turns)}
    placed: list[tuple[int, Candidate]] = []
    for memory, id in zip(memories, quoted, strict=True):
        better = sum(turn.fit > memory.fit + _HEAD_START for turn in turns)
        place = 0 if memory.fit >= SURE else better
        if id in unclaimed:
            memory.turn = unclaimed.pop(id)
            place = min(place, places.pop(id, place))
        placed.append((place, memory))
    placed += [(place, turns[place]) for place in places.values()]
    return [candidate for _, candidate in sorted(placed, key=lambda pair: pair[0])]


def _quoted(memory: Candidate) -> str:
    """The id of the first turn in a memory's evidence."""
    return next((p["turn"] for p in memory.record.data.get("evidence", ()) if p.get("turn")), "")
