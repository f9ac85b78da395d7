"""Routes from commits and code to the conversations that led to them."""

from typing import Annotated

from fastapi import APIRouter, Query

from quoth.recall.why import ask
from quoth.server.auth import Viewer
from quoth.server.rest.schemas import Json

why_routes = APIRouter(prefix="/api", tags=["why"])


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
