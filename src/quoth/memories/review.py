"""Review and sharing: what only a person decides."""

from __future__ import annotations

from quoth.access.policy import require_say
from quoth.access.scopes import NOT_FOR_TEAMS, is_for_teams, scope_pair
from quoth.access.team_rights import require_team_right
from quoth.errors import Forbidden, Invalid
from quoth.ledger.records import short
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import reads, writes
from quoth.memories import blocks
from quoth.memories.lifecycle import carry_out
from quoth.memories.read import get_memory, in_status
from quoth.memories.write import draft, store_memories, take_effect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Memory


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
        for pair in memory.meta.get("shares", ()):
            _require_key(ctx, pair)
        _require_target(ctx, memory)
        if edit is not None and edit.split() != memory.text.split():
            return _approve_edited(ctx, memory, edit)
        writes.add_event(ctx.db, memory.id, "approved", ctx.caller.id)
        (carry_out if "proposes" in memory.meta else take_effect)(ctx, memory)
        approved = get_memory(ctx, memory.id)
    ctx.wake_worker()
    return approved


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


def _require_target(ctx: Context, memory: Memory) -> None:
    """The person must be able to read what is acted on, and it must not have moved on."""
    if not (id := target_of(memory)):
        return
    target = reads.by_ids(ctx.db, ctx.readable, [id])
    if target and (memory.kind == "block" or target[0].status in ("live", "closed")):
        require_team_right(ctx, target[0])
        return
    raise Invalid(
        f"{short(id)}, which this would change, has been replaced or is gone. "
        f"Run `quoth reject {short(memory.id)}`."
    )


def _approve_edited(ctx: Context, memory: Memory, text: str) -> Memory:
    if "proposes" in memory.meta:
        raise Invalid("This proposal is an action, with no words to edit. Approve or reject it.")
    if memory.kind == "block":
        blocks.check_size(memory.data["label"], text)
    kept = ("importance", "shares", "keeps_pin", "also_replaces")
    edited = draft(
        ctx,
        text,
        memory.kind,
        audience=memory.audience,
        project=memory.project,
        session=memory.session,
        subject=memory.subject,
        meta={name: value for name, value in memory.meta.items() if name in kept},
        data=memory.data,
    )
    writes.add_event(ctx.db, memory.id, "rejected", ctx.caller.id, text="edited", by=edited.id)
    return store_memories(ctx.replace(project=memory.project), [edited], merge=False)[0]
