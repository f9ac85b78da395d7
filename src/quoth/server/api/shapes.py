"""What the REST API takes and gives, for validation and for the OpenAPI document."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from quoth.model.records import Memory

MAX_PAGE = 500

Json = dict[str, Any]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]


class Body(BaseModel):
    """A field that is not known is refused, so that none can seem to set an author or trust."""

    model_config = ConfigDict(extra="forbid")


class Text(Body):
    text: str


class Reason(Body):
    reason: str = Field("", max_length=10_000, description="Kept in the memory's history")


class Shown(BaseModel):
    """A memory, or in deep search a turn, which has no trust or status. There are more fields."""

    model_config = ConfigDict(extra="allow")

    id: str
    kind: str
    text: str
    time: str
    author: str


class ShownMemory(Shown):
    trust: str
    status: str


class Page(BaseModel):
    items: list[ShownMemory]
    next: str | None = Field(description="Give it as `after` for the next page; null at the end")


def page_of(found: Sequence[Memory], limit: int) -> Json:
    """`found` holds one more than `limit` when there is another page."""
    last = found[limit - 1] if len(found) > limit else None
    return {
        "items": [memory.to_json() for memory in found[:limit]],
        "next": last and last.id,
    }
