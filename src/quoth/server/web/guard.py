"""What every request to the page passes: Host, Origin, the session and the CSRF token."""

import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Annotated, Any
from urllib.parse import urlsplit

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.routing import APIRoute
from pydantic import AfterValidator
from starlette.datastructures import URL
from starlette.exceptions import HTTPException

from quoth.errors import Forbidden, QuothError, Unauthorized
from quoth.server.errors import answer_to, log_fault
from quoth.server.web import once
from quoth.server.web.entrance import entrance_of, proof_of
from quoth.server.web.page import WebRequest
from quoth.server.web.problems import (
    SIGN_IN_ENDED,
    came_from,
    is_from_script,
    problem_page,
    sign_in_page,
)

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


class _Guarded(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                _check_site(request)
                # A visit ends here, before a refusal takes a connection of its own.
                async with AsyncExitStack() as request.state.held:
                    answer = await handler(request)
            except once.Repeated:
                view = URL(came_from(request)).include_query_params(done="once")
                answer = RedirectResponse(view, 303)
            except Unauthorized:
                answer = _ask_to_sign_in(request)
            except RequestValidationError:
                answer = await _refused(request, 400, "That request is not one this page makes.")
            except HTTPException as error:
                answer = await _refused(request, error.status_code, error.detail)
            except QuothError as error:
                answer = await _refused(request, answer_to(error).status_code, str(error))
            except Exception as error:
                log_fault(error)
                answer = await _refused(request, 500, "Its log says where. Try again.")
            if is_from_script(request) and answer.status_code == 303:
                answer = _for_script(answer)
            return with_policy(answer)

        return handle


def new_router() -> APIRouter:
    return APIRouter(route_class=_Guarded, include_in_schema=False)


def with_policy(answer: Response) -> Response:
    answer.headers.update(_HEADERS)
    answer.headers.setdefault("Cache-Control", "no-store")
    return answer


def handle_unknown_addresses(app: FastAPI) -> None:
    """A browser gets a page, where a program gets JSON."""

    async def handler(request: Request, error: Exception) -> Response:
        is_browser = "text/html" in request.headers.get("accept", "")
        if not is_browser or request.url.path.startswith("/api"):
            return answer_to(error)
        return with_policy(await _refused(request, 404, "There is no page at this address."))

    for status in (404, 405):
        app.add_exception_handler(status, handler)


def _for_script(redirect: Response) -> Response:
    """A script cannot read where a redirect leads without following it."""
    answer = JSONResponse({"go": redirect.headers["location"]})
    for cookie in redirect.headers.getlist("set-cookie"):
        answer.headers.append("set-cookie", cookie)
    return answer


def _ask_to_sign_in(request: Request) -> Response:
    had_session = entrance_of(request).cookie in request.cookies or request.method == "POST"
    asked = str(URL(path=request.url.path, query=request.url.query))
    then = asked if request.method == "GET" else came_from(request)
    return sign_in_page(request, SIGN_IN_ENDED if had_session else "", then)


async def _refused(request: Request, status: int, message: str) -> Response:
    with suppress(Exception):  # whatever failed may keep the frame from being drawn too
        _check_site(request)
        async with _signed_in(request) as page:
            return await to_thread.run_sync(problem_page, request, status, message, page)
    return problem_page(request, status, message)


def _check_site(request: Request) -> None:
    entrance, host = entrance_of(request), request.headers.get("host", "")
    own = entrance.service.url
    # A server is known by names that it cannot list, and its cookie goes to no other.
    if entrance.local and host not in (urlsplit(own).netloc, f"localhost:{urlsplit(own).port}"):
        raise Forbidden(f"This page answers only at {own}.")
    if request.headers.get("origin", own) not in (own, f"{request.url.scheme}://{host}"):
        raise Forbidden(f"That request came from another site. Start again at {own}.")


@asynccontextmanager
async def _signed_in(request: Request) -> AsyncIterator[WebRequest]:
    entrance = entrance_of(request)
    session = request.cookies.get(entrance.cookie, "")
    async with entrance.service.lend() as db:
        visitor = await to_thread.run_sync(entrance.visitor, db, session)
        ctx = entrance.context(db, visitor)
        yield WebRequest(request, ctx, proof_of(session), entrance.local, visitor.writes)


@asynccontextmanager
async def _visiting(request: Request) -> AsyncIterator[WebRequest]:
    if request.method != "POST":
        async with _signed_in(request) as page:
            yield page
        return
    # Read before a connection is taken, so that a slow sender holds none.
    request.state.form = form = await request.form()
    async with _signed_in(request) as page:
        if not secrets.compare_digest(str(form.get("proof")).encode(), page.proof.encode()):
            raise Forbidden("That form is from an earlier sign-in. Reload its page and try again.")
        if not page.writes and request.url.path != "/leave":
            raise Forbidden("You signed in with a token that may only read.")
        if digest := once.digest_of(request.url.path, form):
            await to_thread.run_sync(once.take, page.ctx.db, digest)
        try:
            yield page
        except Exception:
            if digest:
                await to_thread.run_sync(once.give_back, page.ctx.db, digest)
            raise
    entrance_of(request).service.written.set()


async def _visit(request: Request) -> WebRequest:
    held: AsyncExitStack = request.state.held
    return await held.enter_async_context(_visiting(request))


Visit = Annotated[WebRequest, Depends(_visit)]
# A form's field. Browsers send each line break as CRLF.
Field = Annotated[str, Form(), AfterValidator(lambda text: text.replace("\r\n", "\n"))]
Offset = Annotated[int, Query(ge=0, lt=2**62)]
