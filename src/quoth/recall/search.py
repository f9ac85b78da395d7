"""Search, as every door calls it."""

from __future__ import annotations

from quoth.evidence.delivery import recheck
from quoth.model.terms import query_terms
from quoth.recall.hits import Hit, Hits
from quoth.recall.query import Query
from quoth.store import entries, keywords, reads
from quoth.store.stems import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory


def search(ctx: Context, text: str, *, deep: bool = False, **options: Any) -> Hits:
    """Find memories and turns. `options` are those of `Query`; `deep` is the mode `deep`."""
    mode = "deep" if deep else options.pop("mode", None) or ctx.config["mode"]
    query, view = Query(text, **{**options, "mode": mode}), ctx.view
    words = sorted(set(stems([" ".join(query_terms(query.text))])[0]))
    scores: dict[int, float] = {}
    for type in ("memory", "turn") if deep else ("memory",):
        for ids in filter(None, keywords.index_of(ctx.db).occurrences(view, type, words)):
            seqs = entries.live(ctx.db, view, map(int, ids.split(","))).values()
            scores |= {seq: scores.get(seq, 0) + 1 / len(seqs) for seq in seqs}
    best = sorted(scores, key=lambda seq: -scores[seq])[: query.limit]
    records = reads.by_seqs(ctx.db, view, best)
    checks, hits = recheck(ctx, records.values()), Hits()
    for record in map(records.__getitem__, best):
        found = {"score": scores[record.seq], "snippet": record.text[:240], "why": {}}
        hits.append(Hit(record, {**found, "turn": record.meta.get("turn")}, checks[record.id]))
    hits.keyword_only = True
    return hits


def similar(ctx: Context, text: str, *, limit: int = 3) -> list[Memory]:
    """Live memories on the same subject: possible duplicates or conflicts, for a person."""
    found: list[Any] = [hit.record for hit in search(ctx, text, mode="curated", limit=limit)]
    return found
