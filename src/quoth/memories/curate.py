"""Curation: which of a project's memories are worth offering to the other agents."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.scopes import scope_pair
from quoth.errors import Invalid
from quoth.ledger.kinds import CURATED
from quoth.ledger.records import Memory
from quoth.ledger.store import roster
from quoth.memories.read import list_memories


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
