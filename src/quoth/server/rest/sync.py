"""The routes through which clients sync."""

from typing import Annotated, Any, cast

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from quoth.server.auth import Credential, Reader, Serving, require_write
from quoth.sharing.sync import wire
from quoth.sharing.sync.serve import answer, introduce
from quoth.sharing.sync.wire import PAGE_RECORDS

router = APIRouter(prefix="/api", tags=["sync"])

Id = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
Cursor = Annotated[int, Field(ge=0, lt=2**53)]


class Exchange(BaseModel):
    client: Id = Field(description="Chosen by the client, and kept for as long as its cursors")
    serial: Cursor = Field(0, description="From the last answer")
    after: Cursor = Field(0, description="From the last answer")
    rights: str = Field("", description="From the last answer")
    people: list[Id] = Field([], max_length=10_000, description="The ids of the client's person")
    guilds: list[Id] = Field([], max_length=10_000, description="The ids of the client's guild")
    receipts: dict[str, str] = Field(
        {}, max_length=10 * PAGE_RECORDS, description="By id, for records that it hands back"
    )
    records: list[dict[str, Any]] = Field(
        [], max_length=10 * PAGE_RECORDS, description="As in the lines of `quoth export`"
    )


@router.post("/sync")
def sync(body: Exchange, ctx: Reader, token: Credential, service: Serving) -> JSONResponse:
    """Push records and pull what is new. Ask again while `more` is true.

    The answer has `records`, `refused` (reasons by id), `withdrawn` (ids no longer shared with
    you), `colleagues` (names by author), `receipts` (by id) with their `issuer`, and the next
    cursors; or only `start_over`, if the server was restored: begin again, as a new `client`.
    """
    if body.records or body.people or body.guilds:
        require_write(token)
        service.written.set()
    return JSONResponse(answer(ctx, cast("wire.Exchange", vars(body))))


@router.get("/sync/roster")
def roster(ctx: Reader) -> JSONResponse:
    """Your `person` and `guild`, and as `records` your roster, from which a sandbox starts."""
    return JSONResponse(introduce(ctx))
