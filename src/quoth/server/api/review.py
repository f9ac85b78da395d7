"""Review, sharing and forgetting. Only a person's token can do these."""

from fastapi import APIRouter
from pydantic import Field

from quoth.memories import forget, review
from quoth.recall import queue
from quoth.server.api.shapes import Body, Json, Limit, Page, Reason, ShownMemory, page_of, place_of
from quoth.server.auth import Author, Viewer

router = APIRouter(prefix="/api", tags=["review"])


class Approval(Body):
    shown: str = Field(description="The text that the person saw, which must be the proposal's")
    edit: str | None = Field(None, description="Other words, to go live in its place")


class Sharing(Body):
    scope: str = "guild"


class Forgetting(Body):
    """Give one of `id`, `session`, `project` and `text`."""

    id: str | None = None
    session: str | None = Field(None, max_length=1000)
    project: str | None = Field(None, max_length=1000)
    text: str | None = Field(None, max_length=10_000)
    seal: str | None = Field(None, description="From the preview. Without it, nothing is erased")


@router.get("/pending", response_model=Page)
def pending(ctx: Viewer, limit: Limit = 20, after: str | None = None) -> Json:
    """Proposals, newest first, each with whom it would reach and what it resembles."""
    found = review.waiting(ctx, limit + 1, place_of(ctx, after))
    return page_of(found, limit, lambda memory: queue.proposal(ctx, memory.id).to_json())


@router.post("/memories/{id}/approve", response_model=ShownMemory)
def approve(ctx: Author, id: str, body: Approval) -> Json:
    return review.approve(ctx, id, shown=body.shown, edit=body.edit).to_json()


@router.post("/memories/{id}/reject", response_model=ShownMemory)
def reject(ctx: Author, id: str, body: Reason | None = None) -> Json:
    return review.reject(ctx, id, body.reason if body else "").to_json()


@router.post("/memories/{id}/share", response_model=ShownMemory)
def share(ctx: Author, id: str, body: Sharing) -> Json:
    return review.share(ctx, [id], body.scope)[0].to_json()


@router.post("/memories/{id}/unshare", response_model=ShownMemory)
def unshare(ctx: Author, id: str) -> Json:
    return review.unshare(ctx, id).to_json()


@router.post("/forget")
def forget_(ctx: Author, body: Forgetting) -> Json:
    """Answers with what would be erased, and a `seal`. Send it again with that to erase it."""
    what = body.model_dump(exclude={"seal"})
    if body.seal is None:
        return forget.preview(ctx, **what).to_json() | {"erased": False}
    return forget.forget(ctx, seal=body.seal, **what) | {"erased": True}
