"""Search, and with no query, the newest memories."""

import time
from typing import Annotated

from fastapi import Query, Response

from quoth.ledger.kinds import KINDS
from quoth.ledger.times import DAY
from quoth.memories import browsing
from quoth.memories.read import get_memory, list_memories
from quoth.recall.search import search as find
from quoth.server.web.guard import Visit, new_router

router = new_router()

_PAGE = 30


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
) -> Response:
    ctx = browsing.beside(page.ctx, within) if within else page.ctx
    kinds, since = [kind] if kind else [], time.time() - days * DAY if days else None
    hits, newest = None, []
    if q.strip():
        filters = {"kinds": kinds, "since": since, "history": history}
        hits = find(ctx, q, deep=deep, mode="curated", limit=_PAGE, **filters)
        if not hits:  # most likely a word that is still being typed
            newest = browsing.containing(ctx, q, kinds=kinds, since=since or 0, limit=_PAGE)
    else:
        last = get_memory(ctx, before) if before else None
        for status in ("live", "closed", "superseded") if history else ("live",):
            newest += list_memories(ctx, kinds=kinds, status=status, limit=_PAGE + 1, before=last)
        newest = [memory for memory in newest if memory.time >= (since or 0)]
        newest.sort(key=lambda memory: (memory.time, memory.seq), reverse=True)
    return page.show(
        "search",
        **{"q": q, "within": within, "kind": kind, "days": days, "deep": deep, "history": history},
        projects=browsing.project_names(page.ctx),
        agents=browsing.named_agents(page.ctx),
        kinds=KINDS,
        hits=hits,
        note=hits.note if hits is not None else None,
        newest=newest[:_PAGE],
        older=newest[_PAGE - 1].id if newest[_PAGE:] else None,
    )
