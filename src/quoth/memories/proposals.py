"""Proposals to act on another memory. Each is a pending memory with `meta["proposes"]`."""

from __future__ import annotations

from quoth.memories.write import draft, store_memories
from quoth.model.ids import short
from quoth.store import ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory

# action: the event that carries it out
EVENTS = {
    "close": "closed",
    "reopen": "reopened",
    "pin": "pinned",
    "unpin": "unpinned",
    "supersede": "superseded",
}


def propose(
    ctx: Context,
    action: str,
    target: Memory,
    reason: str = "",
    *,
    by: Memory | None = None,
    **fields: Any,
) -> Memory:
    """Ask the person for an action on `target`. To supersede, `by` is the stored successor.

    `fields` are any of a record's. The reason is no part of the text, so a rejected proposal
    cannot come back under another one.
    """
    proposes = {"action": action, "target": target.id} | ({"by": by.id} if by else {})
    text = f"{action.capitalize()} {short(target.id)}" + (f" by {short(by.id)}" if by else "")
    fields["meta"] = {**fields.get("meta", {}), "proposes": proposes}
    fields["data"] = {**fields.get("data", {}), **({"reason": reason} if reason else {})}
    fields["sources"] = [*fields.get("sources", ()), target.id, *([by.id] if by else [])]
    return store_memories(ctx, [draft(ctx, text, "note", **fields)])[0]


def carry_out(ctx: Context, proposal: Memory) -> None:
    """Do what an approved proposal asks. It says nothing itself, so it is closed."""
    proposes, person = proposal.meta["proposes"], ctx.caller.id
    ledger.happen(
        ctx.db,
        proposes["target"],
        EVENTS[proposes["action"]],
        person,
        text=proposal.data.get("reason", ""),
        session=proposal.session,
        **({"by": proposes["by"]} if "by" in proposes else {}),
    )
    ledger.happen(ctx.db, proposal.id, "closed", person, text="carried out")
