"""Taking back an approval or a rejection. Later events do it, so the history keeps both."""

from quoth.access.context import Context
from quoth.access.policy import require_say
from quoth.access.team_rights import require_team_right
from quoth.errors import Invalid
from quoth.ledger import state
from quoth.ledger.payloads import EventMeta
from quoth.ledger.records import Event, Memory, short
from quoth.ledger.store import writes
from quoth.memories.lifecycle import EVENTS
from quoth.memories.read import get_memory

_UNDONE = "the review was undone"
_UNTOUCHED = {"life": "reopened", "pin": "unpinned"}  # what stands for a slot with no event


def decision_on(ctx: Context, proposal: Memory) -> Event | None:
    """The approval or rejection that stands. An edit is a rejection `by` the person's words."""
    decision = _standing(ctx, proposal.id, "review")
    return decision if decision and decision.kind != "held" else None


def undo_review(ctx: Context, id: str) -> Memory:
    """Make a proposal wait again, and put back what its approval replaced, shared or did."""
    with ctx.db:
        proposal = get_memory(ctx, id)
        require_say(ctx, proposal, "undo a review")
        require_team_right(ctx, proposal)
        if not (decision := decision_on(ctx, proposal)):
            raise Invalid(f"{short(proposal.id)} has no approval or rejection to undo.")
        if "by" in decision.meta:
            edited = get_memory(ctx, decision.meta["by"])
            _take_out_of_effect(ctx, edited)
            _add(ctx, edited.id, "closed")
        elif decision.kind == "approved" and "proposes" in proposal.meta:
            _take_back_action(ctx, proposal, decision)
        elif decision.kind == "approved":
            _take_out_of_effect(ctx, proposal)
        _add(ctx, proposal.id, "held")
        waiting = get_memory(ctx, proposal.id)
    ctx.wake_worker()
    return waiting


def _take_out_of_effect(ctx: Context, memory: Memory) -> None:
    if memory.status != "live":
        raise _moved_on(memory.id)
    for old in filter(None, (memory.subject, *memory.meta.get("also_replaces", ()))):
        if (change := _standing(ctx, old, "life")) and change.meta.get("by") == memory.id:
            _revert(ctx, old, change)
    for target in sorted(set(memory.readers) - set(memory.audience)):
        _add(ctx, memory.id, "unshared", {"target": target})
    if memory.pinned:
        _add(ctx, memory.id, "unpinned")


def _take_back_action(ctx: Context, proposal: Memory, approval: Event) -> None:
    target, action = (proposal.meta["proposes"][part] for part in ("target", "action"))
    change = _standing(ctx, target, state.slot_of(EVENTS[action]))
    if not change or (change.kind, change.author) != (EVENTS[action], approval.author):
        raise _moved_on(target)
    _revert(ctx, target, change)
    _add(ctx, proposal.id, "reopened")


def _revert(ctx: Context, subject: str, change: Event) -> None:
    """Write again what stood in a change's slot before it."""
    slot = state.slot_of(change.kind)
    followed = [e for e in writes.events_on(ctx.db, subject) if e.id in change.follows]
    before = state.winners(followed).get(slot)
    meta: EventMeta = {"by": before.meta["by"]} if before and "by" in before.meta else {}
    _add(ctx, subject, before.kind if before else _UNTOUCHED[slot], meta)


def _standing(ctx: Context, subject: str, slot: str) -> Event | None:
    return state.winners(writes.events_on(ctx.db, subject)).get(slot)


def _add(ctx: Context, subject: str, action: str, meta: EventMeta | None = None) -> None:
    writes.add_event(ctx.db, subject, action, ctx.caller.id, text=_UNDONE, **(meta or {}))


def _moved_on(id: str) -> Invalid:
    return Invalid(f"{short(id)} has changed since that review. Change it on its own page instead.")
