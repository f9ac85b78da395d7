"""The memories that a session left, beside its own summaries."""

from quoth.access.context import Context
from quoth.ledger.records import Memory
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import sessions as stored_sessions

_MOST = 150


def contributed(ctx: Context, session: str) -> list[Memory]:
    """The first of them, whatever their status."""
    return stored_memories.contributed(ctx.db, ctx.searchable, session, _MOST)[0]


def count_contributed(ctx: Context, sessions: list[str]) -> dict[str, int]:
    view = ctx.searchable
    return {id: stored_memories.contributed(ctx.db, view, id, 0)[1] for id in sessions}


def left_anything(ctx: Context, session: str) -> bool:
    """Whether a turn, a summary or a memory of the session with this whole id can be read here."""
    if not session.isprintable():
        return False
    return stored_sessions.exists(ctx.db, ctx.searchable, session) or bool(
        contributed(ctx, session)
    )
