"""Squaring a second reading of a transcript with the turns that the first one stored."""

from __future__ import annotations

from quoth.capture.forgotten_words import without_forgotten
from quoth.capture.store_turns import horizon
from quoth.capture.withdraw import renew_checkpoint, withdraw
from quoth.ledger.records import derive_id
from quoth.ledger.redaction import MARK, redact
from quoth.ledger.store import readings
from quoth.ledger.store.screening import screen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Turn

WRONG_SPEAKER = "The transcript shows that another speaker said it."


def reconcile(ctx: Context, turns: Sequence[Turn]) -> list[Turn]:
    """The turns to store. Those stored under a wrong speaker are withdrawn here.

    Turns pass unchanged unless some from the same conversation are stored already.
    """
    lasting = [turn.id for turn in turns if not turn.meta.get("reused")]
    stored = readings.stored_turns(ctx.db, ctx.readable, lasting)
    again = {_thread(turn) for turn in stored.values()}
    kept = [turn for turn in turns if _thread(turn) not in again]
    threads: dict[tuple[str, str], list[Turn]] = {}
    oldest = horizon(ctx)
    for turn in turns:
        if _thread(turn) in again and turn.time >= oldest:
            threads.setdefault(_thread(turn), []).append(turn)
    # An older version took a secret out only where it was named. Now only the transcript has it.
    naming = [t for t in turns if t.id in stored and MARK in stored[t.id].text]
    screen(ctx.db, naming)
    missed = [t for (id, _), read in threads.items() for t in _missed(ctx, id, read, stored)]
    return kept + without_forgotten(ctx, missed)


def _missed(ctx: Context, session: str, read: list[Turn], stored: dict[str, Turn]) -> list[Turn]:
    latest, forgot_at = readings.session_times(ctx.db, ctx.readable, session)
    missed, wrong = [], []
    renamed = _stored_otherwise(ctx, session, [t for t in read if t.time <= latest], stored)
    for turn in read:
        if not (old := stored.get(turn.id)):
            # Whoever forgot something here was not shown this turn, which may repeat it.
            if turn.time > forgot_at and turn.id not in renamed:
                missed.append(turn)
        elif old.status == "live" and _corrects(turn, old):
            wrong.append(old)
            if "█" not in old.text:
                turn.id = derive_id(turn.id, turn.kind)
                missed.append(turn)
    withdraw(ctx, wrong, WRONG_SPEAKER)
    late = [turn for turn in missed if turn.time < latest and "subagent" not in turn.meta]
    for turn in late:
        turn.meta["late"] = True
    if not wrong and any(t.id not in stored and not t.meta.get("reused") for t in late):
        renew_checkpoint(ctx, session, "The transcript was read again.")
    return missed


def _stored_otherwise(
    ctx: Context, session: str, read: list[Turn], stored: dict[str, Turn]
) -> set[str]:
    """The messages that are stored under another id.

    Where a host gives a message no id, it gets one from the rows before it, and an older reader
    may have missed one of those.
    """
    new = [turn for turn in read if turn.id not in stored and not turn.meta.get("reused")]
    new = [turn for turn in new if turn.kind in ("user", "assistant")]
    then = readings.turns_at(ctx.db, ctx.readable, session, [turn.time for turn in new])
    said = {(old.time, old.kind, old.text) for old in then if old.id not in stored}
    return {turn.id for turn in new if said and (turn.time, turn.kind, redact(turn.text)) in said}


def _corrects(turn: Turn, old: Turn) -> bool:
    """No second reading gives the user's authority to a turn that was stored without it."""
    return turn.kind != old.kind and turn.kind != "user"


def _thread(turn: Turn) -> tuple[str, str]:
    return turn.session or "", turn.meta.get("subagent", "")
