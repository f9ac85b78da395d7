"""Memories and their lifecycle."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from quoth.access.scopes import SCOPES
from quoth.memories import lifecycle, read, write
from quoth.model.records import KINDS, STATUSES
from quoth.server.api.shapes import (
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
from quoth.server.auth import Author, Viewer

router = APIRouter(prefix="/api", tags=["memories"])


class Options(Body):
    kind: str = Field("note", examples=list(KINDS[:6]))
    scope: str = Field("private", description=f"One of {', '.join(SCOPES)}")
    tags: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=100)
    importance: int | None = Field(None, ge=1, le=10)


class NewMemory(Options):
    text: str


class NewMemories(Options):
    texts: list[str] = Field(max_length=MAX_PAGE)


@router.post("/memories", response_model=ShownMemory)
def remember(ctx: Author, body: NewMemory) -> Json:
    """Store a memory. The same text again gives the same memory, so a retry is safe."""
    return write.remember(ctx, [body.text], **body.model_dump(exclude={"text"}))[0].to_json()


@router.post("/batch/memories", response_model=list[ShownMemory])
def remember_many(ctx: Author, body: NewMemories) -> list[Json]:
    """Store several, all or none."""
    return [memory.to_json() for memory in write.remember(ctx, **body.model_dump())]


@router.get("/memories", response_model=Page)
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


@router.get("/memories/{id}", response_model=Shown)
def show(ctx: Viewer, id: str) -> Json:
    """A memory with its evidence and history."""
    return read.describe(ctx, id)


@router.post("/memories/{id}/close", response_model=ShownMemory)
def close(ctx: Author, id: str, body: Reason | None = None) -> Json:
    return lifecycle.close(ctx, id, body.reason if body else "").to_json()


@router.post("/memories/{id}/reopen", response_model=ShownMemory)
def reopen(ctx: Author, id: str, body: Reason | None = None) -> Json:
    return lifecycle.reopen(ctx, id, body.reason if body else "").to_json()


@router.post("/memories/{id}/supersede", response_model=ShownMemory)
def supersede(ctx: Author, id: str, body: Text) -> Json:
    """Replace a memory with new words. Answers with the new one."""
    return lifecycle.supersede(ctx, id, body.text).to_json()


@router.post("/memories/{id}/pin", response_model=ShownMemory)
def pin(ctx: Author, id: str) -> Json:
    return lifecycle.pin(ctx, id).to_json()


@router.post("/memories/{id}/unpin", response_model=ShownMemory)
def unpin(ctx: Author, id: str) -> Json:
    return lifecycle.pin(ctx, id, False).to_json()
