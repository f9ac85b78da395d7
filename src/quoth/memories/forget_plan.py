"""What a `forget` would erase, and what it would leave."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from quoth.memories.repeats import Span
from quoth.model.ids import derive_id, short
from quoth.model.records import Memory, Record

_NAMED = 5


@dataclass
class Plan:
    """`records` go whole, `spans` are blanked in turns and reasons, `voided` events are undone."""

    records: dict[str, Record] = field(default_factory=dict)
    spans: dict[str, set[Span]] = field(default_factory=dict)
    voided: dict[str, Record] = field(default_factory=dict)
    sessions: set[tuple[str, str]] = field(default_factory=set)  # (project, session)
    audiences: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of what has spans
    patterns: list[re.Pattern[str]] = field(default_factory=list)
    spared: dict[str, Record] = field(default_factory=dict)  # hold the text, and stay as they are
    in_names: bool = False  # the text is also in a name or the charter, which stay
    left: int = 0  # matches that are someone else's to forget

    @property
    def memories(self) -> list[Memory]:
        return [record for record in self.records.values() if isinstance(record, Memory)]

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.spans or self.voided)

    @property
    def seal(self) -> str:
        """Changes when what would be erased does, so that a confirmation can be bound to it."""
        return derive_id(*sorted({*self.records, *self.spans, *self.voided}))

    @property
    def spared_in_words(self) -> str:
        ids = [short(id) for id, record in self.spared.items() if isinstance(record, Memory)]
        named = f" ({', '.join(ids[:_NAMED])}{', ...' * (len(ids) > _NAMED)})" if ids else ""
        return (
            f"Records that say more, or belong to another project: {len(self.spared):,}{named}. "
            "`quoth forget --text TEXT` erases the words everywhere."
        )

    @property
    def in_words(self) -> str:
        shown = self.to_json()
        counted = (
            (len(self.memories), "memory", "memories"),
            (shown["turns"], "turn", "turns"),
            (shown["passages"], "passage of a turn or reason", "passages of turns or reasons"),
            (shown["voided"], "change to another memory", "changes to other memories"),
        )
        return ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in counted if n)

    def to_json(self) -> dict[str, Any]:
        return {
            "memories": [memory.to_json() for memory in self.memories],
            "turns": sum(record.type == "turn" for record in self.records.values()),
            "passages": len(self.spans.keys() - self.records.keys()),
            "voided": len(self.voided),
            "left": self.left,
            "spared": list(self.spared),
            "seal": self.seal,
        }
