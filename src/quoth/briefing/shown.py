"""Which memories a session's agent has in its context, by id."""

from __future__ import annotations

from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from quoth.access.context import Context

_MOST = 400


def shown(ctx: Context) -> list[str]:
    return list(local.get(ctx.db, f"shown:{ctx.session}", ())) if ctx.session else []


def note_shown(
    ctx: Context, ids: Sequence[str], *, fresh: bool = False, gone: Collection[str] = ()
) -> None:
    """`fresh` is for a context that was cleared or compacted; `gone` were withdrawn from it."""
    if not ctx.session:
        return
    with ctx.db:
        before = shown(ctx)
        kept = [] if fresh else [id for id in before if id not in gone]
        if (now := list(dict.fromkeys([*kept, *ids]))[-_MOST:]) != before:
            local.put(ctx.db, f"shown:{ctx.session}", now)
