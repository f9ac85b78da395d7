"""What a search returns."""

from __future__ import annotations

from quoth.model.ids import short
from quoth.model.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.evidence.delivery import Check
    from quoth.model.records import Record

_LONGEST_SESSION = 24


class Hit:
    """A memory or turn that a search found.

    `session` and `turn` are the transcript's ids; a memory has the `turn` that it quotes.
    `why` holds what each signal added to `score`, `fit` how well it bears on the query whatever
    else is stored (from 3, related; from 7, sure), and `check` what a recheck found.
    """

    def __init__(self, record: Record, found: dict[str, Any], check: Check) -> None:
        self.record = record
        self.check = check
        self.id = record.id
        self.type = record.type
        self.kind = record.kind
        self.text = record.text
        self.trust = record.trust if record.type == "memory" else None
        self.status = record.status
        self.session = record.session
        self.turn: str | None = found["turn"]
        self.score: float = found["score"]
        self.snippet: str = found["snippet"]
        self.why: dict[str, Any] = found["why"]
        self.fit: float = found["fit"]

    @property
    def brief_session(self) -> str:
        """Enough of a long session id to filter by."""
        session = self.session or ""
        return short(session) if len(session) > _LONGEST_SESSION else session

    @property
    def source(self) -> str:
        """Who said it, where and when, in one line."""
        record = self.record
        speaker = record.kind if record.type == "turn" else getattr(record, "speaker", None)
        parts = (
            f"colleague {record.colleague}"
            if record.colleague
            else record.data.get("name") or speaker or record.trust,
            record.meta.get("host"),
            record.session and f"session {self.brief_session}",
            to_iso(record.time)[:10],
        )
        return ", ".join(filter(None, parts))

    def to_json(self) -> dict[str, Any]:
        shown = ("type", "trust", "status", "turn", "score", "snippet", "source", "why", "fit")
        return {
            **self.record.to_json(),
            **{name: getattr(self, name) for name in shown},
            "labels": self.check.labels,
            "withdrawn": self.check.withdrawn,
        }

    def __repr__(self) -> str:
        return f"<hit {short(self.id)} {self.kind} {self.snippet[:60]!r}>"


class Hits(list[Hit]):
    """The hits, best first.

    `note` is a sentence for the user when meaning should have been searched and was not, or
    not everywhere. `keyword_only` is true whenever no vector took part.
    """

    note: str | None = None
    keyword_only = False
