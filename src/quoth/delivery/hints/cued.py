"""The memories and habits that a file, a chore or an error calls for by name. No model is asked."""

from __future__ import annotations

import os
import re

from quoth.access.scopes import team_pairs
from quoth.capture.experiences import matching
from quoth.ledger.store import hints, memories, roster
from quoth.memories.evidence.recheck import recheck

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Memory


def about_files(ctx: Context, view: list[int], paths: Sequence[str], code: str) -> list[Memory]:
    """Those anchored to these files. One on a symbol that `code` names comes first."""
    root = os.path.join(os.path.realpath(ctx.place.root), "") if ctx.place else "\0"
    inside = [path for path in map(os.path.realpath, paths) if path.startswith(root)]
    wanted = {path.removeprefix(root).replace(os.sep, "/") for path in inside}
    found = [m for path in wanted for m in hints.cued(ctx.db, view, os.path.basename(path))]
    if not (found := [memory for memory in found if _is_here(ctx, memory)]):
        return []
    words, ranked = set(re.findall(r"\w+", code)), []
    for memory in recheck(ctx, {memory.id: memory for memory in found}.values()):
        anchors = memory.recheck.anchors if memory.recheck else []
        if here := [anchor for anchor in anchors if anchor["path"] in wanted]:
            named = any((anchor["symbol"] or "").rpartition(".")[2] in words for anchor in here)
            ranked.append((not named, -memory.importance, -memory.time, memory.id, memory))
    return [entry[-1] for entry in sorted(ranked)]


def about_chores(ctx: Context, view: list[int], chores: Sequence[str]) -> list[Memory]:
    found = {m.id: m for chore in chores for m in hints.cued(ctx.db, view, f'"{chore}"')}
    bound = [
        m for m in found.values() if set(chores) & set(m.data.get("cues", {}).get("chores", ()))
    ]
    return recheck(ctx, [memory for memory in bound if _is_here(ctx, memory)])


def about_error(ctx: Context, view: list[int], command: str, output: str) -> list[Memory]:
    """The experience of this error, and the lessons that name it."""
    known = memories.listed(ctx.db, view, kinds=["experience"], limit=matching.KNOWN)
    found = list(filter(None, [matching.matching(known, command, output)]))
    if (lessons := hints.cued(ctx.db, view, '"errors":')) and matching.actions(command, output):
        seen = matching.signature(matching.ends_of(output))
        for lesson in lessons:
            errors = map(matching.signature, lesson.data.get("cues", {}).get("errors", ()))
            if any(error and error in seen for error in errors):
                found.append(lesson)
    return [memory for memory in recheck(ctx, found) if memory.trust != "withdrawn"]


def _is_here(ctx: Context, memory: Memory) -> bool:
    """Another project's paths and ways are not this one's, though the agent may read them."""
    is_own = memory.project in (None, *roster.aliases(ctx.db, [ctx.project or ""]))
    return is_own or not set(team_pairs(ctx)).isdisjoint(memory.readers)
