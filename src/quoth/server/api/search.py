"""Search."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from quoth.recall.search import search
from quoth.server.api.shapes import Body, Json, Shown
from quoth.server.auth import Viewer

router = APIRouter(prefix="/api", tags=["search"])

Time = Annotated[str | None, Field(description="ISO 8601")]


class Search(Body):
    query: str
    limit: int = Field(10, ge=1, le=100)
    deep: bool = Field(False, description="Search turns too")
    kinds: list[str] = Field([], max_length=100)
    tags: list[str] = Field([], max_length=100)
    file: str | None = None
    session: str | None = None
    since: Time = None
    until: Time = None
    as_of: Time = None
    history: bool = Field(False, description="Include closed and superseded memories")
    rerank: bool = True


class Found(BaseModel):
    items: list[Shown]
    note: str | None = Field(description="Why meaning could not be searched, if so")


@router.post("/search", response_model=Found)
def search_(ctx: Viewer, body: Search) -> Json:
    """Best first. It is a POST so that queries stay out of proxies' logs; a read token will do."""
    hits = search(ctx, body.query, **body.model_dump(exclude={"query"}))
    return {"items": [hit.to_json() for hit in hits], "note": hits.note or None}
