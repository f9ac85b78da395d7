"""The memories and habits that a file, a chore or an error calls for by name. No model is asked."""

from __future__ import annotations

import os
import re

from quoth.access.scopes import team_pairs
from quoth.capture.experiences import matching
from quoth.ledger.kinds import LESSONS
from quoth.ledger.records import Memory
from quoth.ledger.store import hints, memories, reads, roster
from quoth.memories.evidence.recheck import recheck, target_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record


def is_cued_lesson(ctx: Context, memory: Record) -> bool:
    """Whether it is one of a model's many lessons here, which are ranked before any is given."""
    is_cued = "cues" in memory.data or "anchors" in memory.data
    is_drawn = "distilled" in memory.meta and memory.kind in LESSONS
    return is_cued and is_drawn and not memory.pinned and _is_here(ctx, memory)


def chosen_lesson(ctx: Context, view: list[int], id: str) -> list[Memory]:
    """The lesson with this id, if the caller is to be given it, whoever ranked it."""
    found = [m for m in reads.by_ids(ctx.db, view, [id]) if isinstance(m, Memory)]
    live = [memory for memory in found if memory.status == "live" and _is_here(ctx, memory)]
    return [_briefly_labelled(memory) for memory in recheck(ctx, live)]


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
    """What a person bound comes first, and then what came up in the most sessions."""
    found = {m.id: m for chore in chores for m in hints.cued(ctx.db, view, f'"{chore}"')}
    bound = [
        m for m in found.values() if set(chores) & set(m.data.get("cues", {}).get("chores", ()))
    ]
    bound = [memory for memory in bound if _is_here(ctx, memory)]
    repeats = memories.repeats(ctx.db, [memory.id for memory in bound]) if bound else {}
    bound.sort(key=lambda m: ("distilled" in m.meta, -repeats.get(m.id, (0, 0))[0], -m.time))
    return bound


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


def _briefly_labelled(memory: Memory) -> Memory:
    """Whole paths and hashes would be as long as the lesson. `quoth show` has them."""
    if check := memory.recheck:
        targets = tuple(map(target_of, check.anchors))
        check.labels = [label for label in check.labels if not label.startswith(targets)]
        check.labels += [
            f"{target_of(anchor).rpartition('/')[2]} {anchor['state']}"
            for anchor in check.anchors
            if anchor["state"] != "unchanged"
        ]
    return memory


def _is_here(ctx: Context, memory: Record) -> bool:
    """Another project's paths and ways are not this one's, though the agent may read them."""
    is_own = memory.project in (None, *roster.aliases(ctx.db, [ctx.project or ""]))
    return is_own or not set(team_pairs(ctx)).isdisjoint(memory.readers)
