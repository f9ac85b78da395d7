"""Choosing a hint's lessons and quotes, in the process that holds the index: the worker."""

from __future__ import annotations

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from quoth.access.context import Context
from quoth.capture.queue import cursor_of, size_and_mtime
from quoth.capture.sweep import read_now
from quoth.delivery.briefing.section import shown
from quoth.delivery.hints import context
from quoth.delivery.hints.lessons import Chosen, LessonPicker, live_lessons
from quoth.errors import StoreError
from quoth.learning.mutes import muted
from quoth.ledger.exchanges import Exchange, exchanges
from quoth.ledger.records import Record
from quoth.ledger.store import commits, reads
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import DAY
from quoth.recall import language
from quoth.recall.hints import backlog, limits, model, terms
from quoth.recall.hints.choose import FRAME, choose, may_speak
from quoth.recall.hints.embedding import profile_for, sentence_embedder
from quoth.recall.hints.index import HintIndex
from quoth.recall.hints.signals import Situation, signals

if TYPE_CHECKING:
    from quoth.delivery.hints.give import Choice, HintRequest, Quote
    from quoth.ledger.store.jobs import Job

_OWN_TURNS = 150
_PROMPT_ROW = 4000  # bytes that a prompt's own row adds to a transcript, beside its text
_CATCH_UP_SECONDS = 0.3
_KEPT_SESSIONS = 8  # each holds about a megabyte for every 10,000 sentences


class _Open:
    """A session's present exchange, and what its tool calls have been given."""

    def __init__(self, ctx: Context, request: HintRequest, index: HintIndex) -> None:
        prompt, earlier = _exchange(ctx, request)
        self.profile = profile_for(ctx, request["view"])
        is_english = language.is_english(ctx, request["view"])
        self.by_keywords = model.KEYWORDS if is_english else model.FOREIGN_KEYWORDS
        embedder = sentence_embedder(ctx, self.profile)
        since = context.state_of(ctx.db, request["session"])[0]
        self.now = Situation(
            request["session"], prompt, embedder, earlier, request["branch"], since
        )
        self.lessons = LessonPicker(ctx, request["view"], index, prompt, earlier)
        self.spent = 0


_open: dict[tuple[str, tuple[int, ...], str], _Open] = {}


def answer(ctx: Context, request: HintRequest) -> Choice:
    """The circles in `view` are those that the asker had from the gate. JSON in and out."""
    view, step = request["view"], request.get("step")
    key = (ctx.home, tuple(view), request["session"])
    with backlog.lock:
        index, known = backlog.index_of(ctx, view, at_tool=bool(step)), _open.pop(key, None)
        exchange = _open[key] = known if step and known else _Open(ctx, request, index)
        if len(_open) > _KEPT_SESSIONS:
            del _open[next(iter(_open))]
        room = min(request["room"], limits.AT_PROMPT)
        if step:
            exchange.now.add_step(**step)
            room = min(room, limits.AT_TOOL, limits.AFTER_PROMPT - exchange.spent)
        lessons = _lessons(ctx, request, index, exchange.lessons) if room > FRAME else []
        size = sum(lesson.size for lesson in lessons)
        room -= 2 * size  # a lesson says in one line what quotes say in two
        quotes = _quotes(ctx, request, index, exchange, room) if room > FRAME else []
        if step and (lessons or quotes):
            exchange.spent += FRAME + 2 * size + sum(q["end"] - q["start"] for q in quotes)
        return {"lessons": {lesson.id: lesson.reason for lesson in lessons}, "quotes": quotes}


def load_job(ctx: Context, job: Job) -> None:
    """Load what a session's first hint will need."""
    with backlog.lock:
        index = backlog.index_of(ctx, job.arguments["view"])
        live_lessons(ctx, job.arguments["view"])
    model.judges()
    if embedder := sentence_embedder(ctx, profile_for(ctx, job.arguments["view"])):
        vector = embedder.embed(["hello"])[0]  # a model's first run is its slowest
        with backlog.lock:
            if index.compares(vector):
                index.cosines(vector)


def _exchange(ctx: Context, request: HintRequest) -> tuple[str, list[Exchange]]:
    """The prompt, and the exchanges before it.

    At a tool call, this is a new worker, and the prompt is the last one that is stored.
    """
    session, prompt = request["session"], request.get("prompt", "")
    if (path := request.get("transcript")) and _lags(ctx, path, len(prompt.encode())):
        with suppress(StoreError):  # a store that is busy or read-only still gives hints
            read_now(ctx, path, request["place"], time.monotonic() + _CATCH_UP_SECONDS)
    turns = stored_turns.turns_before(ctx.db, request["view"], session, sys.maxsize, _OWN_TURNS)
    earlier = exchanges(turns)
    last = earlier[-1] if earlier else None
    if last and last.prompt and ("step" in request or len(last.turns) == 1):
        prompt = prompt or last.prompt.text
        earlier.pop()
    return prompt, earlier


def _lags(ctx: Context, path: str, prompt_bytes: int) -> bool:
    """Whether the store lacks the last exchange, as when an interruption fired no hook."""
    now, read = size_and_mtime(path), cursor_of(ctx, path).get("stamp") or [0]
    return bool(now and now[0] - read[0] > 2 * prompt_bytes + _PROMPT_ROW)


def _lessons(
    ctx: Context, request: HintRequest, index: HintIndex, picker: LessonPicker
) -> list[Chosen]:
    def is_known(id: str) -> bool:
        return id in shown(ctx.replace(session=request["session"])) or bool(muted(ctx.db, [id]))

    if step := request.get("step"):
        return picker.at_step(index, step, request.get("anchored", ()), is_known)
    return picker.at_prompt(is_known)


def _quotes(
    ctx: Context, request: HintRequest, index: HintIndex, exchange: _Open, room: int
) -> list[Quote]:
    rows, found = signals(index, exchange.now)
    if not len(rows):
        return []
    view, session = request["view"], request["session"]
    by_meaning = exchange.profile if "meaning" in found else None
    profile = by_meaning.name if by_meaning else exchange.by_keywords
    judge = model.judges()[model.name_of("step" in request, profile)]
    if not may_speak(index, rows, worth := model.worth(judge, found)):
        return []
    briefed = context.state_of(ctx.db, session)[1]
    turns: dict[int, Record] = {}

    def texts_of(wanted: list[int]) -> dict[int, str]:
        places = index.sentences[wanted][["seq", "start", "end"]].tolist()
        read = reads.by_seqs(ctx.db, view, [seq for seq, _, _ in places])
        silenced = muted(ctx.db, [turn.id for turn in read.values()])
        turns.update({s: t for s, t in read.items() if t.status == "live" and t.id not in silenced})
        texts = {
            row: (turns[seq].id, turns[seq].text[start:end])
            for row, (seq, start, end) in zip(wanted, places, strict=True)
            if seq in turns
        }
        return {
            row: text
            for row, (id, text) in texts.items()
            if text and "█" not in text and context.fingerprint(id, text) not in briefed
        }

    given = _shown(ctx, view, session, index)
    chosen = choose(index, rows, worth, shown=given, room=room, texts_of=texts_of)
    reasons = model.reasons(judge, found, [int(np.flatnonzero(rows == row)[0]) for row in chosen])
    quotes: list[Quote] = []
    for row, reason in zip(chosen, reasons, strict=True):
        seq, start, end, _ = index.sentences[row].tolist()
        changed = _changed(ctx, request, index, row, turns[seq].text[start:end])
        quotes.append(
            {"turn": turns[seq].id, "start": start, "end": end, "reason": reason, "note": changed}
        )
    return quotes


def _shown(ctx: Context, view: list[int], session: str, index: HintIndex) -> list[int]:
    """The rows of the sentences that this context was given."""
    given = {(part.record, part.start) for part in context.given(ctx.db, session)}
    turns = reads.by_ids(ctx.db, view, list({id for id, _ in given})) if given else []
    ids = {turn.seq: turn.id for turn in turns}
    rows = np.flatnonzero(np.isin(index.sentences["seq"], list(ids)))
    places = index.sentences[rows][["seq", "start"]].tolist()
    return [
        int(r) for r, (seq, start) in zip(rows, places, strict=True) if (ids[seq], start) in given
    ]


def _changed(ctx: Context, request: HintRequest, index: HintIndex, row: int, text: str) -> str:
    """A label for a sentence that names a file which other work has changed since."""
    exchange = index.exchange_of[row]
    said_at, session = index.times[exchange], index.sessions[exchange]
    for name in terms.file_names(text)[:3]:
        editors = index.terms.find(np.array(terms.files([name], terms.EDITED), np.uint32))[1]
        if not len(editors):  # then it may not be a file at all
            continue
        later = index.present[editors] & (index.times[editors] > said_at)
        if (later & (index.sessions[editors] != session)).any():
            return f"{name} changed since"
        # The commit of that very work comes later too, but seldom by more than a day.
        project = request["place"]["project"] or ""
        if commits.changes_after(ctx.db, request["view"], project, name, float(said_at) + DAY):
            return f"{name} changed since"
    return ""
