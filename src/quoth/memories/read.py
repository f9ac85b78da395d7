"""Getting memories and turns, by id or by list."""

from __future__ import annotations

from quoth.access.policy import TeamRights
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.ledger import state
from quoth.ledger.kinds import KINDS, OPEN_WORK
from quoth.ledger.records import STATUSES, Memory, Recheck, short
from quoth.ledger.store import memories, reads, turns, writes
from quoth.memories.evidence.quotes import in_context
from quoth.memories.evidence.recheck import recheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.records import Record, Turn


def get_record(ctx: Context, prefix: str) -> Record:
    """The memory or turn with this id or unique prefix. Forbidden looks just like missing."""
    prefix = prefix.strip().strip("[]#").lower()
    is_id = prefix.isascii() and prefix.isalnum()
    found = reads.by_prefix(ctx.db, ctx.readable, prefix) if is_id else []
    found = [record for record in found if isinstance(record, Memory)] or found
    if not found:
        raise NotFound(f"No memory has the id {prefix!r}. Find it with `quoth search` or `list`.")
    if len(found) > 1:
        lines = "".join(f"\n  {r.id}  {' '.join(r.text.split())[:60]}" for r in found)
        raise Ambiguous(f"{prefix!r} matches several; type more of the id:{lines}")
    return recheck(ctx, found)[0]


def get_memory(ctx: Context, prefix: str) -> Memory:
    record = get_record(ctx, prefix)
    if not isinstance(record, Memory):
        raise Invalid(f"{prefix} is a turn of a conversation. Give the id of a memory.")
    return record


def in_status(ctx: Context, prefix: str, *allowed: str) -> Memory:
    memory = get_memory(ctx, prefix)
    if memory.status not in allowed:
        raise Invalid(
            f"{short(memory.id)} is {memory.status}, not {allowed[0]}. "
            f"`quoth show {short(memory.id)}` has its history."
        )
    return memory


def list_memories(
    ctx: Context,
    *,
    kinds: Sequence[str] = (),
    status: str = "live",
    limit: int | None = None,
    before: Memory | None = None,
) -> list[Memory]:
    """Newest first, from just after `before`."""
    kinds = [kind.strip().lower() for kind in kinds]
    if unknown := set(kinds) - set(KINDS):
        raise Invalid(f"There is no kind {min(unknown)!r}. Kinds: {', '.join(KINDS)}.")
    if status not in STATUSES:
        raise Invalid(f"There is no status {status!r}. Statuses: {', '.join(STATUSES)}.")
    if limit is not None and limit < 0:
        raise Invalid("The number of memories to list cannot be negative.")
    position = (before.time, before.seq) if before else None
    found = memories.listed(
        ctx.db, ctx.searchable, kinds=kinds, status=status, limit=limit, before=position
    )
    return recheck(ctx, found)


def open_work(ctx: Context, limit: int | None = None) -> list[Memory]:
    """Newest first, but the current branch's before all others among the newest 500."""
    if limit is not None and limit < 0:
        raise Invalid("The number of memories to list cannot be negative.")
    considered = limit + 500 if limit else limit
    work = memories.listed(ctx.db, ctx.searchable, kinds=OPEN_WORK, limit=considered)
    branch = ctx.branch
    return recheck(ctx, sorted(work, key=lambda memory: memory.branch != branch)[:limit])


def describe(ctx: Context, prefix: str) -> dict[str, Any]:
    """A memory or turn with its history."""
    record = get_record(ctx, prefix)
    events = list(filter(TeamRights(ctx).may_see, writes.events_on(ctx.db, record.id)))
    successors = reads.by_ids(ctx.db, ctx.readable, state.successors(events))
    return {
        **record.to_json(),
        "evidence": in_context(ctx, record) if isinstance(record, Memory) else [],
        "recheck": (record.recheck or Recheck()).to_json(),
        "superseded_by": [successor.id for successor in successors],
        "conflict": len(successors) > 1,
        "history": [event.to_json() for event in events if not event.forgotten],
    }


def recent_turns(ctx: Context, limit: int, *, before: str = "") -> list[Turn]:
    """The latest turns in order, without tool steps. `before` is the id of one, to page back."""
    if limit < 0:
        raise Invalid("The number of turns cannot be negative.")
    return turns.said(ctx.db, ctx.searchable, limit, get_record(ctx, before) if before else None)
