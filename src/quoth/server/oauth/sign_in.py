"""Signing in to answer one app's request: through GitHub, or with a person's token."""

import os
import secrets
from dataclasses import dataclass
from typing import Annotated, Self
from urllib.parse import quote, unquote, urlencode

from anyio import to_thread
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from fastapi import APIRouter, Cookie, Form, Request, Response
from fastapi.responses import RedirectResponse
from httpx2 import HTTPError

from quoth.access.gate import PERSON
from quoth.access.roster.accounts import (
    WRITE,
    create_token,
    derive_token,
    find_account,
    github_accounts,
    verify_token,
)
from quoth.errors import Forbidden, Invalid, NotFound, QuothError, Unavailable
from quoth.ledger.store.database import Database
from quoth.ledger.times import DAY
from quoth.server.auth import Serving
from quoth.server.errors import answer_to
from quoth.server.oauth.clients import REQUEST_SECONDS, find_request
from quoth.server.oauth.pages import PageRoute
from quoth.server.service import Service
from quoth.server.web.entrance import open_session
from quoth.server.web.guard import with_policy
from quoth.server.web.problems import sign_in_page
from quoth.server.web.sign_in import signed_in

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
