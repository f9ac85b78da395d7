"""What distilling the stored sessions would cost. The day's cap never rests on this."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil

from quoth.access.context import Context
from quoth.access.other_projects import own_view
from quoth.access.projects import Place, agent_of, paths_of
from quoth.access.roster.agents import members
from quoth.capture.store_turns import as_recorder
from quoth.learning.distill.chunks import unread
from quoth.learning.distill.queue import distilled_to, tokens_in
from quoth.learning.distill.run import OVERHEAD_TOKENS, Waiting, chunk_size
from quoth.ledger.store import tallies
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import DAY

NEWEST, SAMPLED = 30, 40  # the sessions of a project whose excerpts are cut
_TIDY_TOKENS = 400  # a session's share of the passes over the lessons
_RECENT = 28 * DAY
_LONGEST = 1000  # characters; a longer message adds little more to its excerpt


@dataclass(frozen=True)
class _Unread:
    session: str
    size: int  # of its messages
    time: float


def waiting(ctx: Context, *, everywhere: bool = False) -> list[Waiting]:
    """Newest first, so that the next briefing gains the most.

    Of a long history, only the newest sessions and a sample of the others are read, and left out
    if they are empty. The rest are reckoned from their sizes.
    """
    if everywhere:
        found = [each for project in _projects(ctx) for each in waiting(project)]
    else:
        found = list(_of_project(as_recorder(ctx)))
    return sorted(found, key=lambda each: -each.time)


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


def _of_project(ctx: Context) -> Iterator[Waiting]:
    every = sorted(_unread(ctx), key=lambda each: (each.time, each.session), reverse=True)
    yield from filter(None, (_read(ctx, each) for each in every[:NEWEST]))
    # In groups of like size, each of which goes by the session in its middle.
    older = sorted(every[NEWEST:], key=lambda each: each.size)
    step = ceil(len(older) / SAMPLED) or 1
    for start in range(0, len(older), step):
        group = older[start : start + step]
        sample = group.pop(len(group) // 2)
        if known := _read(ctx, sample):
            yield known
        calls, tokens = (known.calls, known.tokens) if known else (0, 0)
        for each in group:
            text = (tokens - _fixed(calls)) * each.size // max(sample.size, 1)
            yield Waiting(ctx, each.session, calls, _fixed(calls) + text, each.time, is_read=False)


def _unread(ctx: Context) -> Iterator[_Unread]:
    view = own_view(ctx, ctx.searchable)
    for session in tallies.every_session(ctx.db, view) if ctx.remembering else ():
        after = distilled_to(ctx, session)
        if found := stored_turns.size_after(ctx.db, view, session, after, _LONGEST):
            yield _Unread(session, *found)


def _read(ctx: Context, each: _Unread) -> Waiting | None:
    parts = [part for part in unread(ctx, each.session, chunk_size(ctx)) if part.is_worth_asking]
    if not parts:
        return None
    tokens = sum(tokens_in(part.text) for part in parts) + _fixed(len(parts))
    return Waiting(ctx, each.session, len(parts), tokens, parts[-1].turns[-1].time)


def _fixed(calls: int) -> int:
    """What a session's calls cost beside its excerpts."""
    return calls * OVERHEAD_TOKENS + _TIDY_TOKENS if calls else 0


def _projects(ctx: Context) -> Iterator[Context]:
    for project in members(ctx, "project"):
        folder = next(filter(os.path.isdir, paths_of(ctx.db, ctx.guild, project)), None)
        agent = agent_of(ctx.db, ctx.guild, project)
        yield ctx.replace(project=project, agent=agent, place=Place(folder) if folder else None)
