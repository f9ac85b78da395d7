"""How much each word of a query counts, before anything is known of what is stored."""

from __future__ import annotations

from math import log

from quoth.model.terms import query_terms, title
from quoth.store.stems import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

MOST_STEMS = 64
_IN_A_TITLE = 2.5
_FEWEST_RECORDS = 25


def weighted_stems(text: str, leave_out: Collection[str] = ()) -> dict[str, float]:
    """The parts of `user-id` share about one word's weight, and repeats add less and less."""
    chunks = [[t for t in query_terms(chunk) if t not in leave_out] for chunk in text.split()]
    *found, titled = stems([*map(" ".join, chunks), " ".join(query_terms(title(text)))])
    counts: dict[str, float] = {}
    for parts in map(set, found):
        for stem in sorted(parts):
            counts[stem] = counts.get(stem, 0) + len(parts) ** -0.7
    return {
        stem: count * 2.5 / (count + 1.5) * (_IN_A_TITLE if stem in titled else 1)
        for stem, count in list(counts.items())[:MOST_STEMS]
    }


def rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency. In a small store, no word is yet known to be common."""
    return log(1 + (max(among, _FEWEST_RECORDS) - holders + 0.5) / (holders + 0.5))
