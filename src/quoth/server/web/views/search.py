"""Search, and with no query, the newest memories."""

import re
import time
from functools import partial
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
        one_page = partial(find, ctx, q, deep=is_deep, mode="curated", limit=_PAGE, **filters)
        hits = one_page(skip=skip)
        if hits.total and skip >= hits.total:  # some have gone since the link was made
            hits = one_page(skip=(skip := _last_page(hits.total)))
        if not (hits or named or sessions):  # most likely a word that is still being typed
            newest = browsing.containing(ctx, q, kinds=kinds, since=since or 0, limit=MAX_LIMIT)
            skip = min(skip, _last_page(len(newest)))
    else:
        skip = 0
        last = get_memory(ctx, before) if before else None
        for status in ("live", "closed", "superseded") if history else ("live",):
            newest += list_memories(ctx, kinds=kinds, status=status, limit=_PAGE + 1, before=last)
        newest = [memory for memory in newest if memory.time >= (since or 0)]
        newest.sort(key=lambda memory: (memory.time, memory.seq), reverse=True)
    ranked = [hit for hit in hits or () if hit.id not in {record.id for record in named}]
    return page.show(
        "search",
        **{"q": q, "within": within, "kind": kind, "days": days, "deep": deep, "history": history},
        projects=browsing.project_names(page.ctx),
        agents=browsing.named_agents(page.ctx),
        kinds=KINDS,
        named=named,
        sessions=sessions,
        hits=ranked,
        note=hits.note if hits is not None else None,
        newest=newest[skip : skip + _PAGE],
        total=(hits.total or 0) if hits else len(newest),
        is_capped=len(newest) >= MAX_LIMIT,
        skip=skip,
        size=_PAGE,
        older=newest[_PAGE - 1].id if newest[_PAGE:] and not q.strip() else None,
    )


def _last_page(total: int) -> int:
    return max(total - 1, 0) // _PAGE * _PAGE
