"""The queue of proposals, one at a time."""

from fastapi import Response

from quoth.access.context import Context
from quoth.delivery.review.queue import proposal
from quoth.ledger.records import Memory
from quoth.memories import review
from quoth.memories.browsing import get_memories
from quoth.memories.read import describe, get_memory
from quoth.server.web.guard import Field, Visit, new_router

router = new_router()

_QUEUE_SHOWN = 50


@router.get("/review")
def queue(page: Visit, id: str = "") -> Response:
    waiting = review.waiting(page.ctx, _QUEUE_SHOWN)
    if not waiting:
        return page.show("review", proposal=None)
    ids = [memory.id for memory in waiting]
    if id and id not in ids and get_memory(page.ctx, id).status == "pending":
        waiting.insert(0, get_memory(page.ctx, id))
        ids.insert(0, id := waiting[0].id)
    at = ids.index(id) if id in ids else 0
    return page.show(
        "review",
        proposal=proposal(page.ctx, ids[at]),
        about=describe(page.ctx, ids[at]),
        queue=waiting,
        labels=_labels(page.ctx, waiting),
        previous=ids[at - 1] if at else "",
        following=ids[at + 1] if ids[at + 1 :] else "",
    )


def _labels(ctx: Context, waiting: list[Memory]) -> dict[str, str]:
    """A request's own text is only an action and an id, so it goes by what it would act on."""
    asked = {m.id: m.meta["proposes"] for m in waiting if "proposes" in m.meta}
    targets = {m.id: m.text for m in get_memories(ctx, [one["target"] for one in asked.values()])}
    return {memory.id: memory.text for memory in waiting} | {
        id: f"{one['action'].capitalize()}: {targets[one['target']]}"
        for id, one in asked.items()
        if one["target"] in targets
    }


@router.post("/review/{id}/approve")
def approve(page: Visit, id: str, following: Field = "") -> Response:
    review.approve(page.ctx, id)  # a memory's text never changes, so its id binds to what was shown
    return page.go("/review", "approved", id=following)


@router.post("/review/{id}/edit")
def edit(page: Visit, id: str, text: Field = "", following: Field = "") -> Response:
    review.approve(page.ctx, id, edit=text)
    return page.go("/review", "approved", id=following)


@router.post("/review/{id}/reject")
def reject(page: Visit, id: str, following: Field = "") -> Response:
    review.reject(page.ctx, id)
    return page.go("/review", "rejected", id=following)
