"""What every request to the page passes: Host, Origin, the session and the CSRF token."""

import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlsplit

from anyio import to_thread
from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import AfterValidator

from quoth.errors import Forbidden, Invalid, QuothError, Unauthorized
from quoth.server.errors import answer_to
from quoth.server.web.entrance import Entrance, proof_of
from quoth.server.web.page import WebRequest, render

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def entrance_of(request: Request) -> Entrance:
    return getattr(request.app.state, "entrance", None) or Entrance(request.app.state.service)


def sign_in_page(request: Request, message: str = "", status: int = 401) -> Response:
    local, github = entrance_of(request).local, getattr(request.app.state, "github", None)
    return render(request, "sign_in", status, local=local, github=github, message=message)


class _Guarded(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                _check_site(request)
                answer = await handler(request)
            except Unauthorized:
                answer = sign_in_page(request)
            except RequestValidationError:
                answer = _refused(request, Invalid("That request is not one this page makes."))
            except QuothError as error:
                answer = _refused(request, error)
            answer.headers.update(_HEADERS)
            answer.headers.setdefault("Cache-Control", "no-store")
            return answer

        return handle


def new_router() -> APIRouter:
    return APIRouter(route_class=_Guarded, include_in_schema=False)


def _refused(request: Request, error: QuothError) -> Response:
    return render(request, "refused", answer_to(error).status_code, message=str(error))


def _check_site(request: Request) -> None:
    entrance, host = entrance_of(request), request.headers.get("host", "")
    own = entrance.service.url
    # A server is known by names that it cannot list, and its cookie goes to no other.
    if entrance.local and host not in (urlsplit(own).netloc, f"localhost:{urlsplit(own).port}"):
        raise Forbidden(f"This page answers only at {own}.")
    if request.headers.get("origin", own) not in (own, f"{request.url.scheme}://{host}"):
        raise Forbidden(f"That request came from another site. Start again at {own}.")


async def _visit(request: Request) -> AsyncIterator[WebRequest]:
    entrance = entrance_of(request)
    session = request.cookies.get(entrance.cookie, "")
    # Read before a connection is taken, so that a slow sender holds none.
    form = await request.form() if request.method == "POST" else None
    async with entrance.service.lend() as db:
        visitor = await to_thread.run_sync(entrance.visitor, db, session)
        proof = proof_of(session)
        if form is not None:
            if not secrets.compare_digest(str(form.get("proof")).encode(), proof.encode()):
                raise Forbidden("That form is out of date. Go back, reload the page and try again.")
            if not visitor.writes and request.url.path != "/leave":
                raise Forbidden("You signed in with a token that may only read.")
        yield WebRequest(
            request, entrance.context(db, visitor), proof, entrance.local, visitor.writes
        )
    if form is not None:
        entrance.service.written.set()


Visit = Annotated[WebRequest, Depends(_visit, scope="function")]
# A form's field. Browsers send each line break as CRLF.
Field = Annotated[str, Form(), AfterValidator(lambda text: text.replace("\r\n", "\n"))]
Offset = Annotated[int, Query(ge=0, lt=2**62)]
