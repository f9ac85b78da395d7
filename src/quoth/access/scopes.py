"""Scopes: the names by which people and agents ask for an audience."""

from __future__ import annotations

from quoth.access.colleagues import team_pairs
from quoth.model.audience import PUBLIC, pair, unpair
from quoth.model.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context

SCOPES = ("private", "person", "person-project", "chat", "chat-project", "project", "guild", "team")


def audience_for(ctx: Context, scope: str) -> list[str]:
    """Who reads a new memory. One for the guild or a team also stays in its agent's estate."""
    wide = scope.strip().lower() in ("guild", "team")
    return [scope_pair(ctx, scope), *([ctx.private] if wide else [])]


def scope_pair(ctx: Context, scope: str) -> str:
    if scope.strip().lower() == "team":
        return _team_pair(ctx)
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


def _team_pair(ctx: Context) -> str:
    pairs = team_pairs(ctx)
    if len(pairs) != 1:
        found = "several of your teams have" if pairs else "you are in no team that has"
        raise Invalid(
            f"The scope team needs one team, and {found} this project. See `quoth team list`."
        )
    return pairs[0]
