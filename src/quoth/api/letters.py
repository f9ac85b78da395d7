"""Letters and the board."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from quoth.access import agents
from quoth.access.context import Context
from quoth.api.base import Base, Memories
from quoth.memories import board_folder, letters
from quoth.model.records import Memory


class LetterMethods(Base):
    def send(self, agent: str, text: str) -> Memory:
        """Write a letter to another agent."""
        return letters.send(self._ctx, agent, text)

    def inbox(self, *, all: bool = False) -> Memories:
        """New letters and posts, which then count as read; with `all`, the read ones too."""
        ctx = self._at_board()
        found = letters.inbox(ctx, everything=all)
        letters.mark_read(ctx, found)
        return found

    def post(
        self, text: str, *, to: str = "all", severity: str = "info", sender: str = ""
    ) -> Memory:
        """Leave a note for the agents that follow a topic."""
        posted = letters.post(self._ctx, text, to=to, severity=severity, sender=sender)
        self._at_board()
        return posted

    def board(self, topic: str | None = None, *, archived: bool = False) -> Memories:
        """The posts that this reader has not put away, or those it archived."""
        return letters.board(self._at_board(), topic=topic, archived=archived)

    def count_posts(self, topic: str | None = None) -> int:
        """How many posts `board` would list."""
        return len(self.board(topic))

    def clear_posts(self, *ids: str) -> Memories:
        """Remove posts from this reader's board."""
        return letters.put_away(self._ctx, ids, archive=False)

    def archive_posts(self, *ids: str) -> Memories:
        """Move posts to this reader's archive."""
        return letters.put_away(self._ctx, ids, archive=True)

    def follow(self, topic: str, on: bool = True) -> Sequence[str]:
        """Have a topic's posts delivered to this agent. Returns all that it follows."""
        return agents.follow(self._ctx, topic, on)

    def _at_board(self) -> Context:
        for warning in board_folder.exchange(self._ctx):
            warnings.warn(warning, stacklevel=3)
        return self._ctx
