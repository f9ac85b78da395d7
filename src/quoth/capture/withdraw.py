"""Withdrawing turns that were rewound or given to the wrong speaker, and what was made of them.

A withdrawn turn is `closed`: no search, briefing or hint reads it, and `forget` still finds it.
"""

from __future__ import annotations

from quoth.capture.checkpoint.write import is_own, restart_checkpoint
from quoth.ledger.records import Event, derive_id
from quoth.ledger.store import erasure, local, reads, writes
from quoth.ledger.store import turns as stored_turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record, Turn

REWOUND = "The user rewound the conversation."


def note_rewind(ctx: Context, session: str, since: float, until: float) -> None:
    """It is kept, since a session's other files may be read after the one that shows it."""
    known, stretch = _rewinds(ctx, session), [round(since, 3), round(until, 3)]  # as turns' times
    if stretch not in known:
        local.put(ctx.db, _rewinds_name(ctx, session), [*known, stretch])


def withdraw_rewound(ctx: Context, session: str, unstored: Sequence[Turn]) -> list[Turn]:
    """Withdraw what the session's rewinds took back. Returns those of `unstored` that they did."""
    taken_back = []
    for since, until in _rewinds(ctx, session):
        _withdraw_between(ctx, session, since, until)
        taken_back += [t for t in unstored if t.session == session and since <= t.time < until]
    return taken_back


def _rewinds(ctx: Context, session: str) -> list[list[float]]:
    stretches: list[list[float]] = local.get(ctx.db, _rewinds_name(ctx, session), [])
    return stretches


def _rewinds_name(ctx: Context, session: str) -> str:
    return f"rewinds:{ctx.private}:{session}"


def _withdraw_between(ctx: Context, session: str, since: float, until: float) -> None:
    """Withdraw a session's turns from `since` to just before `until`, subagents' included."""
    within = stored_turns.records_between(ctx.db, ctx.readable, session, since, until)
    own = [record for record in within if is_own(ctx, record)]
    withdraw(ctx, [record for record in own if record.type == "turn"], REWOUND)
    # With `keep_turns = "none"`, a rule may stand with no turn under it.
    rules = [r for r in own if r.kind == "rule" and r.sources and r.stored_trust == "verbatim"]
    _close_unsupported(ctx, rules, REWOUND)


def withdraw(ctx: Context, turns: Sequence[Record], reason: str) -> None:
    """Close the turns, and the memories that stood on them alone."""
    if not turns:
        return
    close(ctx, turns, reason)
    # What a model made of a program's words stands when they turn out to be the agent's.
    ids = {turn.id for turn in turns if reason == REWOUND or turn.kind == "user"}
    derived = list(erasure.derived_from(ctx.db, ctx.readable, sorted(ids)))
    repeated = [record.subject for record in derived if "said" in record.meta and record.subject]
    memories = [r for r in derived if r.type == "memory" and "checkpoint" not in r.meta]
    memories = [memory for memory in memories if _rests_on(memory, ids)]
    if repeated:
        memories += [m for m in reads.by_ids(ctx.db, ctx.readable, repeated) if _lost_quote(ctx, m)]
    _close_unsupported(ctx, memories, reason)
    for session in {turn.session or "" for turn in turns}:
        renew_checkpoint(ctx, session, reason)


def renew_checkpoint(ctx: Context, session: str, reason: str) -> None:
    close(ctx, restart_checkpoint(ctx, session), reason)


def close(ctx: Context, records: Sequence[Record], reason: str) -> None:
    """Each event follows none, so it yields to a person's `reopen`, and is the same anywhere.

    It bears its record's time, so that there is no moment at which the record held.
    """
    events = [
        Event(
            id=derive_id("withdrawn", record.id),
            kind="closed",
            author=ctx.estate,
            text=reason,
            session=record.session,
            subject=record.id,
            time=record.time,
        )
        for record in records
    ]
    writes.append(ctx.db, events)


def is_endorsed(ctx: Context, memory: Record) -> bool:
    """Whether a person took it up, or the user said it again in a turn that stands."""
    events = writes.events_on(ctx.db, memory.id)
    if any(event.kind in ("approved", "pinned", "reopened") for event in events):
        return True
    again = [event.meta["said"]["turn"] for event in events if "said" in event.meta]
    return bool(again) and len(_withdrawn(ctx, again)) < len(set(again))


def _close_unsupported(ctx: Context, memories: Sequence[Record], reason: str) -> None:
    standing = [memory for memory in memories if memory.status in ("live", "pending")]
    close(ctx, [memory for memory in standing if not is_endorsed(ctx, memory)], reason)


def _rests_on(memory: Record, turns: set[str]) -> bool:
    """A distilled memory derives from all that its model read, but rests on what it quotes."""
    quoted = [evidence.get("turn") for evidence in memory.data.get("evidence", ())]
    return not quoted or not turns.isdisjoint(quoted)


def _lost_quote(ctx: Context, memory: Record) -> bool:
    return bool(memory.sources and _withdrawn(ctx, memory.sources))


def _withdrawn(ctx: Context, ids: Sequence[str]) -> list[Record]:
    return [turn for turn in reads.by_ids(ctx.db, ctx.readable, ids) if turn.status == "closed"]
