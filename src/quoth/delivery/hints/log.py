"""What was given and why, for a person who wants to know whether it helps; and muting it."""

from __future__ import annotations

from quoth.delivery.hints.hint import excerpt
from quoth.errors import Invalid
from quoth.learning.habits.read import list_habits
from quoth.learning.mutes import MUTED, muted
from quoth.ledger.store import hints, reads, writes
from quoth.ledger.store.habits import REQUEST
from quoth.ledger.text import shortened
from quoth.ledger.times import to_iso
from quoth.memories.read import get_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.records import Record

    class Line(TypedDict):
        id: str  # of the turn or memory
        speaker: str  # or a memory's kind
        text: str
        time: str
        session: str | None
        reason: str
        muted: bool

    class GivenHint(TypedDict):
        id: str
        time: str
        session: str
        trigger: str  # `prompt`, `file`, `command`, `chore` or `error`
        cue: str  # the prompt, file, program or chore that brought it
        tokens: int
        lines: list[Line]

    class HabitEffect(TypedDict):
        text: str
        first_shown: str
        before: int  # sessions in which the user asked for it
        after: int
        sessions_before: int  # all sessions, from the first time that they asked
        sessions_after: int

    class HintStats(TypedDict):
        given: int
        tokens: int
        by_trigger: dict[str, int]
        habits: list[HabitEffect]


_CHARACTERS_A_TOKEN = 4
_CUE = 200
_LAG_SECONDS = 10  # between a prompt's hook and its row in the transcript


def latest_hints(ctx: Context, limit: int = 10, session: str | None = None) -> list[GivenHint]:
    """Newest first. Whatever has since been forgotten is left out."""
    if limit < 0:
        raise Invalid("The number of hints cannot be negative.")
    view, found = ctx.searchable, list["GivenHint"]()
    for logged in hints.latest(ctx.db, view, limit, session):
        ids = list(dict.fromkeys(part.record for part in logged.parts))
        records = [record for record in reads.by_ids(ctx.db, view, ids) if record.text]
        silenced = muted(ctx.db, ids)
        lines = [_line(record, logged, record.id in silenced) for record in records]
        found.append(
            {
                "id": logged.id,
                "time": to_iso(logged.time),
                "session": logged.session.removesuffix(hints.SUBAGENT),
                "trigger": logged.occasion,
                "cue": _prompt(ctx, view, logged) if logged.occasion == "prompt" else logged.cue,
                "tokens": tokens(sum(part.characters for part in logged.parts)),
                "lines": lines,
            }
        )
    return [hint for hint in found if hint["lines"]]


def mute(ctx: Context, id: str, *, on: bool = True) -> Record:
    """As the person, keep a turn or memory out of all hints, or let it in again."""
    ctx.caller.require_person("mute a hint")
    record = get_record(ctx, id)
    writes.add_event(
        ctx.db, record.id, "noted", ctx.caller.id, text="on" if on else "", target=MUTED
    )
    return record


def hint_stats(ctx: Context) -> HintStats:
    view = ctx.searchable
    totals, first = hints.totals(ctx.db, view), hints.first_shown(ctx.db, view)
    shown = [h for h in list_habits(ctx, view) if h.kind == REQUEST and h.id in first]
    starts = hints.session_starts(ctx.db, view) if shown else []
    effects: list[HabitEffect] = []
    for habit in shown:
        times, since = [time for _, _, time in habit.habit.repeats], first[habit.id]
        before = sum(time < since for time in times)
        effects.append(
            {
                "text": habit.text,
                "first_shown": to_iso(since),
                "before": before,
                "after": len(times) - before,
                "sessions_before": max(sum(times[0] <= start < since for start in starts), before),
                "sessions_after": sum(start >= since for start in starts),
            }
        )
    return {
        "given": sum(count for count, _ in totals.values()),
        "tokens": tokens(sum(characters for _, characters in totals.values())),
        "by_trigger": {occasion: count for occasion, (count, _) in totals.items()},
        "habits": effects,
    }


def tokens(characters: int) -> int:
    """An estimate, since each host counts with its own model's tokenizer."""
    return round(characters / _CHARACTERS_A_TOKEN)


def _line(record: Record, logged: hints.Logged, is_muted: bool) -> Line:
    parts = [part for part in logged.parts if part.record == record.id]
    return {
        "id": record.id,
        "speaker": record.kind,
        "text": excerpt(record, parts),
        "time": to_iso(record.time),
        "session": record.session,
        "reason": parts[0].reason,
        "muted": is_muted,
    }


def _prompt(ctx: Context, view: list[int], logged: hints.Logged) -> str:
    """The log holds no prompt, so that it is forgotten with its turn."""
    turn = hints.prompt_at(ctx.db, view, logged.session, logged.time, _LAG_SECONDS)
    return shortened(" ".join(turn.text.split()), _CUE) if turn else ""
