"""Forgetting a memory, or undoing a session: first what will go, and then only that."""

from fastapi import Response

from quoth.access.context import Context
from quoth.memories import browsing
from quoth.memories.forget import erase
from quoth.server.web.guard import Field, Visit, new_router
from quoth.server.web.page import WebRequest

router = new_router()


@router.get("/forget")
def preview(page: Visit, id: str = "", session: str = "", project: str = "") -> Response:
    plan = erase.preview(_at(page, project), id=id or None, session=session or None)
    return page.show(
        "forget",
        memories=plan.memories,
        kept=plan.kept,
        returning=plan.returning,
        plan=plan.to_json(),
        spared=plan.spared_in_words if plan.spared else "",
        **{"id": id, "session": session, "project": project},
    )


@router.post("/forget")
def forget(
    page: Visit, seal: Field, id: Field = "", session: Field = "", project: Field = ""
) -> Response:
    gone = erase.forget(_at(page, project), seal=seal, id=id or None, session=session or None)
    return page.show("forgotten", gone=gone)


def _at(page: WebRequest, project: str) -> Context:
    return browsing.beside(page.ctx, project) if project else page.ctx
