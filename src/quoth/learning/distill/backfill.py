"""Distilling sessions that are already stored: first what it would cost, then the work."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from quoth.access.context import Context
from quoth.access.projects import Place, agent_of, paths_of
from quoth.access.roster.agents import members
from quoth.capture.store_turns import as_recorder
from quoth.errors import Unavailable
from quoth.learning.distill.backends import BackendFailure
from quoth.learning.distill.prompt import chunks
from quoth.learning.distill.queue import tokens_in
from quoth.learning.distill.run import (
    OVERHEAD_TOKENS,
    CapReached,
    chunk_size,
    distil_chunk,
    new_turns,
)
from quoth.ledger.records import Memory
from quoth.ledger.store.turns import sessions_by_age

_FAILED_IN_A_ROW = 3  # sessions; by then it is the back end, not the session


@dataclass(frozen=True)
class Waiting:
    """A session with turns that no model has read."""

    ctx: Context
    session: str
    calls: int
    tokens: int


@dataclass
class Outcome:
    sessions: int = 0
    memories: int = 0
    left: int = 0
    why: str = ""  # what kept those that are left from being done


def waiting(ctx: Context, *, everywhere: bool = False) -> list[Waiting]:
    """A project's sessions, oldest first, so that each is read in the light of those before."""
    if everywhere:
        return [each for project in _projects(ctx) for each in waiting(project)]
    ctx, found = as_recorder(ctx), []
    for session in sessions_by_age(ctx.db, ctx.searchable) if ctx.remembering else ():
        parts = chunks(new_turns(ctx, session), chunk_size(ctx))
        costs = [tokens_in(part.text) + OVERHEAD_TOKENS for part in parts if part.is_worth_asking]
        found += [Waiting(ctx, session, len(costs), sum(costs))] if costs else []
    return found


def distil_past(
    sessions: Sequence[Waiting], progress: Callable[[float, float], None] | None = None
) -> Outcome:
    """Stop it at any moment: the next run goes on from the last chunk that was stored."""
    outcome, failed = Outcome(left=len(sessions)), 0
    calls, total = count(1), sum(each.calls for each in sessions)
    for each in sessions:
        try:
            for kept in _distil(each):
                outcome.memories += len(kept)
                if progress:
                    progress(next(calls), total)
        except Unavailable as error:
            outcome.why, failed = str(error), failed + 1
            if isinstance(error, CapReached) or failed == _FAILED_IN_A_ROW:
                break
        else:
            outcome.sessions, outcome.left, failed = outcome.sessions + 1, outcome.left - 1, 0
    return outcome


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
