"""The consent page. It is shown for every request, and no earlier answer skips it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Cookie, Form, Request, Response
from fastapi.responses import RedirectResponse
from mcp.server.auth.provider import construct_redirect_uri

from quoth.access.roster import remote_agents
from quoth.access.roster.accounts import READ, WRITE, create_token, look_up
from quoth.access.scopes import account_name
from quoth.errors import Forbidden
from quoth.ledger.store.database import Database
from quoth.ledger.store.tokens import Token
from quoth.ledger.times import DAY
from quoth.server.auth import Serving
from quoth.server.oauth.clients import close_request, find_request
from quoth.server.oauth.pages import PageRoute, page
from quoth.server.oauth.sign_in import CONSENT_COOKIE

_CODE_SECONDS = 300

router = APIRouter(prefix="/oauth", route_class=PageRoute, include_in_schema=False)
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
            projects=remote_agents.own_projects(ctx),
            cleared=remote_agents.cleared_projects(ctx, asking.client_name),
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
                agent=remote_agents.admit_agent(ctx, agent, set(project)),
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
