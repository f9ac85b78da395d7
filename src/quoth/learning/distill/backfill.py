"""Distilling sessions that are already stored: first what it would cost, then the work."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, count

from quoth.access.context import Context
from quoth.access.projects import Place, agent_of, paths_of
from quoth.access.roster.agents import members
from quoth.capture.queue import DISTIL
from quoth.capture.store_turns import as_recorder
from quoth.errors import Unavailable
from quoth.learning.distill.backends import BackendFailure
from quoth.learning.distill.chunks import unread
from quoth.learning.distill.queue import tokens_in
from quoth.learning.distill.run import (
    OVERHEAD_TOKENS,
    CapReached,
    chunk_size,
    distil_chunk,
    tidy_lessons,
)
from quoth.ledger.records import Memory
from quoth.ledger.store import jobs
from quoth.ledger.store.turns import sessions_by_age
from quoth.ledger.times import DAY

_FAILED_IN_A_ROW = 3  # sessions; by then it is the back end, not the session
_TIDY_TOKENS = 400  # a session's share of the passes over the lessons
_RECENT = 28 * DAY


@dataclass(frozen=True)
class Waiting:
    """A session with turns that no model has read."""

    ctx: Context
    session: str
    calls: int
    tokens: int
    time: float  # of its last turn


@dataclass
class Outcome:
    sessions: int = 0
    memories: int = 0  # without summaries, blocks and proposals
    left: int = 0
    why: str = ""  # what kept those that are left from being done


def waiting(ctx: Context, *, everywhere: bool = False) -> list[Waiting]:
    """Newest first, so that the next briefing gains the most. Empty ones are left out."""
    if everywhere:
        found = [each for project in _projects(ctx) for each in waiting(project)]
        return sorted(found, key=lambda each: -each.time)
    ctx, found = as_recorder(ctx), []
    for session in sessions_by_age(ctx.db, ctx.searchable) if ctx.remembering else ():
        if parts := [p for p in unread(ctx, session, chunk_size(ctx)) if p.is_worth_asking]:
            tokens = sum(tokens_in(part.text) + OVERHEAD_TOKENS for part in parts) + _TIDY_TOKENS
            found.append(Waiting(ctx, session, len(parts), tokens, parts[-1].turns[-1].time))
    return found[::-1]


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


def daily_tokens(sessions: Sequence[Waiting]) -> int:
    """What a day with work in it would have cost, over the last four weeks of these sessions."""
    latest = max((each.time for each in sessions), default=0)
    recent = [each for each in sessions if latest - each.time < _RECENT]
    return sum(each.tokens for each in recent) // (len({each.time // DAY for each in recent}) or 1)


def first_batch(ctx: Context, sessions: Sequence[Waiting]) -> list[Waiting]:
    """The newest that fit in half a day's cap. The rest of it is for the day's own sessions."""
    room = ctx.config["distil.daily_tokens"] // 2
    totals = accumulate(each.tokens for each in sessions)
    return [each for each, total in zip(sessions, totals, strict=True) if total <= room]


def queue_in_background(sessions: Sequence[Waiting]) -> None:
    """The worker takes them in this order."""
    for place, each in enumerate(sessions):
        ctx, arguments = each.ctx, each.ctx.job_arguments() | {"session": each.session}
        jobs.add(ctx.db, DISTIL, f"{ctx.estate} {each.session}", arguments, place - len(sessions))
    if sessions:
        sessions[0].ctx.wake_worker()


def _is_knowledge(memory: Memory) -> bool:
    return memory.kind not in ("summary", "block") and "proposes" not in memory.meta


def _projects(ctx: Context) -> Iterator[Context]:
    for project in members(ctx, "project"):
        folder = next(filter(os.path.isdir, paths_of(ctx.db, ctx.guild, project)), None)
        agent = agent_of(ctx.db, ctx.guild, project)
        yield ctx.replace(project=project, agent=agent, place=Place(folder) if folder else None)


def _distil(each: Waiting) -> Iterator[list[Memory]]:
    while True:
        try:
            chunk, kept = distil_chunk(each.ctx, each.session)
        except BackendFailure:
            chunk, kept = distil_chunk(each.ctx, each.session, failed=1)
        yield kept
        if not chunk or chunk.is_last:
            return
