"""The pages on which a person signs in and answers an app's request."""

import os
import secrets
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, unquote, urlencode

from anyio import to_thread
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from fastapi import APIRouter, Cookie, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from httpx2 import HTTPError
from jinja2 import Environment, PackageLoader, StrictUndefined
from mcp.server.auth.provider import construct_redirect_uri

from quoth.access.gate import PERSON
from quoth.access.roster import accounts
from quoth.access.roster.accounts import (
    READ,
    WRITE,
    create_token,
    derive_token,
    find_account,
    github_accounts,
    look_up,
    verify_token,
)
from quoth.access.scopes import account_name
from quoth.errors import Forbidden, Invalid, NotFound, QuothError, Unavailable
from quoth.ledger.store.database import Database
from quoth.ledger.store.tokens import Token
from quoth.ledger.times import DAY
from quoth.server.auth import Serving
from quoth.server.errors import answer_to
from quoth.server.oauth.provider import REQUEST_SECONDS, close_request, find_request
from quoth.server.service import Service
from quoth.server.web.entrance import open_session
from quoth.server.web.guard import sign_in_page, with_policy
from quoth.server.web.sign_in import signed_in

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


# The pages that a person sees while an app connects.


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


# Signing in to answer one app's request: through GitHub, or with a person's token.


_SITE, _API = "https://github.com", "https://api.github.com"
_PATIENCE_SECONDS = 8

CONSENT_COOKIE = "quoth_consent"
PAGE = "page"  # in place of an app's request: the person wants the web page
CALLBACK_PATH = "/oauth/github/callback"

router = APIRouter(prefix="/oauth", route_class=PageRoute, include_in_schema=False)


@dataclass(frozen=True)
class GitHub:
    """The server's GitHub OAuth app. It asks for no scope, and keeps no GitHub token."""

    client_id: str
    client_secret: str
    site: str
    callback: str

    @classmethod
    def from_environment(cls, callback: str) -> Self | None:
        id, secret, site = (
            os.environ.get(f"QUOTH_GITHUB_{name}", "").strip()
            for name in ("CLIENT_ID", "CLIENT_SECRET", "URL")
        )
        if bool(id) != bool(secret):
            raise Invalid("Set both QUOTH_GITHUB_CLIENT_ID and QUOTH_GITHUB_CLIENT_SECRET.")
        return cls(id, secret, site.rstrip("/") or _SITE, callback) if id else None

    def sign_in_url(self, state: str, verifier: str) -> str:
        with self._client() as client:
            endpoint = f"{self.site}/login/oauth/authorize"
            return client.create_authorization_url(endpoint, state, verifier)[0]

    def account_id(self, code: str, verifier: str) -> str:
        api = _API if self.site == _SITE else f"{self.site}/api/v3"  # GitHub Enterprise Server
        try:
            with self._client() as client:
                endpoint = f"{self.site}/login/oauth/access_token"
                client.fetch_token(endpoint, code=code, code_verifier=verifier)
                return str(int(client.get(f"{api}/user").raise_for_status().json()["id"]))
        except AuthlibBaseError as error:
            raise Invalid(f"GitHub refused the sign-in ({error.error}). Try again.") from error
        except (HTTPError, ValueError, KeyError) as error:
            raise Unavailable("GitHub did not say who you are. Try again later.") from error

    def _client(self) -> OAuth2Client:
        return OAuth2Client(
            self.client_id,
            self.client_secret,
            token_endpoint_auth_method="client_secret_post",
            redirect_uri=self.callback,
            code_challenge_method="S256",
            timeout=_PATIENCE_SECONDS,
        )


@router.post("/token-sign-in")
async def with_token(
    service: Serving, request: Annotated[str, Form()], token: Annotated[str, Form()] = ""
) -> Response:
    def sign_in(db: Database) -> str:
        find_request(db, request)
        own = verify_token(db, token)
        if (own.role, own.scope) != (PERSON, WRITE):
            raise Forbidden("Only a person's own token with the scope `write` can let an app in.")
        details = {"request": request, "through": own.family}
        return derive_token(db, own, "consent", REQUEST_SECONDS, details=details)

    return _to_consent(service, request, await service.run(sign_in))


@router.get("/github")
def to_github(http: Request, service: Serving, request: str, then: str = "") -> Response:
    """`then` is the view to open afterwards, for a sign-in to the web page."""
    state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
    answer = RedirectResponse(_github(http).sign_in_url(state, verifier), 303)
    # Quoting leaves a real request's id as it is. A cookie cannot hold a control character.
    _set_cookie(
        service,
        answer,
        "quoth_github",
        f"{state}.{verifier}.{quote(request)}.{quote(then, safe='')}",
    )
    return answer


@router.get("/github/callback")
async def from_github(
    http: Request,
    service: Serving,
    quoth_github: Annotated[str, Cookie()] = "",
    state: str = "",
    code: str = "",
) -> Response:
    expected, verifier, request, then, *_ = [*quoth_github.split(".", 3), "", "", ""]
    # Someone whose cookie is gone was not seen to come from an app.
    for_page = request in (PAGE, "")
    again = "Try again." if for_page else "Connect again from the app."

    def sign_in(db: Database, id: str) -> str:
        if not (name := github_accounts(db).get(id)):
            raise Forbidden(
                f"GitHub account {id} may not sign in here. The server's operator can allow it "
                f"with `quoth github allow {id} --person NAME`."
            )
        if for_page:
            return open_session(db, find_account(db, name), f"github:{id}")
        details = {"request": request, "through": f"github:{id}"}
        guild, days = find_account(db, name), REQUEST_SECONDS / DAY
        return create_token(db, guild, kind="consent", days=days, details=details)[0]

    try:
        if not state or not secrets.compare_digest(state.encode(), expected.encode()):
            raise Forbidden(f"This sign-in did not begin in this browser. {again}")
        if not code:
            raise Invalid(f"GitHub did not sign you in. {again}")
        id = await to_thread.run_sync(_github(http).account_id, code, verifier)
        secret = await service.run(lambda db: sign_in(db, id))
    except QuothError as error:
        if not for_page:
            raise
        status = answer_to(error).status_code
        return with_policy(sign_in_page(http, str(error), unquote(then), status))
    if for_page:
        answer = signed_in(http, secret, unquote(then))
    else:
        answer = _to_consent(service, request, secret)
    answer.delete_cookie("quoth_github", "/oauth")
    return answer


def _github(http: Request) -> GitHub:
    github: GitHub | None = http.app.state.github
    if not github:
        raise NotFound("This server has no GitHub app. Sign in with a quoth token.")
    return github


def _to_consent(service: Service, request: str, secret: str) -> Response:
    answer = RedirectResponse(f"/oauth/consent?{urlencode({'request': request})}", 303)
    _set_cookie(service, answer, CONSENT_COOKIE, secret)
    return answer


def _set_cookie(service: Service, answer: Response, name: str, value: str) -> None:
    secure = service.url.startswith("https:")
    answer.set_cookie(name, value, REQUEST_SECONDS, path="/oauth", secure=secure, httponly=True)


# The consent page. It is shown for every request, and no earlier answer skips it.


_CODE_SECONDS = 300
Secret = Annotated[str, Cookie(alias=CONSENT_COOKIE)]


@router.get("/consent")
async def ask(http: Request, service: Serving, request: str, secret: Secret = "") -> Response:
    def render(db: Database) -> Response:
        asking = find_request(db, request)
        if not (person := _signed_in(db, secret, request)):
            return page("sign_in", asking=asking, request=request, github=http.app.state.github)
        ctx = service.context(db, person)
        return page(
            "consent",
            asking=asking,
            request=request,
            proof=person.id,
            account=account_name(db, person.person),
            projects=accounts.own_projects(ctx),
            cleared=accounts.cleared_projects(ctx, asking.client_name),
        )

    return await service.run(render)


@router.post("/consent")
async def answer(
    service: Serving,
    request: Annotated[str, Form()],
    proof: Annotated[str, Form()],
    decision: Annotated[Literal["allow", "deny"], Form()],
    project: Annotated[list[str], Form(default_factory=list)],
    agent: Annotated[str, Form()] = "",
    scope: Annotated[str, Form()] = READ,
    secret: Secret = "",
) -> Response:
    def decide(db: Database) -> str:
        with db:
            asking, person = find_request(db, request), _signed_in(db, secret, request)
            if not person or proof != person.id:
                raise Forbidden("This answer did not come from the consent page. Connect again.")
            close_request(db, request)
            back = str(asking.redirect_uri)
            if decision == "deny":
                return construct_redirect_uri(back, error="access_denied", state=asking.state)
            ctx = service.context(db, person)
            details = asking.model_dump(mode="json", exclude={"state", "scopes", "client_name"})
            code, _ = create_token(
                db,
                ctx.guild,
                agent=accounts.admit_agent(ctx, agent, set(project)),
                scope=WRITE if scope == WRITE and WRITE in (asking.scopes or ()) else READ,
                days=_CODE_SECONDS / DAY,
                name=asking.client_name,
                kind="code",
                details=details | {"through": person.details["through"]},
            )
            return construct_redirect_uri(back, code=code, state=asking.state)

    return RedirectResponse(await service.run(decide), 303, {"Cache-Control": "no-store"})


def _signed_in(db: Database, secret: str, request: str) -> Token | None:
    token = look_up(db, secret)
    fits = token and (token.kind, token.state) == ("consent", "valid")
    return token if token and fits and token.details["request"] == request else None
