"""Routes on memories: their lifecycle, search, embedding and review."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, create_model

from quoth.access.context import Context
from quoth.access.scopes import SCOPES
from quoth.delivery.review import queue
from quoth.delivery.review import reopen as reopening
from quoth.ledger.kinds import FOR_AGENTS, KINDS
from quoth.ledger.records import STATUSES
from quoth.ledger.store import failures
from quoth.memories import lifecycle, read, review, write
from quoth.memories.forget import erase
from quoth.recall.profiles import FAILURE, index_state
from quoth.recall.query import FILTERS, REPEATED_FILTERS
from quoth.recall.search import search
from quoth.recall.sessions import conversation
from quoth.server.auth import Author, Serving, Viewer
from quoth.server.rest.schemas import (
    MAX_PAGE,
    Body,
    Json,
    Limit,
    Page,
    Reason,
    Shown,
    ShownMemory,
    Text,
    page_of,
    place_of,
)

memories_routes = APIRouter(prefix="/api", tags=["memories"])

search_routes = APIRouter(prefix="/api", tags=["search"])


index_routes = APIRouter(prefix="/api/index", tags=["search"])

review_routes = APIRouter(prefix="/api", tags=["review"])


class Options(Body):
    kind: str = Field("note", examples=list(FOR_AGENTS))
    scope: str = Field("private", description=f"One of {', '.join(SCOPES)}")
    tags: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=100)
    importance: int | None = Field(None, ge=1, le=10)


class Reopening(Reason):
    quote: str = Field("", max_length=10_000, description="What the user or a tool said since")


class NewMemory(Options):
    text: str


class NewMemories(Options):
    texts: list[str] = Field(max_length=MAX_PAGE)


@memories_routes.post("/memories", response_model=ShownMemory)
def remember(ctx: Author, body: NewMemory) -> Json:
    """Store a memory. The same text again gives the same memory, so a retry is safe."""
    return write.remember(ctx, [body.text], **body.model_dump(exclude={"text"}))[0].to_json()


@memories_routes.post("/batch/memories", response_model=list[ShownMemory])
def remember_many(ctx: Author, body: NewMemories) -> list[Json]:
    """Store several, all or none."""
    return [memory.to_json() for memory in write.remember(ctx, **body.model_dump())]


@memories_routes.get("/memories", response_model=Page)
def list_memories(
    ctx: Viewer,
    kind: Annotated[list[str], Query(default_factory=list, max_length=len(KINDS))],
    status: Annotated[str, Query(examples=list(STATUSES))] = "live",
    limit: Limit = 50,
    after: str | None = None,
) -> Json:
    """Newest first. Open work is `kind=todo&kind=question`."""
    kinds, last = sorted(set(kind)), place_of(ctx, after)
    page = read.list_memories(ctx, kinds=kinds, status=status, limit=limit + 1, before=last)
    return page_of(page, limit)


@memories_routes.get("/memories/{id}", response_model=Shown)
def show(ctx: Viewer, id: str) -> Json:
    """A memory with its evidence and history, or a turn with its `exchange`."""
    return conversation.show_record(ctx, read.get_record(ctx, id))


@memories_routes.post("/memories/{id}/close", response_model=ShownMemory)
def close(ctx: Author, id: str, body: Reason | None = None) -> Json:
    return lifecycle.close(ctx, id, body.reason if body else "").to_json()


@memories_routes.post("/memories/{id}/reopen", response_model=ShownMemory)
def reopen(ctx: Author, id: str, body: Reopening | None = None) -> Json:
    return reopening.reopen(ctx, id, **(body.model_dump() if body else {})).to_json()


@memories_routes.post("/memories/{id}/supersede", response_model=ShownMemory)
def supersede(ctx: Author, id: str, body: Text) -> Json:
    """Replace a memory with new words. Answers with the new one."""
    return lifecycle.supersede(ctx, id, body.text).to_json()


@memories_routes.post("/memories/{id}/pin", response_model=ShownMemory)
def pin(ctx: Author, id: str) -> Json:
    return lifecycle.pin(ctx, id).to_json()


@memories_routes.post("/memories/{id}/unpin", response_model=ShownMemory)
def unpin(ctx: Author, id: str) -> Json:
    return lifecycle.pin(ctx, id, False).to_json()


def _filter_field(name: str) -> Any:
    _, value, meaning = FILTERS[name]
    if name in REPEATED_FILTERS:
        return list[str], Field([], max_length=100, description=meaning)
    if not value:
        return bool, Field(False, description=meaning)
    return str | None, Field(None, description=meaning)


Filters = create_model("Filters", __base__=Body, **{name: _filter_field(name) for name in FILTERS})


class Search(Filters):  # type: ignore[valid-type,misc]  # its fields come from the table
    query: str = Field("", description="With none, the newest that pass the filters")
    limit: int = Field(10, ge=1, le=100)
    deep: bool = Field(False, description="Search turns too")
    rerank: bool = True


class Found(BaseModel):
    items: list[Shown]
    note: str | None = Field(description="Why meaning could not be searched, if so")


@search_routes.post("/search", response_model=Found)
def search_(ctx: Viewer, body: Search) -> Json:
    """Best first. It is a POST so that queries stay out of proxies' logs; a read token will do."""
    hits = search(ctx, body.query, **body.model_dump(exclude={"query"}))
    return {"items": [hit.to_json() for hit in hits], "note": hits.note or None}


@index_routes.get("")
def state(ctx: Viewer) -> Json:
    """How much of what the caller reads is embedded, and why embedding fails, if it does."""
    return _state(ctx)


@index_routes.post("/backfill", status_code=202)
def backfill(ctx: Author, service: Serving) -> Json:
    """Embed whatever lacks its vectors, without waiting out a failure. Poll `GET /api/index`."""
    service.routines.resting.clear()
    return _state(ctx)


def _state(ctx: Context) -> Json:
    found: Json = dict(index_state(ctx))
    del found["note"]  # it names commands, which are not how a server is mended
    return found | {"failure": failures.message_of(ctx.db, FAILURE)}


class Approval(Body):
    shown: str = Field(description="The text that the person saw, which must be the proposal's")
    edit: str | None = Field(None, description="Other words, to go live in its place")


class Sharing(Body):
    scope: str = "guild"


class Forgetting(Body):
    """Give one of `id`, `session`, `project` and `text`, or `id` and some of its `text`."""

    id: str | None = None
    session: str | None = Field(None, max_length=1000)
    project: str | None = Field(None, max_length=1000)
    text: str | None = Field(None, max_length=10_000)
    everywhere: bool = Field(False, description="With `id`: also its words wherever they stand")
    seal: str | None = Field(None, description="From the preview. Without it, nothing is erased")


@review_routes.get("/pending", response_model=Page)
def pending(ctx: Viewer, limit: Limit = 20, after: str | None = None) -> Json:
    """Proposals, newest first, each with whom it would reach and what it resembles."""
    found = review.waiting(ctx, limit + 1, place_of(ctx, after))
    return page_of(found, limit, lambda memory: queue.proposal(ctx, memory.id).to_json())


@review_routes.post("/memories/{id}/approve", response_model=ShownMemory)
def approve(ctx: Author, id: str, body: Approval) -> Json:
    return review.approve(ctx, id, shown=body.shown, edit=body.edit).to_json()


@review_routes.post("/memories/{id}/reject", response_model=ShownMemory)
def reject(ctx: Author, id: str, body: Reason | None = None) -> Json:
    return review.reject(ctx, id, body.reason if body else "").to_json()


@review_routes.post("/memories/{id}/share", response_model=ShownMemory)
def share(ctx: Author, id: str, body: Sharing) -> Json:
    return review.share(ctx, [id], body.scope)[0].to_json()


@review_routes.post("/memories/{id}/unshare", response_model=ShownMemory)
def unshare(ctx: Author, id: str) -> Json:
    return review.unshare(ctx, id).to_json()


@review_routes.post("/forget")
def forget_(ctx: Author, body: Forgetting) -> Json:
    """Answers with what would be erased, and a `seal`. Send it again with that to erase it."""
    what = body.model_dump(exclude={"seal"})
    if body.seal is None:
        return erase.preview(ctx, **what).to_json() | {"erased": False}
    return erase.forget(ctx, seal=body.seal, **what) | {"erased": True}
