"""Scopes: the names by which people and agents ask for an audience."""

from __future__ import annotations

from quoth.model.audience import PUBLIC, pair, unpair
from quoth.model.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context

SCOPES = ("private", "person", "person-project", "chat", "chat-project", "project", "guild")


def scope_pair(ctx: Context, scope: str) -> str:
    key, compartment = {
        "private": unpair(ctx.private),
        "person": (ctx.person, PUBLIC),
        "person-project": (ctx.person, ctx.project),
        "chat": (ctx.chat, PUBLIC),
        "chat-project": (ctx.chat, ctx.project),
        "project": (ctx.guild.id, ctx.project),
        "guild": (ctx.guild.id, PUBLIC),
    }.get(scope.strip().lower(), (None, None))
    if not key or not compartment:
        raise Invalid(f"The scope {scope!r} is not available here. Scopes: {', '.join(SCOPES)}.")
    return pair(key, compartment)
