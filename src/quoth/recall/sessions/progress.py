"""The work in progress: each branch that has not merged, with its sessions and open work."""

from dataclasses import dataclass

from quoth.access.context import Context
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import Memory
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.times import DAY
from quoth.memories.evidence.branches import trunks
from quoth.recall.sessions.listing import list_sessions
from quoth.recall.sessions.session import Session

_SESSIONS = 30
_QUIET = 14 * DAY  # before the project's latest work, so that a holiday hides nothing


@dataclass
class Branch:
    """`sessions` are those that a person had on it, the last active first."""

    name: str | None
    sessions: list[Session]
    open_work: list[Memory]

    @property
    def pull_request(self) -> str | None:
        return next((one.pull_request for one in self.sessions if one.pull_request), None)


def in_progress(ctx: Context) -> list[Branch]:
    """The last active first."""
    found = [one for one in list_sessions(ctx, limit=_SESSIONS) if not one.automated]
    by_branch: dict[str | None, list[Session]] = {}
    for one in found:
        if one.ended > found[0].ended - _QUIET:
            by_branch.setdefault(one.branch, []).append(one)
    view = ctx.searchable
    return [
        Branch(name, sessions, _open_work(ctx, view, sessions))
        for name, sessions in by_branch.items()
        if not is_finished(ctx, sessions[0])
    ]


def is_finished(ctx: Context, session: Session) -> bool:
    """Whether its branch has merged. The default branch never does."""
    checkout = ctx.place and ctx.place.checkout
    return session.merged and session.branch not in (None, *(trunks(checkout) if checkout else ()))


def _open_work(ctx: Context, view: list[int], sessions: list[Session]) -> list[Memory]:
    stored = (m for one in sessions for m in stored_memories.session_memories(ctx.db, view, one.id))
    return [memory for memory in stored if memory.kind in OPEN_WORK and memory.status == "live"]
