"""What the REST API takes and gives, for validation and for the OpenAPI document."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from quoth.access.context import Context
from quoth.errors import Invalid
from quoth.ledger.records import Memory
from quoth.ledger.store import reads

MAX_PAGE = 500

Json = dict[str, Any]
Render = Callable[[Memory], Json]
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


def page_of(found: Sequence[Memory], limit: int, render: Render = Memory.to_json) -> Json:
    """`found` holds more than `limit` when there is another page."""
    items = found[:limit]
    return {"items": list(map(render, items)), "next": items[-1].id if found[limit:] else None}


def page_after(
    ctx: Context,
    every: Sequence[Memory],
    after: str | None,
    limit: int,
    render: Render = Memory.to_json,
) -> Json:
    """One page of a list that is read whole, newest first."""
    last, order = place_of(ctx, after), attrgetter("time", "seq")
    rest = [memory for memory in every if not last or order(memory) < order(last)]
    return page_of(sorted(rest, key=order, reverse=True), limit, render)


def place_of(ctx: Context, after: str | None) -> Memory | None:
    """The last memory of the page before. It keeps its place even once it is forgotten."""
    if not after:
        return None
    for record in reads.by_ids(ctx.db, ctx.readable, [after]):
        if isinstance(record, Memory):
            return record
    raise Invalid("`after` is not the `next` of an earlier page. Start from the first page.")
