"""Review, sharing and curation: what only a person decides."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.policy import require_say, require_team_right
from quoth.access.scopes import NOT_FOR_TEAMS, is_for_teams, scope_pair
from quoth.errors import Forbidden, Invalid
from quoth.ledger import state
from quoth.ledger.kinds import CURATED
from quoth.ledger.payloads import EventMeta
from quoth.ledger.records import Event, Memory, short
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import reads, roster, writes
from quoth.ledger.text import without_hidden
from quoth.memories import blocks
from quoth.memories.lifecycle import EVENTS, carry_out
from quoth.memories.read import get_memory, in_status, list_memories
from quoth.memories.write import draft, store_memories, take_effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


_UNDONE = "the review was undone"
_UNTOUCHED = {"life": "reopened", "pin": "unpinned"}  # what stands for a slot with no event


def waiting(ctx: Context, limit: int | None = None, before: Memory | None = None) -> list[Memory]:
    """Pending memories, newest first. A person has one queue for all their projects."""
    position = (before.time, before.seq) if before else None
    return stored_memories.listed(
        ctx.db, ctx.readable, status="pending", limit=limit, before=position
    )


def count_waiting(ctx: Context) -> int:
    return sum(stored_memories.count_memories(ctx.db, ctx.readable, "pending").values())


def would_reach(memory: Memory) -> list[str]:
    return sorted({*memory.readers, *memory.meta.get("shares", ())})


def target_of(memory: Memory) -> str | None:
    """The memory that a proposal replaces or acts on."""
    target: str | None = memory.meta.get("proposes", {}).get("target")
    return target or memory.subject


def approve(ctx: Context, id: str, *, shown: str | None = None, edit: str | None = None) -> Memory:
    """Make a proposal live. `shown` is the text that the person saw, and must be its text.

    With `edit`, the person's words go live in its place, and that memory is returned.
    """
    ctx.caller.require_person("approve a proposal")
    with ctx.db:
        memory = in_status(ctx, id, "pending")
        require_say(ctx, memory, "approve a proposal")
        if shown is not None and shown.split() != memory.text.split():
            raise Invalid(f"That is not the text of {short(memory.id)}. See `quoth pending` again.")
        _require_shares(ctx, memory)
        _require_target(ctx, memory)
        if edit is not None and without_hidden(edit).strip() != memory.text:
            return _approve_edited(ctx, memory, edit, memory.subject)
        writes.add_event(ctx.db, memory.id, "approved", ctx.caller.id)
        (carry_out if "proposes" in memory.meta else take_effect)(ctx, memory)
        approved = get_memory(ctx, memory.id)
    ctx.wake_worker()
    return approved


def is_outdated(ctx: Context, proposal: Memory) -> bool:
    """Whether what a proposal would change has been replaced or is gone."""
    if not (id := target_of(proposal)):
        return False
    target = reads.by_ids(ctx.db, ctx.readable, [id])
    return not (target and (proposal.kind == "block" or target[0].status in ("live", "closed")))


def newer_target(ctx: Context, proposal: Memory) -> Memory | None:
    """The memory that has since taken the place of the one that a proposal would replace."""
    from quoth.memories.browsing import get_memories, lineage  # which a hook should not load

    for target in get_memories(ctx, [proposal.subject or ""]):
        later = (memory for memory, _ in lineage(ctx, target) if memory.seq > target.seq)
        return next((memory for memory in later if memory.status in ("live", "closed")), None)
    return None


def approve_outdated(ctx: Context, id: str, text: str, instead_of: str | None) -> Memory:
    """Make an outdated proposal's words live as the person's, replacing its `newer_target`.

    `instead_of` is the id of that memory as the person saw it, or None if there was none.
    """
    with ctx.db:
        memory = in_status(ctx, id, "pending")
        require_say(ctx, memory, "approve a proposal")
        _require_shares(ctx, memory)
        newer = newer_target(ctx, memory)
        if not is_outdated(ctx, memory) or (newer and newer.id) != instead_of:
            raise Invalid("What this would replace has changed again. Look at it once more.")
        if newer:
            require_team_right(ctx, newer)
        return _approve_edited(ctx, memory, text, instead_of)


def reject(ctx: Context, id: str, reason: str = "") -> Memory:
    """Turn a proposal down. The same one is refused from then on."""
    ctx.caller.require_person("reject a proposal")
    with ctx.db:
        memory = in_status(ctx, id, "pending", "rejected")
        require_say(ctx, memory, "reject a proposal")
        if memory.status == "pending":
            writes.add_event(ctx.db, memory.id, "rejected", ctx.caller.id, text=reason)
        return get_memory(ctx, memory.id)


def share(ctx: Context, ids: Sequence[str], scope: str = "guild") -> list[Memory]:
    """Widen the audience of live memories, all or none. Their turns stay where they are."""
    ctx.caller.require_person("share a memory")
    with ctx.db:
        memories = [in_status(ctx, id, "live") for id in ids]
        for memory in memories:
            require_say(ctx, memory, "share a memory")
            require_team_right(ctx, memory)
            if memory.kind in ("letter", "block"):
                raise Invalid(f"A {memory.kind} keeps its readers. Remember its text instead.")
            if scope.strip().lower() == "team" and not is_for_teams(memory):
                raise Invalid(f"{NOT_FOR_TEAMS.capitalize()}. Remember its text instead.")
            pair = _pair_for(ctx, memory, scope)
            _require_key(ctx, pair)
            if pair not in memory.readers:
                writes.add_event(ctx.db, memory.id, "shared", ctx.caller.id, target=pair)
        shared = [get_memory(ctx, memory.id) for memory in memories]
    ctx.wake_worker()
    return shared


def unshare(ctx: Context, id: str) -> Memory:
    """Take back every share, leaving the audience that the memory was written for."""
    ctx.caller.require_person("take back a share")
    with ctx.db:
        memory = get_memory(ctx, id)
        require_say(ctx, memory, "take back a share")
        require_team_right(ctx, memory)
        if not (shares := sorted(set(memory.readers) - set(memory.audience))):
            raise Invalid(
                f"{short(memory.id)} has only the readers it was written for. "
                "Close or forget it to withdraw it."
            )
        for pair in shares:
            writes.add_event(ctx.db, memory.id, "unshared", ctx.caller.id, target=pair)
        memory.readers = memory.audience
        return memory


def _pair_for(ctx: Context, memory: Memory, scope: str) -> str:
    if scope.strip().lower() == "private":
        raise Invalid("To make a memory private again, use `quoth unshare`.")
    return scope_pair(ctx.replace(project=memory.project), scope)


def _require_key(ctx: Context, pair: str) -> None:
    if not ctx.caller.may_read([pair]):
        raise Forbidden("You are not in that audience, so you cannot share with it.")


def _require_shares(ctx: Context, proposal: Memory) -> None:
    for pair in proposal.meta.get("shares", ()):
        _require_key(ctx, pair)


def _require_target(ctx: Context, memory: Memory) -> None:
    """The person must be able to read what is acted on, and it must not have moved on."""
    id = target_of(memory) or ""
    if is_outdated(ctx, memory):
        raise Invalid(
            f"{short(id)}, which this would change, has been replaced or is gone. "
            f"Run `quoth reject {short(memory.id)}`."
        )
    for target in reads.by_ids(ctx.db, ctx.readable, [id]):
        require_team_right(ctx, target)


def _approve_edited(ctx: Context, memory: Memory, text: str, replaced: str | None) -> Memory:
    if "proposes" in memory.meta:
        raise Invalid("This proposal is an action, with no words to edit. Approve or reject it.")
    if memory.kind == "block":
        blocks.check_size(memory.data["label"], text)
    kept = ("importance", "shares", "keeps_pin", "also_replaces")
    edited = draft(
        ctx,
        without_hidden(text),  # no one can answer for what they cannot see
        memory.kind,
        audience=memory.audience,
        project=memory.project,
        session=memory.session,
        subject=replaced,
        meta={name: value for name, value in memory.meta.items() if name in kept},
        data=memory.data,
    )
    writes.add_event(ctx.db, memory.id, "rejected", ctx.caller.id, text="edited", by=edited.id)
    return store_memories(ctx.replace(project=memory.project), [edited], merge=False)[0]


# Taking back an approval or a rejection. Later events do it, so the history keeps both.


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
    for old in memory.replaced_ids:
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


# Curation: which of a project's memories are worth offering to the other agents.


def candidates(ctx: Context, scope: str = "guild", limit: int | None = None) -> list[Memory]:
    """The project's live, unshared knowledge, rechecked. What no longer holds is left out."""
    if not ctx.project:
        raise Invalid("Curation is of one project. Run it in the project's folder.")
    project, wanted = roster.aliases(ctx.db, [ctx.project]), scope_pair(ctx, scope)
    found = [
        memory
        for memory in list_memories(ctx, kinds=CURATED)
        if memory.project in project and wanted not in memory.readers
    ][:limit]
    return [memory for memory in found if memory.trust != "withdrawn"]


def picked(answer: str, count: int) -> list[int]:
    """The positions, from 0, that an answer such as `1 3-5` or `all` names."""
    if answer.strip().lower() == "all":
        return list(range(count))
    chosen: list[int] = []
    for part in answer.replace(",", " ").split():
        first, _, last = part.partition("-")
        ends = [first, last or first]
        if not all(map(str.isdecimal, ends)) or not 1 <= int(first) <= int(ends[1]) <= count:
            raise Invalid(f"{part!r} is not a number or range within 1-{count}. Pick again.")
        chosen += range(int(first) - 1, int(ends[1]))
    return sorted(set(chosen))
