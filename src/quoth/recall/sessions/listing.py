"""Finding sessions: by time, host, branch and file, or by an id."""

from __future__ import annotations

import re

from quoth.access.context import Context
from quoth.access.scopes import without_colleagues
from quoth.capture.checkpoint.excerpts import closing_of
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.hosts import HOSTS, host_named
from quoth.ledger.exchanges import exchanges
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import Memory
from quoth.ledger.store import commit_links, roster, tallies
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import DAY
from quoth.memories.evidence.branches import trunks
from quoth.recall import periods
from quoth.recall.sessions.key_sentences import conclusion_of
from quoth.recall.sessions.session import Session, load, on_branch, recap_of, title_and_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.payloads import Said
    from quoth.ledger.records import Turn
    from quoth.ledger.times import When


LIMIT = 20
_EVERY = 1_000_000
_RECENT = 100
_CHOICES = 6
_SUBAGENT_START = 8  # the fewest characters of its id that name a subagent
_TURNS_BACK = 200

_ERRAND = r"(?i)\W*(?:(?:all )?done\W+)?(?:successfully )?(?:committed|pushed|amended)\b"
_BARE = 200  # characters; a longer report goes on to say what was done
_ROOM = 480

_SESSIONS = 30
_QUIET = 14 * DAY  # before the project's latest work, so that a holiday hides nothing


def list_sessions(
    ctx: Context,
    when: str | None = None,
    *,
    limit: int | None = LIMIT,
    since: When = None,
    until: When = None,
    host: str | None = None,
    branch: str | None = None,
    file: str | None = None,
    skip: int = 0,
) -> list[Session]:
    """The project's sessions, the last active first. `when` is a period, such as "Tuesday".

    A session is in a period if something was said in it then. If it went on outside the
    period, its title and outcome are those of the part within. If it went on from `branch` to
    another, all that is told of it is from its work on `branch`.
    """
    if limit is not None and limit < 0:
        raise Invalid("The number of sessions cannot be negative.")
    named = periods.period(when) if when else (None, None)
    starts = (stored_turns.ALL_TIME[0], named[0], periods.earliest(since or None))
    ends = (stored_turns.ALL_TIME[1], named[1], periods.latest(until or None))
    start, end = max(t for t in starts if t is not None), min(t for t in ends if t is not None)
    view = without_colleagues(ctx, ctx.searchable)
    wanted = _passing(ctx, view, host, branch, file)
    needed = _EVERY if limit is None else skip + limit
    found = load(ctx, view, _latest(ctx, view, wanted, needed, (start, end))[skip:][:limit])
    if branch:
        found = [
            (one.branch != branch and on_branch(ctx, view, one.id, branch)) or one for one in found
        ]
        found.sort(key=lambda one: -one.ended)
    for session in found:
        if session.started < start or session.ended > end:
            _narrow(ctx, view, session, start, end)
        if reports_errand(session.outcome):
            turns = session.part or stored_sessions.last_words(
                ctx.db, view, session.id, _TURNS_BACK
            )
            if said := word_on_the_work([turn for turn in turns if start <= turn.time <= end]):
                session.outcome = title_and_outcome({**session.recap, "answer": said})[1]
    return found


def session_id(ctx: Context, view: list[int], given: str) -> str | None:
    """The session with this id, the only one whose id starts so, or this subagent's parent."""
    if not given.isprintable() or not (given := given.strip()):
        return None
    if stored_sessions.exists(ctx.db, view, given):
        return given
    found = stored_sessions.starting_with(ctx.db, view, given, _CHOICES)
    if not found and len(given) >= _SUBAGENT_START:
        subagents = tallies.holding(ctx.db, view, tallies.SUBAGENT, given)
        found = list({parent for id, parent in subagents if id.startswith(given)})
    if len(found) > 1:
        lines = "".join(f"\n  {one.id}  {one.title[:60]}" for one in load(ctx, view, found))
        raise Ambiguous(f"{given!r} matches several sessions; type more of the id:{lines}")
    return next(iter(found), None)


def get_session(ctx: Context, view: list[int], given: str) -> Session:
    id = session_id(ctx, view, given)
    for session in load(ctx, view, [id] if id else []):
        return session
    raise NotFound(f"No session has the id {given!r}. `quoth sessions` lists them.")


def _latest(
    ctx: Context,
    view: list[int],
    wanted: set[str] | None,
    needed: int,
    between: tuple[float, float],
) -> list[str]:
    """At least `needed` of the wanted sessions, if there are so many, the last active first."""
    here = roster.aliases(ctx.db, [ctx.project]) if ctx.project and ctx.agent else None
    if wanted is None:
        return [id for id, _ in stored_turns.latest_sessions(ctx.db, view, here, needed, between)]
    for count in (needed, needed + _RECENT):  # of many, the recent sessions may hold enough
        if len(wanted) <= count:
            break
        recent = stored_turns.latest_sessions(ctx.db, view, here, count, between)
        if len(ids := [id for id, _ in recent if id in wanted]) >= needed:
            return ids
    return [id for id, _ in stored_turns.last_active(ctx.db, view, here, list(wanted), between)]


def _passing(
    ctx: Context, view: list[int], host: str | None, branch: str | None, file: str | None
) -> set[str] | None:
    """The sessions that pass every filter, or None if there is no filter."""
    each = [sessions_of_host(ctx, view, host)] if host else []
    if branch:
        each.append(tallies.sessions_with(ctx.db, view, tallies.BRANCH, branch))
    if file:
        each.append(_changing(ctx, view, file))
    return set.intersection(*each) if each else None


def sessions_of_host(ctx: Context, view: Sequence[int], given: str) -> set[str]:
    """A name that neither a host nor any session has is taken for a typo."""
    found = tallies.sessions_with(ctx.db, view, tallies.HOST, name := host_named(given))
    if not found and name not in HOSTS:
        raise Invalid(f"No session is from a host named {given!r}. Hosts: {', '.join(HOSTS)}.")
    return found


def _changing(ctx: Context, view: list[int], file: str) -> set[str]:
    """By a step, as a checkpoint recalls, or in a commit."""
    from quoth.recall.paths import is_among, normal, plain_end, sessions_with_path

    found = sessions_with_path(ctx.db, view, tallies.CHANGED, file)
    commits = commit_links.linked_mentioning(ctx.db, view, plain_end(normal(file)))
    ids = [commit.id for commit in commits if is_among(file, commit.files)]
    links = (link for some in commit_links.of_commits(ctx.db, view, ids).values() for link in some)
    return found | {
        one.session for one in links if one.sure != "possible" and one.how != "squashed"
    }


def _narrow(ctx: Context, view: list[int], session: Session, start: float, end: float) -> None:
    turns = session.part or stored_turns.session_turns(ctx.db, view, session.id)
    if within := [turn for turn in turns if start <= turn.time <= end]:
        recap = recap_of(within)
        title, outcome = title_and_outcome(recap)
        session.title = title if recap.get("last") else session.title
        session.outcome = outcome
        session.active = (within[0].time, within[-1].time)


# What a session came to, when its last words only report a commit or a push.


def reports_errand(outcome: str) -> bool:
    return len(outcome) <= _BARE and bool(re.match(_ERRAND, outcome))


def word_on_the_work(turns: Sequence[Turn]) -> Said | None:
    """The agent's conclusion of the last exchange that changed a file, if it says more.

    This goes by what the agent did, since a request to commit can be worded in any way.
    """
    for exchange in exchanges(turns)[::-1]:
        if any(step.data.get("changed") for step in exchange.steps):
            reply = conclusion_of(exchange)
            # One that ends in a colon only announced a step.
            if not reply or reports_errand(reply.text) or reply.text.endswith(":"):
                return None
            text = closing_of(reply.text, _ROOM)[0]
            return {"text": text, "speaker": reply.kind, "turn": reply.id, "time": reply.time}
    return None


# The work in progress: each branch that has not merged, with its sessions and open work.


class Branch:
    """`sessions` are those that a person had on it, the last active first."""

    def __init__(
        self, name: str | None, sessions: list[Session], open_work: list[Memory], is_default: bool
    ) -> None:
        self.name = name
        self.sessions = sessions
        self.open_work = open_work
        self.is_default = is_default

    @property
    def pull_request(self) -> str | None:
        """Sessions on the default branch only speak of other branches' pull requests."""
        named = (one.pull_request for one in self.sessions if not self.is_default)
        return next(filter(None, named), None)


def in_progress(ctx: Context) -> list[Branch]:
    """The last active first."""
    found = [one for one in list_sessions(ctx, limit=_SESSIONS) if not one.automated]
    by_branch: dict[str | None, list[Session]] = {}
    for one in found:
        if one.ended > found[0].ended - _QUIET:
            by_branch.setdefault(one.branch, []).append(one)
    view = ctx.searchable
    return [
        Branch(name, sessions, _open_work(ctx, view, sessions), name in _default_branches(ctx))
        for name, sessions in by_branch.items()
        if not is_finished(ctx, sessions[0])
    ]


def is_finished(ctx: Context, session: Session) -> bool:
    """Whether its branch has merged. The default branch never does."""
    return session.merged and session.branch not in (None, *_default_branches(ctx))


def _default_branches(ctx: Context) -> list[str]:
    checkout = ctx.place and ctx.place.checkout
    return list(trunks(checkout)) if checkout else []


def _open_work(ctx: Context, view: list[int], sessions: list[Session]) -> list[Memory]:
    stored = (m for one in sessions for m in stored_memories.session_memories(ctx.db, view, one.id))
    return [memory for memory in stored if memory.kind in OPEN_WORK and memory.status == "live"]
