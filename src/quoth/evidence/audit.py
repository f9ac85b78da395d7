"""Checking stored quotes against their turns again, and showing one among its neighbours."""

from __future__ import annotations

from quoth.store import reads
from quoth.store.evidence import quoting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory, Record

CONFIRMED = "confirmed"
NO_TURN = "turn not here"  # expired, on another machine, or not the caller's to read
FALSE = "false"
_NEIGHBOURS = 2
_EXCERPT = 600
_PAGE = 200


def verify(ctx: Context) -> dict[str, Any]:
    """Audit the quotes of every memory that the caller may read, whatever its status."""
    reach = ctx.reach
    counts, faults = {CONFIRMED: 0, NO_TURN: 0, FALSE: 0}, []
    after = 0
    while page := quoting(ctx.db, reach, after=after, limit=_PAGE):
        after = page[-1].seq
        for memory in page:
            for state, why in _findings(memory, _turns(ctx, reach, memory)):
                counts[state] += 1
                faults += [{"id": memory.id, "text": memory.text, "why": why}] if why else []
    return {
        "quotes": sum(counts.values()),
        "confirmed": counts[CONFIRMED],
        "without_turn": counts[NO_TURN],
        "false": faults,
    }


def in_context(ctx: Context, memory: Memory) -> list[dict[str, Any]]:
    """Each piece of evidence with its `state` and the `turns` around it that the caller may read.

    In the quoted turn, `before` and `after` are the text on either side of the quote.
    """
    reach = ctx.reach
    turns, found = _turns(ctx, reach, memory), []
    for evidence in memory.evidence:
        turn = turns.get(evidence.get("turn", ""))
        state = _state(evidence, turn)
        around = _around(ctx, reach, turn, evidence) if turn and state == CONFIRMED else []
        found.append({**evidence, "state": state, "turns": around})
    return found


def _turns(ctx: Context, reach: Sequence[int], memory: Memory) -> dict[str, Record]:
    ids = [evidence["turn"] for evidence in memory.evidence if evidence.get("turn")]
    found = reads.by_ids(ctx.db, reach, ids) if ids else []
    return {turn.id: turn for turn in found if turn.type == "turn" and not turn.forgotten}


def _findings(memory: Memory, turns: dict[str, Record]) -> list[tuple[str, str]]:
    evidence = memory.evidence
    if memory.trust == "verbatim" and memory.text not in [e["quote"].strip() for e in evidence[:1]]:
        return [(FALSE, "it is marked verbatim, but its text is not its quote")]
    states = [(_state(e, turns.get(e.get("turn", ""))), e["speaker"]) for e in evidence]
    return [
        (state, f"the {speaker} did not say its quote in that turn" * (state == FALSE))
        for state, speaker in states
    ]


def _state(evidence: dict[str, Any], turn: Record | None) -> str:
    if not turn:
        return NO_TURN
    if turn.kind == evidence["speaker"] and evidence["quote"] in turn.text:
        return CONFIRMED
    start, end = evidence.get("span") or (0, 0)
    return NO_TURN if "█" in turn.text[start:end] else FALSE


def _around(
    ctx: Context, reach: Sequence[int], turn: Record, evidence: dict[str, Any]
) -> list[dict[str, Any]]:
    session, quote = turn.session or "", evidence["quote"]
    start = (evidence.get("span") or [0])[0]
    start = start if turn.text.startswith(quote, start) else turn.text.index(quote)
    sides = {
        "before": turn.text[:start][-_EXCERPT:],
        "after": turn.text[start + len(quote) :][:_EXCERPT],
    }
    turns = [
        *reads.turns_before(ctx.db, reach, session, turn.seq, _NEIGHBOURS),
        turn,
        *reads.session_turns(ctx.db, reach, session, after=turn.seq, limit=_NEIGHBOURS),
    ]
    return [
        {"id": t.id, "speaker": t.kind, "quoted": t is turn}
        | ({"text": sides["before"] + quote + sides["after"], **sides} if t is turn else {})
        | ({} if t is turn else {"text": t.text[:_EXCERPT] + "…" * (len(t.text) > _EXCERPT)})
        for t in turns
    ]
