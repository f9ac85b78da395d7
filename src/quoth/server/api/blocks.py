"""Core blocks."""

from fastapi import APIRouter
from pydantic import Field

from quoth.memories import blocks
from quoth.server.api.shapes import Json, Limit, Page, ShownMemory, Text, page_after
from quoth.server.auth import Author, Viewer

router = APIRouter(prefix="/api/blocks", tags=["blocks"])


class Edit(Text):
    base: str | None = Field(None, description="The id of the version you read; later edits stay")


@router.get("")
def list_blocks(ctx: Viewer) -> list[Json]:
    return [block.to_json() for block in blocks.list_blocks(ctx)]


@router.get("/{label}")
def get_block(ctx: Viewer, label: str) -> Json:
    return blocks.get_block(ctx, label).to_json()


@router.put("/{label}", response_model=ShownMemory)
def set_block(ctx: Author, label: str, body: Edit) -> Json:
    """Answers with the new version, which is pending when it is an agent's proposal."""
    return blocks.set_block(ctx, label, body.text, base=body.base).to_json()


@router.post("/{label}/append", response_model=ShownMemory)
def append_block(ctx: Author, label: str, body: Text) -> Json:
    return blocks.append_block(ctx, label, body.text).to_json()


@router.delete("/{label}", response_model=list[ShownMemory])
def clear_block(ctx: Author, label: str) -> list[Json]:
    """Empty a block. Its history stays."""
    return [memory.to_json() for memory in blocks.clear_block(ctx, label)]


@router.get("/{label}/history", response_model=Page)
def block_history(ctx: Viewer, label: str, limit: Limit = 50, after: str | None = None) -> Json:
    """Every version, newest first."""
    return page_after(ctx, blocks.block_history(ctx, label), after, limit)
