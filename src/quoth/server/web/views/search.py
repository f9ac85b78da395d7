"""Search, and with no query, the newest memories."""

import re
import time
from typing import Annotated

from fastapi import Query, Response

from quoth.ledger.kinds import KINDS
from quoth.ledger.times import DAY
from quoth.memories import browsing
from quoth.memories.read import get_memory, list_memories
from quoth.recall.query import MAX_LIMIT
from quoth.recall.search import search as find
from quoth.server.web.guard import Offset, Visit, new_router

router = new_router()

_PAGE = 30
_HASH = r"[0-9a-f]{7,64}"


@router.get("/search")
def search(
    page: Visit,
    q: str = "",
    within: str = "",
    kind: str = "",
    days: Annotated[int, Query(ge=0, le=36_500)] = 0,
    deep: bool = False,
    history: bool = False,
    before: str = "",
    skip: Offset = 0,
) -> Response:
    ctx = browsing.beside(page.ctx, within) if within else page.ctx
    kinds, since = [kind] if kind else [], time.time() - days * DAY if days else None
    key = q.strip().strip("[]#`").lower()
    named, sessions = browsing.named_by(ctx, key)
    hits, newest = None, []
    if q.strip():
        filters = {"kinds": kinds, "since": since, "history": history}
        is_deep = deep or bool(re.fullmatch(_HASH, key))  # hashes stand in conversations
        # All of them each time, since a count needs that, and pages must not overlap.
        hits = find(ctx, q, deep=is_deep, mode="curated", limit=MAX_LIMIT, **filters)
        if not (hits or named or sessions):  # most likely a word that is still being typed
            newest = browsing.containing(ctx, q, kinds=kinds, since=since or 0, limit=MAX_LIMIT)
    else:
        last = get_memory(ctx, before) if before else None
        for status in ("live", "closed", "superseded") if history else ("live",):
            newest += list_memories(ctx, kinds=kinds, status=status, limit=_PAGE + 1, before=last)
        newest = [memory for memory in newest if memory.time >= (since or 0)]
        newest.sort(key=lambda memory: (memory.time, memory.seq), reverse=True)
    ranked = [hit for hit in hits or () if hit.id not in {record.id for record in named}]
    total = len(ranked or newest)
    reached = (
        sum(1 + hit.repeats for hit in hits) if hits else total
    )  # a hit stands for its repeats
    skip = min(skip, max(total - 1, 0) // _PAGE * _PAGE) if q.strip() else 0
    return page.show(
        "search",
        **{"q": q, "within": within, "kind": kind, "days": days, "deep": deep, "history": history},
        projects=browsing.project_names(page.ctx),
        agents=browsing.named_agents(page.ctx),
        kinds=KINDS,
        named=named,
        sessions=sessions,
        hits=ranked[skip : skip + _PAGE],
        note=hits.note if hits is not None else None,
        newest=newest[skip : skip + _PAGE],
        total=total,
        is_capped=reached >= MAX_LIMIT,
        skip=skip,
        size=_PAGE,
        older=newest[_PAGE - 1].id if newest[_PAGE:] and not q.strip() else None,
    )
