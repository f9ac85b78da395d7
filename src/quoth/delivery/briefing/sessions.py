"""The sessions to go on from: this branch's, those at work now, and the latest others."""

from __future__ import annotations

from math import log

from quoth.delivery.briefing.section import NEEDED, URGENT, USEFUL, Item, Section
from quoth.delivery.briefing.session_lines import SessionLines, fill
from quoth.ledger.store import memories
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.times import DAY, ago
from quoth.memories.evidence.branches import trunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.ledger.records import Memory

_ROOM = 2900  # bytes, for the three sections together
_SESSIONS = 5
_ON_THE_BRANCH = 2
_OPEN_SECONDS = 1800  # a session that has been silent for longer is taken to be over
# How long before the project's latest work a branch's session still leads. Work on the trunk is
# seldom one thread.
_BRANCH_LASTS, _TRUNK_LASTS = 90 * DAY, DAY
# A session's worth is in log-odds, as a sentence's is.
_OWN, _SAME_BRANCH = 2.0, 0.5
_PLACE, _HOURS = -0.4, -0.35  # for each factor of e


def last_sessions(page: BriefingState) -> list[Memory]:
    """The checkpoints of the latest sessions that a person took part in, newest first.

    After a compaction or a resume, the caller's own session comes first.
    """
    if page.sessions is None:
        found = memories.newest_of_kind(
            page.ctx.db, page.view, "summary", "attended", 2 * _SESSIONS
        )
        found.sort(key=lambda memory: memory.session != page.ctx.session)
        latest: dict[str | None, Memory] = {}
        for memory in found:  # two machines may each have checkpointed a session
            latest.setdefault(memory.session, memory)
        page.sessions = list(latest.values())[:_SESSIONS]
    return page.sessions


def behind(ctx: Context, page: BriefingState) -> Section | None:
    text = (
        "A recent session is still being read, so this may be behind. `quoth brief` will have it."
    )
    return None if page.caught_up else Section("", [Item(text, priority=URGENT)])


def last_session(ctx: Context, page: BriefingState) -> Section | None:
    if not (told := _told(page)):
        return None
    first, name = told[0], "Last session"
    if first.is_own:
        name = "This session so far"
    elif first.checkpoint.id != last_sessions(page)[0].id:
        name = "Last session on this branch"
    title = f"{name} ({', '.join([ago(first.checkpoint.time, page.now), *first.where])})"
    worded = page.items(first.worded, USEFUL - 1, room=700)
    # What is asked last and how it ended come before all else, should the cap be small.
    items = [
        Item(line, first.checkpoint.id, NEEDED if is_needed else USEFUL - 1)
        for line, is_needed in first.lines()
    ]
    return Section(title, worded + items)


def open_sessions(ctx: Context, page: BriefingState) -> Section:
    others = [one for one in _told(page)[1:] if _is_open(page, one.checkpoint)]
    title = f"Other sessions, at work in the last {_OPEN_SECONDS // 60} minutes"
    return Section(title, _in_short(page, others), hint="quoth sessions")


def earlier_sessions(ctx: Context, page: BriefingState) -> Section:
    others = [one for one in _told(page)[1:] if not _is_open(page, one.checkpoint)]
    return Section("Earlier sessions", _in_short(page, others), hint="quoth sessions")


def _in_short(page: BriefingState, sessions: list[SessionLines]) -> list[Item]:
    items = []
    for number, session in enumerate(sessions):
        priority = USEFUL - 0.5 + number / 2
        items += page.items(session.worded, priority, room=300)
        if lines := [line for line, _ in session.lines()]:
            items.append(Item("\n  ".join(lines), session.checkpoint.id, priority))
    return items


def _is_open(page: BriefingState, checkpoint: Memory) -> bool:
    return page.now - checkpoint.time < _OPEN_SECONDS


def _told(page: BriefingState) -> list[SessionLines]:
    """The sessions that get lines, with their share of the room. The one to go on from is first."""
    if page.told is None:
        page.told = fill(_candidates(page), _ROOM)
    return page.told


def _candidates(page: BriefingState) -> list[SessionLines]:
    if not (latest := last_sessions(page)):
        return []
    ctx, newest = page.ctx, max(checkpoint.time for checkpoint in latest)
    own = [checkpoint for checkpoint in latest if checkpoint.session == ctx.session]
    ordered: dict[str | None, Memory] = {}
    for checkpoint in (*own, *_on_this_branch(page, newest), *latest):
        ordered.setdefault(checkpoint.session, checkpoint)
    found = []
    for place, checkpoint in enumerate(list(ordered.values())[:_SESSIONS]):
        hours = max(newest - checkpoint.time, 0) / 3600
        # The first is the one to go on from, however old it is.
        worth = _PLACE * log(1 + place) + (_HOURS * log(1 + hours) if place else 0)
        worth += _SAME_BRANCH if ctx.branch and checkpoint.branch == ctx.branch else 0
        worth += _OWN if checkpoint in own else 0
        always = not place or _is_open(page, checkpoint)
        found.append(SessionLines(page, checkpoint, worth, leads=not place, always=always))
    return found


def _on_this_branch(page: BriefingState, newest: float) -> list[Memory]:
    ctx = page.ctx
    if not (ctx.place and ctx.place.checkout and (branch := ctx.branch)):
        return []
    since = newest - (_TRUNK_LASTS if branch in trunks(ctx.place.checkout) else _BRANCH_LASTS)
    return stored_sessions.checkpoints_on(ctx.db, page.view, branch, since, _ON_THE_BRANCH)
