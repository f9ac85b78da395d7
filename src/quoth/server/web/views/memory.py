"""One memory: its evidence, lineage and readers, and what a person can do to it."""

from fastapi import Response
from fastapi.responses import RedirectResponse

from quoth.access.roster import audit
from quoth.access.scopes import team_pairs
from quoth.ledger.records import Memory
from quoth.ledger.text import without_hidden
from quoth.memories import browsing, lifecycle, review
from quoth.memories.read import describe, get_record
from quoth.server.web.guard import Field, Visit, new_router
from quoth.server.web.page import WebRequest, link

router = new_router()


@router.get("/memory/{id}")
def memory(page: Visit, id: str, find: str = "") -> Response:
    """A turn opens in its session, with the words `find` in view.

    So does a commit, unless it was searched for: those words are in its message.
    """
    browsing.refuse_forgotten(page.ctx, id)
    ctx, record = page.ctx, get_record(page.ctx, id)
    if not isinstance(record, Memory):
        turn = browsing.step_behind(ctx, record) if record.type == "commit" else record
        if not turn or (find and record.type == "commit"):
            project = browsing.own_project(ctx, record)
            return page.show("commit", commit=record, step=turn, find=find, project=project)
        session = link("/session", id=turn.session, project=turn.project, around=turn.id, find=find)
        return RedirectResponse(f"{session}#turn-{turn.id}", 303)
    return page.show(
        "memory",
        project=browsing.own_project(ctx, record),
        memory=record,
        about=describe(ctx, record.id),
        lineage=browsing.lineage(ctx, record),
        access=audit.readers_of(ctx, record),
        in_team=bool(team_pairs(ctx.replace(project=record.project))),
        events=audit.log(ctx, subject=record.id),
    )


@router.post("/memory/{id}/close")
def close(page: Visit, id: str, reason: Field = "") -> Response:
    return _back(page, lifecycle.close(page.ctx, id, reason), "closed")


@router.post("/memory/{id}/reopen")
def reopen(page: Visit, id: str) -> Response:
    return _back(page, lifecycle.reopen(page.ctx, id), "reopened")


@router.post("/memory/{id}/supersede")
def supersede(page: Visit, id: str, text: Field = "") -> Response:
    return _back(page, lifecycle.supersede(page.ctx, id, without_hidden(text)), "superseded")


@router.post("/memory/{id}/pin")
def pin(page: Visit, id: str) -> Response:
    return _back(page, lifecycle.pin(page.ctx, id), "pinned")


@router.post("/memory/{id}/unpin")
def unpin(page: Visit, id: str) -> Response:
    return _back(page, lifecycle.pin(page.ctx, id, False), "unpinned")


@router.post("/memory/{id}/share")
def share(page: Visit, id: str, scope: Field = "guild") -> Response:
    return _back(page, review.share(page.ctx, [id], scope)[0], "shared")


@router.post("/memory/{id}/unshare")
def unshare(page: Visit, id: str) -> Response:
    return _back(page, review.unshare(page.ctx, id), "unshared")


def _back(page: WebRequest, memory: Memory, done: str) -> Response:
    return page.go(f"/memory/{memory.id}", done)
