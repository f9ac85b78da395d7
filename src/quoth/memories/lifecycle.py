"""Closing, reopening, superseding and pinning. A memory's text never changes."""

from __future__ import annotations

from quoth.memories.read import get_memory
from quoth.memories.write import draft, store_memories
from quoth.model.errors import Invalid
from quoth.model.ids import short
from quoth.store import ledger
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory


def close(ctx: Context, id: str, reason: str = "") -> Memory:
    with ctx.db:
        memory = _in_status(ctx, id, "live", "closed")
        if "check" in memory.data:
            ctx.caller.require_person("lift a rule that binds")
        return memory if memory.status == "closed" else _happen(ctx, memory, "closed", reason)


def reopen(ctx: Context, id: str, reason: str = "", quote: str = "") -> Memory:
    memory = _in_status(ctx, id, "closed", "live")
    if memory.status == "live":
        return memory
    grounds = load("quoth.evidence.grounds:grounds_to_reopen")(ctx, memory, quote)
    return _happen(ctx, memory, "reopened", reason, grounds)


def pin(ctx: Context, id: str, pinned: bool = True) -> Memory:
    with ctx.db:
        memory = _in_status(ctx, id, "live")
        action = "pinned" if pinned else "unpinned"
        return memory if memory.pinned == pinned else _happen(ctx, memory, action)


def supersede(ctx: Context, id: str, text: str) -> Memory:
    """Replace a memory with a new one for the same readers. Returns the new one."""
    with ctx.db:
        old = _in_status(ctx, id, "live", "closed")
        kept = {name: old.data[name] for name in ("tags", "label", "check") if name in old.data}
        new = draft(
            ctx,
            text,
            old.kind,
            subject=old.id,
            audience=old.readers,
            project=old.project,
            meta={"importance": old.importance},
            data=kept | ({"branch": ctx.branch} if ctx.branch else {}),
        )
        [stored] = store_memories(ctx, [new])
        return pin(ctx, stored.id) if old.pinned and stored.status == "live" else stored


def _in_status(ctx: Context, id: str, *allowed: str) -> Memory:
    memory = get_memory(ctx, id)
    if memory.status not in allowed:
        raise Invalid(
            f"{short(memory.id)} is {memory.status}, not {allowed[0]}. "
            f"`quoth show {short(memory.id)}` has its history."
        )
    return memory


def _happen(
    ctx: Context, memory: Memory, action: str, reason: str = "", data: dict[str, Any] | None = None
) -> Memory:
    ledger.happen(
        ctx.db, memory.id, action, ctx.caller.id, text=reason, data=data, session=ctx.session
    )
    return get_memory(ctx, memory.id)
