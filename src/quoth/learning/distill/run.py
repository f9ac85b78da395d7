"""Distilling a session one chunk at a time, from where it was left and within the day's cap."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from quoth.access.context import Context
from quoth.access.projects import Place
from quoth.capture.queue import DISTIL
from quoth.errors import Invalid, QuothError, Unavailable
from quoth.learning.distill import queue, tidy
from quoth.learning.distill.answers import Item, read_answer
from quoth.learning.distill.backends import Backend, BackendFailure, Question
from quoth.learning.distill.chunks import CHUNK_BYTES, Chunk, unread
from quoth.learning.distill.prompt import INSTRUCTIONS, KNOWN_BYTES, Background
from quoth.learning.distill.queue import FAILURE, mark_distilled
from quoth.learning.distill.save import Keeper
from quoth.learning.distill.tidy import fade_lessons
from quoth.ledger.records import Memory
from quoth.ledger.store import failures, jobs
from quoth.memories.evidence.quotes import words_of
from quoth.system import home

ANSWER_TOKENS = 800  # what an answer is expected to cost
_REFUSED_WITHIN = 10  # seconds: a call that failed sooner was turned away, and cost nothing

# Of each call: the instructions, as many known memories as are ever sent, and the answer.
OVERHEAD_TOKENS = queue.tokens_in(INSTRUCTIONS + " " * KNOWN_BYTES) + ANSWER_TOKENS
_SMALLEST_CHUNK = 1500

_CAP_RETRY_SECONDS = 1800

_FAILED_IN_A_ROW = 3  # sessions; by then it is the back end, not the session


class CapReached(Unavailable):
    pass


def ask(ctx: Context, backend: Backend, question: Question, *, capped: bool = True) -> Item:
    """Raises CapReached or BackendFailure."""
    if capped and queue.tokens_in(question.whole) + ANSWER_TOKENS > queue.left_today(ctx):
        raise CapReached(
            f"Distillation has reached its daily cap of {ctx.config['distil.daily_tokens']:,} "
            "tokens, and goes on tomorrow. `quoth configure --daily-tokens N` raises it."
        )
    try:
        text = _paid_for(ctx, backend, question)
        try:
            return read_answer(text, question.schema)
        except Invalid as error:
            raise backend.failure(f"gave {error}", "" if "{" in text else text) from None
    except BackendFailure as failure:
        # A failure is kept where `forget` does not reach, so it must not repeat the session.
        said, sent = words_of(failure.said), " ".join(words_of(question.text))
        if any(" ".join(said[at : at + 3]) in sent for at in range(len(said) - 2)):
            raise backend.failure(failure.what) from None
        raise


def _paid_for(ctx: Context, backend: Backend, question: Question) -> str:
    sent, day, began = queue.tokens_in(question.whole), queue.today(), time.monotonic()
    queue.spend(ctx, day, sent)  # first, so that a call that is killed is counted too
    try:
        answer = backend.ask(question)
    except BackendFailure:
        if time.monotonic() - began < min(_REFUSED_WITHIN, backend.timeout_seconds):
            queue.spend(ctx, day, -sent)
        raise
    queue.spend(ctx, day, (answer.tokens or sent + queue.tokens_in(answer.text)) - sent)
    if answer.fault:
        raise backend.failure(answer.fault)
    return answer.text


def chunk_size(ctx: Context, failed: int = 0) -> int:
    """Small enough for the cap, and halved with each failure, in case the model choked on it."""
    affordable: int = 3 * (ctx.config["distil.daily_tokens"] - OVERHEAD_TOKENS)
    return max(min(CHUNK_BYTES, affordable) >> failed, _SMALLEST_CHUNK)


def distil_chunk(ctx: Context, session: str, failed: int = 0) -> tuple[Chunk | None, list[Memory]]:
    """The session's next chunk, if it has one, and what came of it. Raises Unavailable."""
    # One call at a time, or the worker and a backfill could both pay for the same turns.
    with home.lock(ctx.home, "distil.lock", wait=-1):
        chunk = next(unread(ctx, session, chunk_size(ctx, failed)), None)
        if not chunk:
            return None, []
        if not chunk.is_worth_asking:
            mark_distilled(ctx, session, chunk.last_seq)
            return chunk, []
        known = Background(ctx, session)
        backend = Backend.configured(ctx.home, ctx.config)
        answer = ask(ctx, backend, known.question(chunk))
        keeper = Keeper(ctx, chunk.turns, known, batch=chunk.turns[0].id)
        kept = keeper.keep(
            answer, is_last=chunk.is_last, then=lambda: mark_distilled(ctx, session, chunk.last_seq)
        )
        return chunk, kept


def tidy_lessons(ctx: Context, *, now: bool = False, failed: int = 0) -> list[Memory]:
    """Make the pass over the lessons if it is due, or `now`. Returns those that it retired.

    Raises Unavailable.
    """
    retired: list[Memory] = []
    with home.lock(ctx.home, "distil.lock", wait=-1):
        fade_lessons(ctx)
        over = tidy.Pass(ctx)
        is_wanted = over.is_due or (now and len(over.lessons) > 1)
        while is_wanted:
            question, seq = over.question(chunk_size(ctx, failed) * 2 // 3)
            retired += over.keep(ask(ctx, Backend.configured(ctx.home, ctx.config), question), seq)
            over = tidy.Pass(ctx)
            is_wanted = bool(over.new)
    return retired


def distil_job(ctx: Context, job: jobs.Job) -> None:
    given = job.arguments
    place = Place(given["folder"]) if given["folder"] else None
    ctx = ctx.replace(project=given["project"], agent=given["agent"], place=place)
    if ctx.config["distil.backend"] == "off" or not ctx.remembering:
        return
    try:
        chunk, _ = distil_chunk(ctx, given["session"], failed=job.attempts - 1)
        if not chunk or chunk.is_last:
            tidy_lessons(ctx, failed=job.attempts - 1)
    except QuothError as error:
        failures.note(ctx.db, FAILURE, str(error))
        if not isinstance(error, CapReached):
            raise
        jobs.add(ctx.db, DISTIL, job.key, {**given, "capped": True}, _CAP_RETRY_SECONDS)
        return
    if chunk and not chunk.is_last:
        jobs.add(ctx.db, DISTIL, job.key, given)
    # One that failed before, and has no chunk left, failed in the pass over the lessons.
    if chunk.is_worth_asking if chunk else job.error or "capped" in given:
        recovered(ctx, job.id)


def recovered(ctx: Context, running: int | None = None) -> None:
    """The back end works again: sessions that failed get fresh attempts, though only once."""
    if not failures.get(ctx.db, FAILURE):
        return
    with ctx.db:
        failures.clear(ctx.db, FAILURE)
        for job in jobs.queued(ctx.db):
            if (
                job.kind == DISTIL
                and job.error
                and job.id != running
                and "again" not in job.arguments
            ):
                jobs.remove(ctx.db, job)
                jobs.add(ctx.db, DISTIL, job.key, {**job.arguments, "again": True})


# Distilling sessions that are already stored. What that would cost is in `estimate`.


@dataclass(frozen=True)
class Waiting:
    """A session with turns that no model has read."""

    ctx: Context
    session: str
    calls: int
    tokens: int
    time: float  # of its last turn
    is_read: bool = True  # or its cost is reckoned from a sample, and it may turn out empty


@dataclass
class Outcome:
    sessions: int = 0
    memories: int = 0  # without summaries, blocks and proposals
    left: int = 0
    why: str = ""  # what kept those that are left from being done


def distil_past(
    sessions: Sequence[Waiting], progress: Callable[[float, float], None] | None = None
) -> Outcome:
    """Stop it at any moment: the next run goes on from the last chunk that was stored."""
    outcome, failed = Outcome(left=len(sessions)), 0
    calls, total = count(1), sum(each.calls for each in sessions)
    for each in sessions:
        try:
            for kept in _distil(each):
                outcome.memories += sum(map(_is_knowledge, kept))
                if progress:
                    progress(next(calls), total)
        except Unavailable as error:
            outcome.why, failed = str(error), failed + 1
            if isinstance(error, CapReached) or failed == _FAILED_IN_A_ROW:
                break
        else:
            outcome.sessions, outcome.left, failed = outcome.sessions + 1, outcome.left - 1, 0
    if not outcome.left:
        try:
            for ctx in dict.fromkeys(each.ctx for each in sessions):
                tidy_lessons(ctx)
        except Unavailable as error:
            outcome.why = str(error)
    return outcome


def queue_in_background(sessions: Sequence[Waiting]) -> None:
    """The worker takes them in this order."""
    for place, each in enumerate(sessions):
        ctx, arguments = each.ctx, each.ctx.job_arguments() | {"session": each.session}
        jobs.add(ctx.db, DISTIL, f"{ctx.estate} {each.session}", arguments, place - len(sessions))
    if sessions:
        sessions[0].ctx.wake_worker()


def _is_knowledge(memory: Memory) -> bool:
    return memory.kind not in ("summary", "block") and "proposes" not in memory.meta


def _distil(each: Waiting) -> Iterator[list[Memory]]:
    while True:
        try:
            chunk, kept = distil_chunk(each.ctx, each.session)
        except BackendFailure:
            chunk, kept = distil_chunk(each.ctx, each.session, failed=1)
        yield kept
        if not chunk or chunk.is_last:
            return
