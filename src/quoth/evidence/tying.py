"""Giving new memories their anchors. No parser is loaded until a text seems to name code."""

from __future__ import annotations

import os
import time

from quoth.access.policy import may_change
from quoth.evidence import files
from quoth.evidence.delivery import ANCHORS, anchors_of, target_of
from quoth.evidence.mentions import mentions
from quoth.model.times import DAY
from quoth.store import ledger
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Memory

# A rule holds whatever becomes of the file that it names, and a summary only tells the past.
_ABOUT_CODE = ("decision", "gotcha", "lesson", "fact", "note", "todo", "question")


def anchors_at(ctx: Context, targets: Sequence[str]) -> list[dict[str, Any]]:
    """An anchor for each `PATH` or `PATH::SYMBOL`. Raises Invalid if one is not there."""
    if not targets:
        return []
    tree = load("quoth.evidence.anchors:Tree")(files.project_root(ctx))
    parts = (target.partition("::") for target in dict.fromkeys(targets))
    return [tree.anchor(files.resolve(ctx, path), symbol.strip()) for path, _, symbol in parts]


def tie(ctx: Context, drafts: Sequence[Memory]) -> None:
    """Anchor drafts to what they name, and list their anchors' files for search to filter by."""
    _tie_by_name(ctx, drafts)
    for memory in drafts:
        if anchors := memory.data.get(ANCHORS):
            memory.data["files"] = list(dict.fromkeys(anchor["path"] for anchor in anchors))


def retie(ctx: Context, memory: Memory, anchors: list[dict[str, Any]]) -> None:
    """Add anchors to a stored memory.

    One takes the place of an older one to the same thing only if the caller may change the memory,
    since that says that it holds for today's code.
    """
    if not anchors or memory.project != ctx.project:
        return
    had = {target_of(old): old for old in anchors_of(memory, ledger.events_on(ctx.db, memory.id))}
    if not may_change(ctx, memory, "anchor"):
        anchors = [new for new in anchors if target_of(new) not in had]
    if any(had.get(target_of(new), {}).get("fingerprint") != new["fingerprint"] for new in anchors):
        set_anchors(ctx, memory, list((had | {target_of(new): new for new in anchors}).values()))


def set_anchors(ctx: Context, memory: Memory, anchors: list[dict[str, Any]]) -> None:
    data = {ANCHORS: anchors}
    ledger.happen(
        ctx.db, memory.id, "noted", ctx.caller.id, data=data, session=ctx.session, target=ANCHORS
    )


def _tie_by_name(ctx: Context, drafts: Sequence[Memory]) -> None:
    """An old memory is left as it is: today's code is not what it spoke of."""
    if not ctx.place or not os.path.isdir(ctx.place.root):
        return
    recent = time.time() - DAY
    named = [
        (memory, found)
        for memory in drafts
        if memory.kind in _ABOUT_CODE and memory.time > recent and memory.project == ctx.project
        if ANCHORS not in memory.data and "fact" not in memory.data
        if any(found := mentions(memory.text))
    ]
    if not named:
        return
    anchors = load("quoth.evidence.naming:anchors_for")(ctx.place.root, [n for _, n in named])
    for (memory, _), own in zip(named, anchors, strict=True):
        if own:
            memory.data[ANCHORS] = own
