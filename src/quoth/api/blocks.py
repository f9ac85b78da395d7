"""Core blocks."""

from __future__ import annotations

from collections.abc import Sequence

from quoth.api.base import Base, Memories
from quoth.memories import blocks
from quoth.memories.blocks import Block
from quoth.model.records import Memory


class BlockMethods(Base):
    def blocks(self) -> Sequence[Block]:
        """The core blocks."""
        return blocks.list_blocks(self._ctx)

    def block(self, label: str) -> Block:
        """One core block."""
        return blocks.get_block(self._ctx, label)

    def set_block(self, label: str, text: str, *, base: str | None = None) -> Memory:
        """Replace a block. With `base`, the id of the version you read, later edits are kept."""
        return blocks.set_block(self._ctx, label, text, base=base)

    def append_block(self, label: str, text: str) -> Memory:
        """Add lines to a block."""
        return blocks.append_block(self._ctx, label, text)

    def block_history(self, label: str) -> Memories:
        """A block's versions, newest first."""
        return blocks.block_history(self._ctx, label)
