"""Anchoring memories to the project's files, and facts that code can check."""

from __future__ import annotations

from quoth.access.policy import may_change, require_team_right
from quoth.errors import Invalid
from quoth.ledger.records import Recheck, short
from quoth.ledger.store import memories, roster, writes
from quoth.memories.evidence import project_files
from quoth.memories.evidence.anchors.attach import add_anchors, anchors_at, set_anchors
from quoth.memories.evidence.recheck import anchors_of, recheck, target_of
from quoth.memories.read import get_memory, in_status
from quoth.memories.write import draft, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.records import Memory


def anchor(ctx: Context, id: str, targets: Sequence[str] = (), *, remove: bool = False) -> Memory:
    """Anchor a memory to more files or symbols, or `remove` some or all of its anchors.

    With no targets its anchors are taken anew, which says that it holds for today's code.
    """
    memory = in_status(ctx, id, "live", "pending")  # or a new anchor would be grounds to reopen
    if memory.colleague:
        raise Invalid(f"Only its author can anchor {short(memory.id)}. Supersede it instead.")
    require_team_right(ctx, memory)
    if memory.project not in roster.aliases(ctx.db, [ctx.project or ""]):
        raise Invalid(f"{short(memory.id)} is of another project. Run this in that one's folder.")
    if targets and not remove:
        add_anchors(ctx, memory, anchors_at(ctx, targets))
        return get_memory(ctx, memory.id)
    if not may_change(ctx, memory, "anchor"):
        ctx.caller.require_person("renew or remove the anchors of this memory")
    anchored = anchors_of(memory, writes.events_on(ctx.db, memory.id))
    names = [target_of(now) for now in (memory.recheck or Recheck()).anchors]
    if not names:
        raise Invalid("It has no anchor yet. Give it a PATH or a PATH::SYMBOL.")
    if unknown := set(targets) - set(names):
        raise Invalid(f"It has no anchor {min(unknown)}, only {', '.join(names)}. Name those.")
    kept = [
        old for name, old in zip(names, anchored, strict=True) if targets and name not in targets
    ]
    set_anchors(ctx, memory, kept if remove else anchors_at(ctx, names))
    return get_memory(ctx, memory.id)


def add_fact(
    ctx: Context, path: str, key: str = "", value: str | None = None, *, line: str = ""
) -> Memory:
    """Store what a file says at a key, or that it has a line. Raises Invalid if it does not."""
    return recheck(ctx, store_facts(ctx, [draft_fact(ctx, path, key, value, line=line)]))[0]


def draft_fact(
    ctx: Context, path: str, key: str, value: str | None, *, line: str, **fields: Any
) -> Memory:
    from quoth.memories.evidence import facts  # slow to import, and few commands need it

    root = project_files.project_root(ctx)
    claim = facts.establish(root, project_files.resolve(ctx, path), key=key, value=value, line=line)
    data = {"fact": claim, "files": [claim["path"]]}
    return draft(ctx, facts.wording(claim), "fact", trust="verified", data=data, **fields)


def store_facts(ctx: Context, drafts: Sequence[Memory]) -> list[Memory]:
    """Store facts. A key's new value takes the place of its old one."""
    stored = []
    with ctx.db:
        known = memories.listed(ctx.db, ctx.searchable, kinds=["fact"]) if drafts else []
        by_place = {_place(m): m for m in known if "fact" in m.data and m.readers == (ctx.private,)}
        for memory in drafts:
            old = by_place.get(_place(memory))
            if not old or old.text != memory.text:
                memory.subject = old.id if old else None
                [old] = store_memories(ctx, [memory], merge=False)
                by_place[_place(memory)] = old
            stored.append(old)
    return stored


def _place(memory: Memory) -> tuple[str | None, ...]:
    fact = memory.data["fact"]
    return fact.get("path"), fact.get("key"), fact.get("line")
