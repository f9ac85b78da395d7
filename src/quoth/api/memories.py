"""Storing, listing and changing memories."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from quoth.api.base import Base, Memories, Several, listed
from quoth.memories import lifecycle, read, write
from quoth.model.errors import Invalid
from quoth.model.records import Memory


class MemoryMethods(Base):
    def remember(self, text: str, kind: str = "note", **options: Any) -> Memory:
        """Store one memory. Takes the options of `remember_many`."""
        return self.remember_many([text], kind, **options)[0]

    def remember_many(
        self,
        texts: Iterable[str],
        kind: str = "note",
        *,
        shared: bool = False,
        scope: str = "private",
        tags: Several = (),
        importance: int | None = None,
        files: Several = (),
    ) -> Memories:
        """Store memories, all or none. `shared` is the scope `guild`."""
        if isinstance(texts, str):
            raise Invalid("remember_many takes a list of texts. For one, use remember.")
        scope = "guild" if shared else scope
        return write.remember(
            self._ctx,
            texts,
            kind=kind,
            scope=scope,
            tags=listed(tags),
            importance=importance,
            files=listed(files),
        )

    def list(
        self, kind: str | None = None, *, status: str = "live", limit: int | None = None
    ) -> Memories:
        """Memories, newest first."""
        kinds = [kind] if kind else []
        return read.list_memories(self._ctx, kinds=kinds, status=status, limit=limit)

    def due(self) -> Memories:
        """Open todos and questions."""
        return read.open_work(self._ctx)

    def show(self, id: str) -> dict[str, Any]:
        """A memory with its evidence and history."""
        return read.describe(self._ctx, id)

    def close(self, id: str, reason: str = "") -> Memory:
        """Mark a memory as done or no longer true."""
        return lifecycle.close(self._ctx, id, reason)

    def reopen(self, id: str, reason: str = "", quote: str = "") -> Memory:
        """Bring a closed memory back. An agent needs an anchor that holds, or a real quote."""
        return lifecycle.reopen(self._ctx, id, reason, quote)

    def supersede(self, id: str, text: str) -> Memory:
        """Replace a memory, and return the new one."""
        return lifecycle.supersede(self._ctx, id, text)

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """Keep a memory in every briefing."""
        return lifecycle.pin(self._ctx, id, pinned)
