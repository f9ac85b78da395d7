"""Signing in and out, and the page's static files."""

from typing import Annotated

from fastapi import Form, Request, Response
from fastapi.responses import RedirectResponse

from quoth.errors import Forbidden, NotFound, Unauthorized
from quoth.server.web.entrance import SESSION_SECONDS, entrance_of
from quoth.server.web.guard import Visit, new_router, own_path, sign_in_page
from quoth.server.web.page import STATIC

router = new_router()


@router.get("/enter")
async def by_link(request: Request, key: str = "") -> Response:
    # A server's tokens last, so they are never taken from a URL.
    return await _admit(request, key) if entrance_of(request).local else sign_in_page(request)


@router.post("/enter")
async def by_token(
    request: Request, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = ""
) -> Response:
    return await _admit(request, token, then)


@router.post("/leave")
def leave(page: Visit) -> Response:
    entrance = entrance_of(page.request)
    entrance.dismiss(page.ctx.db, page.request.cookies[entrance.cookie])
    answer = RedirectResponse("/", 303)
    answer.delete_cookie(entrance.cookie)
    return answer


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in STATIC:
        raise NotFound("There is no such file.")
    content, type = STATIC[name]
    return Response(content, headers={"Cache-Control": "max-age=31536000"}, media_type=type)


def signed_in(request: Request, session: str, then: str) -> Response:
    """The answer that gives a browser its session, and leads on to the view `then`."""
    entrance, answer = entrance_of(request), RedirectResponse(own_path(then), 303)
    secure = entrance.service.url.startswith("https:")
    age = None if entrance.local else SESSION_SECONDS
    answer.set_cookie(entrance.cookie, session, age, secure=secure, httponly=True, samesite="lax")
    return answer


async def _admit(request: Request, secret: str, then: str = "") -> Response:
    entrance = entrance_of(request)
    try:
        session = await entrance.service.run(lambda db: entrance.admit(db, secret))
    except (Unauthorized, Forbidden) as error:
        return sign_in_page(request, str(error), then)
    return signed_in(request, session, then)
