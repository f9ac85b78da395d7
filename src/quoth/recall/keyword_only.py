"""Finding the memories that surely fit a prompt by keyword alone, with no model and no NumPy."""

from __future__ import annotations

from math import log

from quoth.ledger.store import entries, keywords, reads
from quoth.ledger.store.keywords import stems
from quoth.ledger.text import query_terms, title

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record


_CANDIDATES = 30
_FEWEST_SHARED = 2
# Of the prompt's weight, or for a longer prompt, that and the share of the memory's words.
_SURE_SHARE = 0.5
_SURE_SUM = 0.7

MOST_STEMS = 64
_IN_A_TITLE = 2.5
_FEWEST_RECORDS = 25


def sure_by_keyword(
    ctx: Context, view: Sequence[int], text: str, kinds: Sequence[str]
) -> list[Record]:
    """Live memories of these kinds, best first."""
    wanted, among = weighted_stems(text), entries.count(ctx.db, view, "memory")
    found = keywords.index_of(ctx.db).occurrences(view, "memory", list(wanted))
    asked = 0.0
    held: dict[int, list[float]] = {}
    for stem, ids in zip(wanted, found, strict=True):
        seqs = entries.live(ctx.db, view, map(int, ids.split(",")), kinds) if ids else []
        weight = wanted[stem] * rarity(max(len(seqs), 1), max(among, 1))
        asked += weight
        for seq in seqs:
            held.setdefault(seq, []).append(weight)
    shares = {seq: sum(own) / asked for seq, own in held.items() if len(own) >= _FEWEST_SHARED}
    best = sorted(shares, key=lambda seq: (shares[seq], seq), reverse=True)[:_CANDIDATES]
    records = reads.by_seqs(ctx.db, view, best)
    return [
        records[seq]
        for seq in best
        if seq in records and _is_sure(records[seq], shares[seq], len(held[seq]))
    ]


def _is_sure(memory: Record, share: float, shared: int) -> bool:
    if share >= _SURE_SHARE:
        return True
    words = set(stems([" ".join(query_terms(memory.text[:2000]))])[0])
    return share + shared / max(len(words), shared) >= _SURE_SUM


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
