"""Erasing words, a turn, a memory or a session: first what will go, and then only that."""

import time
from typing import Annotated, TypedDict

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

from quoth.access.context import Context
from quoth.errors import Invalid, NotFound
from quoth.ledger.store import local
from quoth.memories import browsing
from quoth.memories.forget import erase
from quoth.memories.read import get_record
from quoth.server.web.guard import Field, Visit, new_router
from quoth.server.web.page import WebRequest

router = new_router()

Switch = Annotated[bool, Form()]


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
