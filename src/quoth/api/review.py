"""The review queue, and what else only a person decides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from quoth.api.base import Base, Memories
from quoth.memories import forget, review
from quoth.model.records import Memory
from quoth.recall import queue


class ReviewMethods(Base):
    def pending(self, limit: int | None = None) -> Sequence[queue.Proposal]:
        """Proposals, with their audience and the live memories that they resemble."""
        return queue.pending(self._ctx, limit)

    def approve(self, id: str, *, shown: str | None = None, edit: str | None = None) -> Memory:
        """As the person, make a proposal live, if its text is `shown`, or `edit` in its place."""
        return review.approve(self._ctx, id, shown=shown, edit=edit)

    def reject(self, id: str, reason: str = "") -> Memory:
        """As the person, turn a proposal down for good."""
        return review.reject(self._ctx, id, reason)

    def share(self, *ids: str, scope: str = "guild") -> Memories:
        """As the person, widen the audience of memories."""
        return review.share(self._ctx, ids, scope)

    def unshare(self, id: str) -> Memory:
        """As the person, take a memory's shares back."""
        return review.unshare(self._ctx, id)

    def forget(
        self, id: str | None = None, *, dry_run: bool = False, **what: Any
    ) -> dict[str, Any]:
        """As the person, erase by `id`, `session=`, `project=` or `text=`. Returns what went."""
        if dry_run:
            return forget.preview(self._ctx, id=id, **what).to_json()
        return forget.forget(self._ctx, id=id, **what)
