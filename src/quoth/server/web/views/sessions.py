"""A project's sessions, and one of them with its conversation."""

from fastapi import Response

from quoth.errors import NotFound
from quoth.memories import browsing
from quoth.server.web.guard import Offset, Visit, new_router

router = new_router()

_SESSIONS = 20
_TURNS = 150


@router.get("/sessions")
def timeline(page: Visit, project: str = "", skip: Offset = 0) -> Response:
    ctx, chosen = page.in_project(project)
    sessions, more = browsing.sessions(ctx, limit=_SESSIONS, skip=skip) if ctx else ([], False)
    older = skip + _SESSIONS if more else None
    return page.show("sessions", sessions=sessions, older=older, **chosen)


@router.get("/session")
def session(
    page: Visit, id: str, project: str = "", after: Offset = 0, around: str = ""
) -> Response:
    try:
        ctx = browsing.beside(page.ctx, project)
        found, turns = browsing.session(ctx, id, after=after, around=around, limit=_TURNS + 1)
    except NotFound:  # a chat's session, or a colleague's, is not the project agent's
        found, turns = browsing.session(page.ctx, id, after=after, around=around, limit=_TURNS + 1)
        project = ""
    return page.show(
        "session",
        session=found,
        project=project,
        turns=turns[:_TURNS],
        is_start=not (after or around),
        later=turns[_TURNS - 1].seq if turns[_TURNS:] else None,
    )
