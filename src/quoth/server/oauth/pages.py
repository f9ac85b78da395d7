"""The pages that a person sees while an app connects."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined

from quoth.errors import Forbidden, QuothError
from quoth.server.errors import answer_to

_TEMPLATES = Environment(
    loader=PackageLoader("quoth.server.oauth"), autoescape=True, undefined=StrictUndefined
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def page(name: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(f"{name}.html").render(values), status, _HEADERS)


class PageRoute(APIRoute):
    """Takes forms from this site only, and shows a refusal as a page."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            own = request.app.state.service.url
            try:
                if request.method == "POST" and request.headers.get("origin", own) != own:
                    raise Forbidden(f"This form came from another site. Start again at {own}.")
                return await handler(request)
            except QuothError as error:
                return page("refused", answer_to(error).status_code, message=str(error))

        return handle
