"""Reading sessions in, and getting back what they said."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from quoth.api.base import Base, Path, with_lists
from quoth.briefing.brief import CAP, brief_now
from quoth.capture.backfill import backfill, find_past
from quoth.capture.ingest import ingest
from quoth.capture.run import Report as Ingested
from quoth.memories import turns
from quoth.model.errors import Invalid
from quoth.model.records import Turn
from quoth.recall.hits import Hits
from quoth.recall.search import search
from quoth.system.tables import load


class SessionMethods(Base):
    def recent_turns(self, limit: int = 10, *, before: str = "") -> list[Turn]:
        """The last things said, in order. `before` is a turn's id, to page back."""
        return turns.recent_turns(self._ctx, limit, before=before)

    def ingest(self, paths: Iterable[Path] | Path, project: Path | None = None) -> Ingested:
        """Read transcripts or folders of them, each into `project`, its own, or this one.

        Raises Invalid if some could not be read, once the others are stored.
        """
        report = ingest(self._ctx, paths, project)
        if report.failed:
            raise Invalid("\n".join(f"Cannot read {p}: {why}" for p, why in report.failed.items()))
        return report

    def backfill(self, *, summaries: bool = True, everywhere: bool = False) -> Ingested:
        """Read the past sessions that the hosts keep of this project."""
        ctx = self._ctx
        return backfill(ctx, find_past(ctx, everywhere, unread=True), summaries=summaries)

    def brief(self, max_bytes: int = CAP) -> str:
        """What the next session here would open with."""
        return brief_now(self._ctx, max_bytes).text

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        deep: bool = False,
        as_of: datetime | None = None,
        **options: Any,
    ) -> Hits:
        """Find memories, and with `deep` turns too. `as_of` searches as things stood then.

        `options`: kinds, tags, file, session, since, until, history, mode, profile and rerank.
        """
        options = with_lists(options, "kinds", "tags")
        return search(self._ctx, query, limit=limit, deep=deep, as_of=as_of, **options)

    def index(self, profile: str | None = None) -> int:
        """Return once everything stored is embedded, with how many records that took.

        It downloads the models if need be, and later searches run in this process.
        """
        return int(load("quoth.recall.indexing:index")(self._ctx, profile))
