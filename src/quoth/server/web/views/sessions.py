"""A project's sessions by day and branch, and one of them as a conversation."""

from contextlib import suppress
from datetime import date

from fastapi import Response

from quoth.access.context import Context
from quoth.delivery.hints.history import added_to
from quoth.delivery.resume import hand_over
from quoth.errors import NotFound
from quoth.memories import browsing
from quoth.recall.sessions.contributions import contributed, count_contributed, left_anything
from quoth.recall.sessions.conversation import read_session
from quoth.recall.sessions.listing import list_sessions
from quoth.recall.sessions.progress import is_finished
from quoth.recall.sessions.session import Session
from quoth.server.web.conversation import blocks_of
from quoth.server.web.guard import Offset, Visit, new_router
from quoth.server.web.page import WebRequest

router = new_router()

_SESSIONS = 20


@router.get("/sessions")
def timeline(
    page: Visit,
    project: str = "",
    skip: Offset = 0,
    until: str = "",
    host: str = "",
    branch: str = "",
    file: str = "",
) -> Response:
    ctx, chosen = page.in_project(project)
    filters = {"until": until, "host": host, "branch": branch, "file": file}
    found = list_sessions(ctx, limit=_SESSIONS + 1, skip=skip, **filters) if ctx else []
    shown = found[:_SESSIONS]
    days: dict[date, dict[str | None, list[Session]]] = {}
    for one in shown:
        days.setdefault(date.fromtimestamp(one.active[1]), {}).setdefault(one.branch, []).append(
            one
        )
    return page.show(
        "sessions",
        days=days,
        today=date.today(),
        contributed=count_contributed(ctx, [one.id for one in shown]) if ctx else {},
        merged={one.id for one in shown if ctx and is_finished(ctx, one)},
        filters=filters,
        older=skip + _SESSIONS if found[_SESSIONS:] else None,
        **chosen,
    )


@router.get("/session")
def session(
    page: Visit, id: str, project: str = "", after: str = "", before: str = "", around: str = ""
) -> Response:
    ctx = _reader(page, project, id)
    view, memories = ctx.searchable, contributed(ctx, id)
    project = project if ctx.agent else ""
    try:
        read = read_session(ctx, id, after=after, before=before, around=around, view=view)
    except NotFound:  # only its memories are here
        if after or before:
            raise
        return page.show("session", read=None, id=id, project=project, memories=memories)
    added = added_to(ctx, id)
    return page.show(
        "session",
        read=read,
        id=id,
        project=project,
        memories=memories,
        exchanges=[blocks_of(exchange, added.hints) for exchange in read.exchanges],
        around=around,
        merged=is_finished(ctx, read.session),
        told=added.memories,
        handover=hand_over(ctx, view, read.session),
    )


def _reader(page: WebRequest, project: str, id: str) -> Context:
    """The project's context, unless the session is not its agent's: a chat's, or a colleague's."""
    with suppress(NotFound):
        if left_anything(ctx := browsing.beside(page.ctx, project), id):
            return ctx
    if not left_anything(page.ctx, id):
        raise NotFound("Nothing is stored from that session. It may have been forgotten.")
    return page.ctx
