"""Who a token says the caller is, and a person's own tokens."""

from typing import Any

from fastapi import APIRouter

from quoth.access.accounts import account_name
from quoth.access.tokens import list_tokens, revoke_token
from quoth.server.auth import Credential, Reader, Writer

router = APIRouter(prefix="/api", tags=["tokens"])


@router.get("/me")
def me(ctx: Reader, token: Credential) -> dict[str, Any]:
    """The caller's token, with its account, person and guild."""
    return {**token.to_json(), "guild": token.guild, "account": account_name(ctx.db, token.person)}


@router.get("/tokens")
def tokens(ctx: Reader) -> list[dict[str, Any]]:
    """The person's tokens and sign-ins, and those of their agents."""
    ctx.caller.require_person("list tokens")
    return [token.to_json() for token in list_tokens(ctx.db, ctx.guild.person)]


@router.delete("/tokens/{id}")
def revoke(ctx: Writer, id: str) -> dict[str, Any]:
    """End one of them."""
    ctx.caller.require_person("revoke a token")
    return revoke_token(ctx.db, id, ctx.guild.person).to_json()
