"""Search."""

from __future__ import annotations

from quoth.model.records import Turn
from quoth.model.terms import query_terms
from quoth.store import keywords, reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Record


class Hit:
    """A memory or turn that a search found. `session` and `turn` are the transcript's ids."""

    def __init__(self, record: Record, score: float) -> None:
        self.record = record
        self.score = score
        self.id = record.id
        self.text = record.text
        self.session = record.session
        self.turn = record.turn if isinstance(record, Turn) else None

    def to_json(self) -> dict[str, Any]:
        return {**self.record.to_json(), "type": self.record.type, "score": self.score}


def search(ctx: Context, query: str, *, limit: int = 10, deep: bool = False) -> list[Hit]:
    view, terms = ctx.view, query_terms(query)
    scored = keywords.match(ctx.db, view, terms, "memory", limit)
    scored += keywords.match(ctx.db, view, terms, "turn", limit) if deep else []
    records = reads.by_seqs(ctx.db, view, [seq for seq, _ in scored])
    return [Hit(records[seq], score) for seq, score in scored[:limit]]
