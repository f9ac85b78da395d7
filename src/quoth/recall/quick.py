"""The memories that a prompt's words alone make sure of. It needs no model and no arrays."""

from __future__ import annotations

from quoth.model.terms import query_terms
from quoth.recall.words import rarity, weighted_stems
from quoth.store import entries, keywords, reads
from quoth.store.stems import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.model.records import Record

_CANDIDATES = 30
_FEWEST_SHARED = 2
# Of the prompt's weight, or for a longer prompt, that and the share of the memory's words.
_SURE_SHARE = 0.5
_SURE_SUM = 0.7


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
