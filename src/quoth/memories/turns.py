"""Reading back what was said."""

from __future__ import annotations

from quoth.memories.read import get_record
from quoth.model.errors import Invalid
from quoth.store import recent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.model.records import Turn


def recent_turns(ctx: Context, limit: int, *, before: str = "") -> list[Turn]:
    """The latest turns in order, without tool steps. `before` is the id of one, to page back."""
    if limit < 0:
        raise Invalid("The number of turns cannot be negative.")
    return recent.said(ctx.db, ctx.view, limit, get_record(ctx, before) if before else None)
