"""Correcting stored turns, after a rewind or a second reading of their transcript."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from quoth.capture.checkpoint.write import is_own, restart_checkpoint
from quoth.capture.queue import CURSOR
from quoth.capture.store_turns import horizon
from quoth.hosts import reader_of
from quoth.hosts.transcripts.own_output import without_own_output
from quoth.hosts.transcripts.reader import MISSHAPEN
from quoth.ledger import state
from quoth.ledger.records import Event, derive_id
from quoth.ledger.redaction import MARK, redact
from quoth.ledger.store import erasure, local, readings, reads, writes
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.screening import screen
from quoth.ledger.text import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record, Turn


WRONG_SPEAKER = "The transcript shows that another speaker said it."
REWOUND = "The user rewound the conversation."


def look_ahead(ctx: Context, turns: Sequence[Turn], originals: Originals) -> None:
    """Read the transcripts that `reconcile` will need. Call it before the store is locked."""
    _, again = _read_before(ctx, turns)
    if times := [turn.time for turn in turns if _thread(turn) in again]:
        originals.look_up(ctx, [turn for turn, _ in readings.blanked_since(ctx.db, min(times))])


def reconcile(ctx: Context, turns: Sequence[Turn], originals: Originals) -> list[Turn]:
    """The turns to store. Those stored under a wrong speaker are withdrawn here.

    Turns pass unchanged unless some from the same conversation are stored already.
    """
    stored, again = _read_before(ctx, turns)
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
    return kept + without_forgotten(ctx, missed, originals)


def _read_before(
    ctx: Context, turns: Sequence[Turn]
) -> tuple[dict[str, Turn], set[tuple[str, str]]]:
    """Those of the turns that are stored already, and the conversations that are read again."""
    lasting = [turn.id for turn in turns if not turn.meta.get("reused")]
    stored = readings.stored_turns(ctx.db, ctx.readable, lasting)
    late = (turn for turn in turns if "late" in turn.meta)
    return stored, {_thread(turn) for turn in (*stored.values(), *late)}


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


# Keeping forgotten words out of the turns that a second reading adds to other sessions.
#
# The store holds only where such words stood. The host's transcript still has them, so they are
# looked up there, and held in memory for the comparison alone.


class Originals:
    """What blanked turns say in their transcripts. Each is looked up once, since that is slow."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}  # by the turn's id, and empty if its transcript is gone

    def look_up(self, ctx: Context, turns: Sequence[Turn]) -> None:
        if new := [turn for turn in turns if turn.id not in self.texts]:
            found = dict(_originals(ctx, new))
            self.texts |= {turn.id: found.get(turn.turn or "", "") for turn in new}


def without_forgotten(ctx: Context, missed: list[Turn], originals: Originals) -> list[Turn]:
    """Those turns that repeat no words forgotten since they were said.

    Where the words cannot be looked up, no older turn is added to their project.
    """
    if not missed:
        return missed
    blanked = readings.blanked_since(ctx.db, min(turn.time for turn in missed))
    originals.look_up(ctx, [turn for turn, _ in blanked])
    for turn, forgot_at in blanked:
        original = originals.texts[turn.id]
        if len(original) == len(turn.text):
            gaps = re.finditer("█+", turn.text)
            words = [folded(original[gap.start() : gap.end()]) for gap in gaps]
            missed = [t for t in missed if t.time > forgot_at or not _holds(t, words)]
        elif turn.project == ctx.project:
            missed = [t for t in missed if t.time > forgot_at]
    return missed


def _originals(ctx: Context, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """The transcript's id and text of each of these turns whose transcript is still there."""
    sessions, ids = {turn.session for turn in turns}, {turn.turn for turn in turns}
    for path, cursor in local.under(ctx.db, CURSOR).items():
        if cursor.get("format") and cursor.get("state", {}).get("session") in sessions:
            with suppress(OSError, *MISSHAPEN):
                for message in reader_of(cursor["format"])(path, {}).messages():
                    if message.id and message.id in ids:
                        yield message.id, redact(without_own_output(message.text).strip())


def _holds(turn: Turn, words: Sequence[str]) -> bool:
    whole = folded(f"{turn.text} {json.dumps(turn.data, ensure_ascii=False)}")
    return any(some in whole for some in words)


# Withdrawing turns that were rewound or given to the wrong speaker, and what was made of them.
#
# A withdrawn turn is `closed`: no search, briefing or hint reads it, and `forget` still finds it.


def note_rewind(ctx: Context, session: str, since: float, until: float) -> None:
    """It is kept, since a session's other files may be read after the one that shows it."""
    known, stretch = _rewinds(ctx, session), [round(since, 3), round(until, 3)]  # as turns' times
    if stretch not in known:
        local.put(ctx.db, _rewinds_name(ctx, session), [*known, stretch])


def undo_rewind(ctx: Context, session: str, since: float, until: float) -> None:
    """The user went back to what they had left: its turns, and what was made of them, return."""
    since, until = round(since, 3), round(until, 3)
    parts = [
        part
        for start, end in _rewinds(ctx, session)
        for part in ([start, min(end, since)], [max(start, until), end])
    ]
    local.put(ctx.db, _rewinds_name(ctx, session), [part for part in parts if part[0] < part[1]])
    within = stored_turns.records_between(ctx.db, ctx.readable, session, since, until, closed=True)
    own = [record for record in within if is_own(ctx, record)]
    turns = {record.id for record in own if record.type == "turn"}
    derived = erasure.derived_from(ctx.db, ctx.readable, sorted(turns))
    found = {r.id: r for r in (*own, *derived) if r.type != "event" and "checkpoint" not in r.meta}
    reopened = _reopen(ctx, [found[id] for id in turns])
    memories = [record for id, record in found.items() if id not in turns]
    _reopen(ctx, [memory for memory in memories if not _quotes_withdrawn(ctx, memory)])
    if reopened:
        renew_checkpoint(ctx, session, "The user went back to an earlier branch.")


def _quotes_withdrawn(ctx: Context, memory: Record) -> bool:
    quoted = [evidence.get("turn") for evidence in memory.data.get("evidence", ())]
    return bool(_withdrawn(ctx, list(filter(None, quoted)) or memory.sources))


def _reopen(ctx: Context, records: Sequence[Record]) -> list[Event]:
    """Only those that a rewind closed, and that nothing has happened to since."""
    latest = _latest_life(ctx, records)
    events = [
        _life_event(ctx, record, "reopened", "", after)
        for record in records
        if (after := latest.get(record.id)) and (after.kind, after.text) == ("closed", REWOUND)
    ]
    return writes.append(ctx.db, events)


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
    """No event follows a person's, so each yields to their `reopen`."""
    own = {id: e for id, e in _latest_life(ctx, records).items() if _is_restoring(e)}
    writes.append(ctx.db, [_life_event(ctx, r, "closed", reason, own.get(r.id)) for r in records])


def _life_event(ctx: Context, record: Record, kind: str, reason: str, after: Event | None) -> Event:
    """It is the same on any machine, and bears its record's time, as if it had always been so."""
    return Event(
        id=derive_id("withdrawn", (after or record).id),
        kind=kind,
        author=ctx.estate,
        text=reason,
        session=record.session,
        subject=record.id,
        time=record.time,
        meta={"follows": [after.id], "by_code": True} if after else {},
    )


def _latest_life(ctx: Context, records: Sequence[Record]) -> dict[str, Event]:
    """The event that last closed or reopened each of them, by the record's id."""
    events = erasure.events_on_all(ctx.db, [record.id for record in records])
    return {id: won for id, some in events.items() if (won := state.winners(some).get("life"))}


def _is_restoring(event: Event) -> bool:
    return event.kind == "reopened" and "by_code" in event.meta


def is_endorsed(ctx: Context, memory: Record) -> bool:
    """Whether a person took it up, or the user said it again in a turn that stands."""
    events = writes.events_on(ctx.db, memory.id)
    if any(e.kind in ("approved", "pinned", "reopened") and not _is_restoring(e) for e in events):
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
