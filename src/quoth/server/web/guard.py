"""What every request to the page passes: Host, Origin, the session and the CSRF token."""

import re
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from hashlib import sha256
from typing import Annotated, Any, TypedDict
from urllib.parse import urlsplit

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Form, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.routing import APIRoute
from pydantic import AfterValidator
from starlette.datastructures import URL, FormData
from starlette.exceptions import HTTPException

from quoth.errors import Forbidden, QuothError, Unauthorized
from quoth.ledger.store import local
from quoth.ledger.store.database import Database
from quoth.server.errors import answer_to, log_fault, refusal
from quoth.server.web.entrance import entrance_of, proof_of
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

_KEY = "forms taken"
_REMEMBERED = 200

SIGN_IN_ENDED = "Your sign-in has ended: it expired, or its token was revoked."
_FROM = "Quoth-From"  # the view from which forms.js sends a form
_TITLES = {403: "That is not allowed", 404: "That is not here", 500: "quoth met a fault"}


class _Guarded(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                _check_site(request)
                # A visit ends here, before a refusal takes a connection of its own.
                async with AsyncExitStack() as request.state.held:
                    answer = await handler(request)
            except Repeated:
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
        if digest := digest_of(request.url.path, form):
            await to_thread.run_sync(take, page.ctx.db, digest)
        try:
            yield page
        except Exception:
            if digest:
                await to_thread.run_sync(give_back, page.ctx.db, digest)
            raise
    entrance_of(request).service.written.set()


async def _visit(request: Request) -> WebRequest:
    held: AsyncExitStack = request.state.held
    return await held.enter_async_context(_visiting(request))


Visit = Annotated[WebRequest, Depends(_visit)]
# A form's field. Browsers send each line break as CRLF.
Field = Annotated[str, Form(), AfterValidator(lambda text: text.replace("\r\n", "\n"))]
Offset = Annotated[int, Query(ge=0, lt=2**62)]


# A form that arrives twice, at one replica or at two, is acted on once.


class Repeated(Exception):
    """This very form has been taken already."""


def digest_of(path: str, form: FormData) -> str:
    """Empty for a form with no `once`, the random field that each showing of a form gets."""
    if not form.get("once"):
        return ""
    return sha256(ascii((path, form.multi_items())).encode()).hexdigest()[:16]


def take(db: Database, digest: str) -> None:
    with db:
        if digest in (taken := local.get(db, _KEY, [])):
            raise Repeated
        local.put(db, _KEY, [*taken[-_REMEMBERED:], digest])


def give_back(db: Database, digest: str) -> None:
    """The form was refused, so it may be tried again."""
    with db:
        local.put(db, _KEY, [other for other in local.get(db, _KEY, []) if other != digest])


# What a person is shown when a request fails: why, what they typed, and a way on.


class _Problem(TypedDict):
    title: str
    message: str
    typed: str
    back: str


def is_from_script(request: Request) -> bool:
    return _FROM in request.headers


def own_path(address: str) -> str:
    """The address if it is a path on this site, and else the first page."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"


def came_from(request: Request) -> str:
    """The view that a form was on."""
    if is_from_script(request):
        return own_path(request.headers[_FROM])
    try:
        address = urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return "/"
    return own_path(address.path + (f"?{address.query}" if address.query else ""))


def sign_in_page(
    request: Request, message: str = "", then: str = "", status: int = 401
) -> Response:
    """`then` is the view to open afterwards."""
    if is_from_script(request):
        return refusal(status, f"{SIGN_IN_ENDED} What you typed is kept.")
    return render(
        request,
        "sign_in",
        status,
        local=entrance_of(request).local,
        github=getattr(request.app.state, "github", None),
        message=message,
        then=own_path(then),
        typed=_typed(request),
    )


def problem_page(
    request: Request, status: int, message: str, page: WebRequest | None = None
) -> Response:
    """Inside the frame if there is a signed-in `page`. The script shows it beside the form."""
    if is_from_script(request):
        return refusal(status, message.replace("`", ""))
    is_form = request.method == "POST"
    problem: _Problem = {
        "title": _TITLES.get(status, "That was not done" if is_form else "That cannot be shown"),
        "message": message,
        "typed": _typed(request),
        "back": came_from(request) if is_form else "",
    }
    answer = page.show("refused", **problem) if page else render(request, "refused", **problem)
    answer.status_code = status
    return answer


def _typed(request: Request) -> str:
    form = getattr(request.state, "form", {})
    return str(form.get("text") or form.get("reason") or "")
