"""Routes on sessions: listing, reading and handing over, and finding those behind some code."""

from typing import Annotated

from fastapi import APIRouter, Query

from quoth.delivery.resume import resume
from quoth.recall.sessions import conversation, listing
from quoth.recall.why import ask
from quoth.server.auth import Viewer
from quoth.server.rest.schemas import Json, Limit

router = APIRouter(prefix="/api", tags=["sessions"])

Filter = Annotated[str | None, Query(max_length=1000, pattern=r"^[^\x00]*$")]

why_routes = APIRouter(prefix="/api", tags=["why"])


@router.get("/sessions")
def sessions(
    ctx: Viewer,
    when: Filter = None,
    since: Filter = None,
    until: Filter = None,
    host: Filter = None,
    branch: Filter = None,
    file: Filter = None,
    limit: Limit = listing.LIMIT,
) -> Json:
    """The last active first. Times are ISO 8601, or words such as `yesterday`."""
    found = listing.list_sessions(
        ctx, when, limit=limit, since=since, until=until, host=host, branch=branch, file=file
    )
    return {"items": [session.to_json() for session in found]}


@router.get("/sessions/{id:path}")
def read_session(
    ctx: Viewer,
    id: str,
    after: str = "",
    before: str = "",
    limit: Limit = conversation.PAGE,
    steps: bool = False,
) -> Json:
    """A page of exchanges. Give its `later` as `after`, or its `earlier` as `before`."""
    page = conversation.read_session(ctx, id, after=after, before=before, limit=limit)
    return page.to_json(steps=steps)


@router.get("/resume")
def hand_over(
    ctx: Viewer, session: Filter = None, host: Filter = None, branch: Filter = None
) -> Json:
    """Where a session's work stands; by default, the latest work."""
    return resume(ctx, session or "", host=host, branch=branch).to_json()


# Routes from commits and code to the conversations that led to them.


@why_routes.get("/why")
def why(
    ctx: Viewer,
    what: Annotated[str, Query(description="A commit, PATH, PATH:LINE or PATH::SYMBOL")],
    limit: Annotated[int, Query(ge=1, le=ask.MAX_LIMIT)] = ask.DEFAULT_LIMIT,
) -> list[Json]:
    """What led to it, best first, each with `session`, `commit` and `text`.

    A server knows this only of the repositories on its own machine, and tells only its operator.
    """
    return [dict(reason.to_json()) for reason in ask.why(ctx, what, limit)]


@why_routes.get("/blame")
def blame(ctx: Viewer, path: str) -> list[Json]:
    """A file's lines in runs, each with its `first` and `last` line and its `reason`."""
    return [dict(run.to_json()) for run in ask.blame(ctx, path)]
