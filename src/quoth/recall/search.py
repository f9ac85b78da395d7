"""Search, as every door calls it. The ranking runs in whichever process holds the models."""

from __future__ import annotations

import time

from quoth.ledger.store import memories, reads
from quoth.memories.evidence.recheck import recheck
from quoth.recall import timely
from quoth.recall.query import Hit, Hits, Query
from quoth.system import worker_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.records import Memory, Record
    from quoth.recall.query import SearchAnswer, SearchRequest

_START_SECONDS = 3.0
_ANSWER_SECONDS = 15.0
_PROMPT_SECONDS = 0.6
_holding: set[str] = set()  # the homes whose models this process holds


def search(ctx: Context, text: str, *, deep: bool = False, **options: Any) -> Hits:
    """Find memories and turns. `options` are those of `Query`; `deep` is the mode `deep`."""
    options["mode"] = "deep" if deep else options.get("mode") or ctx.config["mode"]
    query, view = Query(text, **options), ctx.searchable
    if not query.limit or not query.is_answerable:
        return Hits()
    request: SearchRequest = {"view": view, "query": vars(query)}
    try:
        answer = _ask_worker(ctx, request) if _has_worker(ctx) else _answer_here(ctx, request)
    except worker_client.NoWorker:
        answer = _answer_here(ctx, {**request, "unreached": True})
    records = recheck(ctx, _records(ctx, view, answer))
    found = {hit["seq"]: hit for hit in answer["hits"]}
    seqs = [seq for hit in answer["hits"] for seq in hit["beside"].values()]
    beside = {seq: r for seq, r in reads.by_seqs(ctx.db, view, seqs).items() if not r.forgotten}
    hits = Hits(Hit(record, found[record.seq], beside) for record in records)
    hits.note, hits.keyword_only = answer["note"], answer["keyword_only"]
    hits.total = answer.get("total")
    return hits


def similar(ctx: Context, text: str, *, limit: int = 3) -> list[Memory]:
    """Live memories on the same subject: possible duplicates or conflicts, for a person."""
    hits = search(ctx, text, limit=limit, purpose="similar", rerank=False)
    found: list[Any] = [hit.record for hit in hits]
    return found


def sure_memories(ctx: Context, text: str, kinds: Sequence[str], limit: int) -> list[Record]:
    """The memories worth showing unasked. It never waits for a worker or a model to start."""
    view = ctx.searchable
    if not memories.any_kept(ctx.db, view, kinds):
        return []
    query = Query(text, kinds=kinds, limit=limit, purpose="prompt")
    request: SearchRequest = {"view": view, "query": vars(query)}
    answer: SearchAnswer | None = None
    try:
        if ctx.home in _holding:
            answer = _answer_here(ctx, request)
        elif _has_worker(ctx) and ctx.config["recall.profile"] != "off":
            answer = timely.call(ctx.home, "search", request, _PROMPT_SECONDS)
    except worker_client.SlowWorker:
        pass
    except worker_client.NoWorker:
        ctx.wake_worker()
    if answer and not answer["note"] and not answer["keyword_only"]:
        return _records(ctx, view, answer)
    found = _records(ctx, view, answer) if answer else []
    from quoth.recall.keyword_only import sure_by_keyword

    found += sure_by_keyword(ctx, view, query.text, kinds)
    return list({memory.id: memory for memory in found}.values())[:limit]


def hold_models(ctx: Context) -> None:
    """From now on, search this store in this process, and never through its worker."""
    _holding.add(ctx.home)


def _has_worker(ctx: Context) -> bool:
    return ctx.config["worker.enabled"] and ctx.db.dialect == "sqlite" and ctx.home not in _holding


def _answer_here(ctx: Context, request: SearchRequest) -> SearchAnswer:
    from quoth.recall.engine import answer

    return answer(ctx, request)


def _records(ctx: Context, view: list[int], answer: SearchAnswer) -> list[Record]:
    """They are read here and through the gate, whoever ranked them."""
    seqs = [hit["seq"] for hit in answer["hits"]]
    records = reads.by_seqs(ctx.db, view, seqs)
    return [records[seq] for seq in seqs if seq in records and not records[seq].forgotten]


def _ask_worker(ctx: Context, request: SearchRequest) -> SearchAnswer:
    """Start it if need be, since the next search will want it too."""
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            answer: SearchAnswer = worker_client.call(ctx.home, "search", request, _ANSWER_SECONDS)
            return answer
        except worker_client.NoWorker:
            if time.monotonic() > deadline:
                raise
            ctx.wake_worker()
            time.sleep(0.01)
