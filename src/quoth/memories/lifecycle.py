"""Closing, reopening, superseding and pinning. A memory's text never changes.

What an agent may not do itself becomes a proposal, which is returned in the memory's place.
"""

from __future__ import annotations

from quoth.access.policy import may_change, require_team_right
from quoth.access.scopes import correction_place
from quoth.errors import Forbidden
from quoth.ledger.records import Recheck, short
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import roster, writes
from quoth.ledger.store.turns import latest_turns
from quoth.memories.evidence.anchors.attach import carry_anchors
from quoth.memories.evidence.quotes import find_quote
from quoth.memories.evidence.recheck import UNCHECKED
from quoth.memories.read import get_memory, in_status
from quoth.memories.write import draft, refuse_special, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.payloads import Data, EventMeta
    from quoth.ledger.records import Memory


# action: the event that carries it out
EVENTS = {
    "close": "closed",
    "reopen": "reopened",
    "pin": "pinned",
    "unpin": "unpinned",
    "supersede": "superseded",
}

_WITNESSES = ("user", "tool")  # an agent's own say-so is what needs the evidence
_TURNS = 2000
_KEPT = ("tags", "check", "branch")  # what a correction takes over as it is


def close(ctx: Context, id: str, reason: str = "") -> Memory:
    with ctx.db:
        memory = in_status(ctx, id, "live", "closed")
        return memory if memory.status == "closed" else _change(ctx, memory, "close", reason)


def reopen(ctx: Context, id: str, reason: str = "", quote: str = "") -> Memory:
    memory = in_status(ctx, id, "closed", "live")
    if memory.status == "live":
        return memory

    evidence = evidence_to_reopen(ctx, memory, quote)
    return _change(ctx, memory, "reopen", reason, evidence)


def pin(ctx: Context, id: str, pinned: bool = True) -> Memory:
    with ctx.db:
        memory = in_status(ctx, id, "live")
        action = "pin" if pinned else "unpin"
        return memory if memory.pinned == pinned else _change(ctx, memory, action)


def supersede(ctx: Context, id: str, text: str, *, only_propose: bool = False) -> Memory:
    """Replace a memory with a new one for the same readers, files and branch, and return it.

    A session's checkpoint stays, since briefings know the session by it. The new words become
    that session's summary, which leads its lines.
    """
    with ctx.db:
        old = in_status(ctx, id, "live", "closed")
        refuse_special(old.kind)
        require_team_right(ctx, old)
        kept = {name: value for name, value in old.data.items() if name in _KEPT}
        if old.colleague:  # its check was never shown as one that would bind the caller
            kept.pop("check", None)
        flags = {"keeps_pin": old.pinned, "pending": only_propose}
        project, audience = correction_place(ctx, old)
        session = old.session if old.kind == "summary" and not old.colleague else ctx.session
        replaced = [old]
        if session and "recap" in old.data:
            replaced = stored_memories.session_summary(ctx.db, ctx.readable, session)
        new = draft(
            ctx,
            text,
            old.kind,
            subject=replaced[0].id if replaced else None,
            session=session,
            audience=audience,
            project=project,
            meta={"importance": old.importance} | {name: True for name in flags if flags[name]},
            data=kept,
        )
        is_here = ctx.project in roster.aliases(ctx.db, [project or ""])
        carry_anchors(ctx, old, new, is_here=is_here)
        return store_memories(ctx, [new], anchored=True)[0]


def _change(
    ctx: Context, memory: Memory, action: str, reason: str = "", data: Data | None = None
) -> Memory:
    require_team_right(ctx, memory)
    if not may_change(ctx, memory, action):
        return propose(ctx, action, memory, reason, data=data or {})
    writes.add_event(
        ctx.db,
        memory.id,
        EVENTS[action],
        ctx.caller.id,
        text=reason,
        data=data,
        session=ctx.session,
    )
    return get_memory(ctx, memory.id)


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
    successor: EventMeta = {"by": proposes["by"]} if "by" in proposes else {}
    writes.add_event(
        ctx.db,
        proposes["target"],
        EVENTS[proposes["action"]],
        person,
        text=proposal.data.get("reason", ""),
        session=proposal.session,
        **successor,
    )
    writes.add_event(ctx.db, proposal.id, "closed", person, text="carried out")


def evidence_to_reopen(ctx: Context, memory: Memory, quote: str = "") -> Data:
    """The evidence, for the event's data. Raises Forbidden if there is none."""
    if ctx.caller.is_person:
        return {}
    if quote:
        closed = [e for e in writes.events_on(ctx.db, memory.id) if e.kind == "closed"][-1]
        turns = latest_turns(ctx.db, ctx.searchable, _WITNESSES, after=closed.seq, limit=_TURNS)
        since = [turn for turn in reversed(turns) if turn.time >= closed.time]
        if found := find_quote(quote, since, _WITNESSES):
            return {"evidence": [found.evidence(ctx.guild.machine)]}
    check = memory.recheck or Recheck()
    holding = [anchor for anchor in check.anchors if anchor["state"] == "unchanged"]
    if holding or ("fact" in memory.data and not check.stale and UNCHECKED not in check.labels):
        return {"holding": [*holding] or [memory.data["fact"]]}
    raise Forbidden(
        "Reopening needs evidence: an anchor that still holds, or --quote with words that the "
        "user or a tool said after it was closed. "
        f"Or ask the user to run `quoth reopen {short(memory.id)}`."
    )
