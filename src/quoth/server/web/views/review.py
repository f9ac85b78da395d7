"""The queue of proposals, one at a time."""

from typing import Annotated

from fastapi import Form, Response

from quoth.access.context import Context
from quoth.delivery.review.queue import as_briefed, proposal
from quoth.ledger.records import Memory
from quoth.ledger.text import shortened, visible
from quoth.memories import review
from quoth.memories.browsing import get_memories
from quoth.memories.read import describe, get_memory
from quoth.memories.review import decision_on, undo_review
from quoth.server.web.guard import Field, Visit, new_router
from quoth.server.web.page import render

router = new_router()

_QUEUE_SHOWN = 50
_NAMED = 120  # characters of a proposal in a notice


@router.get("/review")
def queue(page: Visit, id: str = "", decided: str = "", done: str = "") -> Response:
    """Shows `id`, or the first if that waits no more. `decided` is the one that was just before."""
    ctx, waiting = page.ctx, review.waiting(page.ctx)
    notice, undo = _decision(ctx, decided)
    if not waiting:
        return page.show("review", proposal=None, notice=notice, undo=undo)
    ids = [memory.id for memory in waiting]
    at = next((n for n, one in enumerate(ids) if one.startswith(id)), 0)
    first = at - at % _QUEUE_SHOWN
    listed, shown = waiting[first : first + _QUEUE_SHOWN], proposal(ctx, ids[at])
    labels = _labels(ctx, listed)
    if done == "undone" and ids[at] == id:
        notice = f"Undone. This waits again: {_quoted(labels[id])}"
    is_outdated = review.is_outdated(ctx, shown.memory)
    return page.show(
        "review",
        notice=notice,
        undo=undo,
        proposal=shown,
        about=describe(ctx, ids[at]),
        briefed=as_briefed(shown.memory, shown.text),
        is_outdated=is_outdated,
        newer=review.newer_target(ctx, shown.memory) if is_outdated else None,
        queue=listed,
        labels=labels,
        place=at + 1,
        previous=ids[at - 1] if at else "",
        following=ids[at + 1] if ids[at + 1 :] else "",
        newer_ones=ids[first - _QUEUE_SHOWN] if first else "",
        older_ones=ids[first + _QUEUE_SHOWN :],
    )


@router.post("/review/{id}/preview")
def preview(page: Visit, id: str, text: Field = "") -> Response:
    """The part of the view that follows an edit as it is typed."""
    memory = get_memory(page.ctx, id)
    briefed = as_briefed(memory, text)
    return render(page.request, "review_words", memory=memory, briefed=briefed, is_edited=True)


@router.post("/review/{id}/approve")
def approve(
    page: Visit,
    id: str,
    text: Field = "",
    following: Field = "",
    instead_of: Field = "",
    is_outdated: Annotated[bool, Form()] = False,
) -> Response:
    """`text` is what the view showed or the person typed, so an edit cannot be passed by."""
    if is_outdated:
        review.approve_outdated(page.ctx, id, text, instead_of or None)
    else:
        has_words = "proposes" not in get_memory(page.ctx, id).meta
        review.approve(page.ctx, id, edit=text if has_words else None)
    return page.go("/review", "", id=following, decided=id)


@router.post("/review/{id}/reject")
def reject(page: Visit, id: str, following: Field = "") -> Response:
    review.reject(page.ctx, id)
    return page.go("/review", "", id=following, decided=id)


@router.post("/review/{id}/undo")
def undo(page: Visit, id: str) -> Response:
    return page.go("/review", "undone", id=undo_review(page.ctx, id).id)


def _decision(ctx: Context, id: str) -> tuple[str, str]:
    """What was decided about a proposal, in words, and the path that undoes it."""
    for memory in get_memories(ctx, [id] if id.isalnum() else []):
        if not (decision := decision_on(ctx, memory)):
            break
        undo = f"/review/{memory.id}/undo"
        if "by" in decision.meta:
            for edited in get_memories(ctx, [decision.meta["by"]]):
                return f"Approved in your words: {_quoted(edited.text)}", undo
            break
        return f"{decision.kind.capitalize()}: {_quoted(_labels(ctx, [memory])[id])}", undo
    return "", ""


def _quoted(text: str) -> str:
    return f"“{visible(shortened(text, _NAMED))}”"


def _labels(ctx: Context, waiting: list[Memory]) -> dict[str, str]:
    """A request's own text is only an action and an id, so it goes by what it would act on."""
    asked = {m.id: m.meta["proposes"] for m in waiting if "proposes" in m.meta}
    targets = {m.id: m.text for m in get_memories(ctx, [one["target"] for one in asked.values()])}
    return {memory.id: memory.text for memory in waiting} | {
        id: f"{one['action'].capitalize()}: {targets[one['target']]}"
        for id, one in asked.items()
        if one["target"] in targets
    }
