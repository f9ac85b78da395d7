"""One memory: its evidence, lineage and readers, and what a person can do to it."""

import time
from typing import Annotated, TypedDict

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

from quoth.access.context import Context
from quoth.access.roster import rights
from quoth.access.scopes import team_pairs
from quoth.errors import Invalid, NotFound
from quoth.ledger.records import Memory
from quoth.ledger.store import local
from quoth.ledger.text import without_hidden
from quoth.memories import browsing, lifecycle, review
from quoth.memories.forget import erase
from quoth.memories.read import describe, get_record
from quoth.server.web.guard import Field, Visit, new_router
from quoth.server.web.page import WebRequest, link

router = new_router()

Switch = Annotated[bool, Form()]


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
        access=rights.readers_of(ctx, record),
        in_team=bool(team_pairs(ctx.replace(project=record.project))),
        events=rights.log(ctx, subject=record.id),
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


# Erasing words, a turn, a memory or a session: first what will go, and then only that.


class Receipt(TypedDict):
    """What a person erased last, with none of its words, so that any replica can show it again."""

    time: float
    went: str
    out_of_reach: list[str]
    session: str | None  # where the words were seen
    project: str | None


@router.get("/forget")
def preview(
    page: Visit, id: str = "", session: str = "", project: str = "", everywhere: bool = False
) -> Response:
    if not (id or session):
        return _show(page, None, text="")
    if id:
        browsing.refuse_forgotten(page.ctx, id)
    ctx = _at(page, project)
    plan = erase.preview(ctx, id=id or None, session=session or None, everywhere=everywhere)
    return _show(page, plan, id=id, session=session, project=project, everywhere=everywhere)


@router.post("/forget/words")
def preview_words(page: Visit, text: Field = "", id: Field = "", only: Switch = False) -> Response:
    """A POST, so that no address holds the words."""
    try:
        plan = erase.preview(page.ctx, id=id or None, text=text, everywhere=not only)
    except (Invalid, NotFound) as error:
        return _show(page, None, id=id, text=text, everywhere=not only, problem=str(error))
    return _show(page, plan, id=id, text=text, everywhere=not only)


@router.get("/forget/words")
def ask_again(_: Visit) -> Response:
    return RedirectResponse("/forget", 303)


@router.post("/forget")
def forget(
    page: Visit,
    seal: Field,
    id: Field = "",
    session: Field = "",
    project: Field = "",
    text: Field = "",
    everywhere: Switch = False,
) -> Response:
    ctx = _at(page, project)
    chosen = {"id": id or None, "session": session or None, "text": text or None}
    plan = erase.preview(ctx, everywhere=everywhere, **chosen)
    seen = get_record(ctx, id) if id else None
    turn = seen if seen and seen.type == "turn" else None
    receipt: Receipt = {
        "out_of_reach": erase.erase(ctx, plan, seal=seal)["out_of_reach"],
        "time": time.time(),
        "went": plan.in_words,
        "session": turn.session if turn else None,
        "project": turn.project if turn else None,
    }
    local.put(ctx.db, _receipt_of(page), receipt)
    return page.go("/forgotten", "")


@router.get("/forgotten")
def forgotten(page: Visit) -> Response:
    if not (receipt := local.get(page.ctx.db, _receipt_of(page))):
        raise NotFound("You have erased nothing on this page.")
    return page.show("forgotten", gone=receipt)


def _show(
    page: WebRequest,
    plan: erase.Plan | None,
    *,
    id: str = "",
    session: str = "",
    project: str = "",
    text: str | None = None,
    everywhere: bool = False,
    problem: str = "",
) -> Response:
    return page.show(
        "forget",
        plan=plan,
        found=plan.places if plan else [],
        record=get_record(page.ctx, id) if id else None,
        only=bool(id) and not everywhere,
        **{"id": id, "session": session, "project": project, "text": text},
        **{"everywhere": everywhere, "problem": problem},
    )


def _receipt_of(page: WebRequest) -> str:
    return f"last erased:{page.ctx.caller.id}"


def _at(page: WebRequest, project: str) -> Context:
    return browsing.beside(page.ctx, project) if project else page.ctx
