"""What lets an agent reopen something that was settled."""

from __future__ import annotations

from quoth.evidence.delivery import UNCHECKED, recheck
from quoth.evidence.quotes import find_quote
from quoth.model.errors import Forbidden
from quoth.model.ids import short
from quoth.store import ledger
from quoth.store.evidence import latest_turns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory

_WITNESSES = ("user", "tool")  # an agent's own say-so is what needs the evidence
_TURNS = 2000


def grounds_to_reopen(ctx: Context, memory: Memory, quote: str = "") -> dict[str, Any]:
    """The evidence, for the event's data. Raises Forbidden if there is none."""
    if ctx.caller.is_person:
        return {}
    if quote:
        closed = [e for e in ledger.events_on(ctx.db, memory.id) if e.kind == "closed"][-1]
        turns = latest_turns(ctx.db, ctx.view, _WITNESSES, after=closed.seq, limit=_TURNS)
        since = [turn for turn in reversed(turns) if turn.time >= closed.time]
        if found := find_quote(quote, since, _WITNESSES):
            return {"evidence": [found.evidence(ctx.guild.machine)]}
    check = recheck(ctx, [memory])[memory.id]
    holding = [anchor for anchor in check.anchors if anchor["state"] == "unchanged"]
    if holding or ("fact" in memory.data and not check.stale and UNCHECKED not in check.labels):
        return {"holding": holding or [memory.data["fact"]]}
    raise Forbidden(
        "Reopening needs evidence: an anchor that still holds, or --quote with words that the "
        "user or a tool said after it was closed. "
        f"Or ask the user to run `quoth reopen {short(memory.id)}`."
    )
