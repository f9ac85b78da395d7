"""What a person is shown when a request fails: why, what they typed, and a way on."""

import re
from typing import TypedDict
from urllib.parse import urlsplit

from fastapi import Request, Response

from quoth.server.errors import refusal
from quoth.server.web.entrance import entrance_of
from quoth.server.web.page import WebRequest, render

SIGN_IN_ENDED = "Your sign-in has ended: it expired, or its token was revoked."
_FROM = "Quoth-From"  # the view from which forms.js sends a form
_TITLES = {403: "That is not allowed", 404: "That is not here", 500: "quoth met a fault"}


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
