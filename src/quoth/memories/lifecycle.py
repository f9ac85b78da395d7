"""Closing, reopening, superseding and pinning. A memory's text never changes.

What an agent may not do itself becomes a proposal, which is returned in the memory's place.
"""

from __future__ import annotations

from quoth.access.policy import may_change
from quoth.memories.proposals import EVENTS, propose
from quoth.memories.read import get_memory, in_status
from quoth.memories.write import draft, refuse_special, store_memories
from quoth.store import ledger
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory


def close(ctx: Context, id: str, reason: str = "") -> Memory:
    with ctx.db:
        memory = in_status(ctx, id, "live", "closed")
        return memory if memory.status == "closed" else _change(ctx, memory, "close", reason)


def reopen(ctx: Context, id: str, reason: str = "", quote: str = "") -> Memory:
    memory = in_status(ctx, id, "closed", "live")
    if memory.status == "live":
        return memory
    grounds = load("quoth.evidence.grounds:grounds_to_reopen")(ctx, memory, quote)
    return _change(ctx, memory, "reopen", reason, grounds)


def pin(ctx: Context, id: str, pinned: bool = True) -> Memory:
    with ctx.db:
        memory = in_status(ctx, id, "live")
        action = "pin" if pinned else "unpin"
        return memory if memory.pinned == pinned else _change(ctx, memory, action)


def supersede(ctx: Context, id: str, text: str, *, only_propose: bool = False) -> Memory:
    """Replace a memory with a new one for the same readers. Returns the new one."""
    with ctx.db:
        old = in_status(ctx, id, "live", "closed")
        refuse_special(old.kind)
        kept = {name: old.data[name] for name in ("tags", "check") if name in old.data}
        if old.colleague:  # its check was never shown as one that would bind the caller
            kept.pop("check", None)
        flags = {"keeps_pin": old.pinned, "pending": only_propose}
        new = draft(
            ctx,
            text,
            old.kind,
            subject=old.id,
            audience=[pair if ctx.caller.may_read([pair]) else ctx.private for pair in old.readers],
            project=ctx.project if old.colleague else old.project,
            meta={"importance": old.importance} | {name: True for name in flags if flags[name]},
            data=kept | ({"branch": ctx.branch} if ctx.branch else {}),
        )
        return store_memories(ctx, [new])[0]


def _change(
    ctx: Context, memory: Memory, action: str, reason: str = "", data: dict[str, Any] | None = None
) -> Memory:
    if not may_change(ctx, memory, action):
        return propose(ctx, action, memory, reason, data=data or {})
    ledger.happen(
        ctx.db,
        memory.id,
        EVENTS[action],
        ctx.caller.id,
        text=reason,
        data=data,
        session=ctx.session,
    )
    return get_memory(ctx, memory.id)
