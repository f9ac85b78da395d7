"""Tying memories to the project's files: anchors, and facts that code can check."""

from __future__ import annotations

from quoth.access.policy import may_change
from quoth.evidence import facts, files
from quoth.evidence.delivery import anchors_of, recheck, target_of
from quoth.evidence.tying import anchors_at, retie, set_anchors
from quoth.memories.read import in_status
from quoth.memories.write import draft, store_memories
from quoth.model.errors import Invalid
from quoth.model.ids import short
from quoth.store import ledger, reads, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory


def anchor(ctx: Context, id: str, targets: Sequence[str] = (), *, remove: bool = False) -> Memory:
    """Tie a memory to more files or symbols, or with `remove` untie it from some or all.

    With no targets its anchors are taken anew, which says that it holds for today's code.
    """
    memory = in_status(ctx, id, "live", "pending")  # or a new anchor would be grounds to reopen
    if memory.colleague:
        raise Invalid(f"Only its author can anchor {short(memory.id)}. Supersede it instead.")
    if memory.project not in roster.aliases(ctx.db, [ctx.project or ""]):
        raise Invalid(f"{short(memory.id)} is of another project. Run this in that one's folder.")
    if targets and not remove:
        retie(ctx, memory, anchors_at(ctx, targets))
        return memory
    if not may_change(ctx, memory, "anchor"):
        ctx.caller.require_person("renew or remove the anchors of this memory")
    tied = anchors_of(memory, ledger.events_on(ctx.db, memory.id))
    names = [target_of(now) for now in recheck(ctx, [memory])[memory.id].anchors]
    if not names:
        raise Invalid("It has no anchor yet. Give it a PATH or a PATH::SYMBOL.")
    if unknown := set(targets) - set(names):
        raise Invalid(f"It is not tied to {min(unknown)}, but to {', '.join(names)}. Name those.")
    kept = [old for name, old in zip(names, tied, strict=True) if targets and name not in targets]
    set_anchors(ctx, memory, kept if remove else anchors_at(ctx, names))
    return memory


def add_fact(
    ctx: Context, path: str, key: str = "", value: str | None = None, *, line: str = ""
) -> Memory:
    """Store what a file says at a key, or that it has a line. Raises Invalid if it does not."""
    return store_facts(ctx, [draft_fact(ctx, path, key, value, line=line)])[0]


def draft_fact(
    ctx: Context, path: str, key: str, value: str | None, *, line: str, **fields: Any
) -> Memory:
    root = files.project_root(ctx)
    claim = facts.establish(root, files.resolve(ctx, path), key=key, value=value, line=line)
    data = {"fact": claim, "files": [claim["path"]]}
    return draft(ctx, facts.wording(claim), "fact", trust="verified", data=data, **fields)


def store_facts(ctx: Context, drafts: Sequence[Memory]) -> list[Memory]:
    """Store facts. A key's new value takes the place of its old one."""
    stored = []
    with ctx.db:
        known = reads.memories(ctx.db, ctx.view, kinds=["fact"]) if drafts else []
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
    return tuple(memory.data["fact"].get(name) for name in ("path", "key", "line"))
