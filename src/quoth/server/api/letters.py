"""Letters and the board."""

from functools import partial
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from quoth.memories import letters
from quoth.memories.read import get_memory
from quoth.model.errors import Invalid
from quoth.server.api.shapes import Json, Limit, Page, ShownMemory, Text, page_after
from quoth.server.auth import Author, Viewer

router = APIRouter(prefix="/api", tags=["letters"])


class Letter(Text):
    to: str = Field(max_length=200, description="Another agent of the guild")


class Post(Text):
    to: str = Field("all", description="A topic")
    severity: str = Field("info", description="info, warning or action")
    sender: str = Field("", description="A label, shown beside the real author")


@router.post("/letters", response_model=ShownMemory)
def send(ctx: Author, body: Letter) -> Json:
    return letters.letter_json(ctx, letters.send(ctx, body.to, body.text))


@router.get("/letters", response_model=Page)
def inbox(ctx: Viewer, all: bool = False, limit: Limit = 50, after: str | None = None) -> Json:
    """Unread letters and posts, newest first. Listing marks none of them as read."""
    found = letters.inbox(ctx, everything=all)
    return page_after(ctx, found, after, limit, partial(letters.letter_json, ctx))


@router.post("/letters/{id}/{action}", response_model=ShownMemory)
def mark(ctx: Author, id: str, action: Literal["read", "archive", "clear"]) -> Json:
    """Mark a letter or post, for this reader only."""
    letter = get_memory(ctx, id)
    if letter.kind != "letter":
        raise Invalid(f"That is a {letter.kind}. Give the id of a letter or post.")
    with ctx.db:
        if action == "read":
            letters.mark_read(ctx, [letter])
        else:
            letters.put_away(ctx, [letter.id], archive=action == "archive")
    return letters.letter_json(ctx, letter)


@router.post("/posts", response_model=ShownMemory)
def post(ctx: Author, body: Post) -> Json:
    """Leave knowledge for whichever agents follow a topic."""
    return letters.letter_json(ctx, letters.post(ctx, **body.model_dump()))


@router.get("/posts", response_model=Page)
def board(
    ctx: Viewer,
    topic: str | None = None,
    archived: bool = False,
    limit: Limit = 50,
    after: str | None = None,
) -> Json:
    """The posts that this reader has not put away, newest first."""
    found = letters.board(ctx, topic=topic, archived=archived)
    return page_after(ctx, found, after, limit, partial(letters.letter_json, ctx))
