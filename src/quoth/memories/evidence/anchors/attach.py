"""Giving new memories their anchors. No parser loads until a text seems to name code."""

from __future__ import annotations

import os
import re
import time

from quoth.access.policy import has_lapsed, may_change
from quoth.errors import Invalid
from quoth.ledger.kinds import ABOUT_CODE
from quoth.ledger.languages import read_both_ways
from quoth.ledger.store import writes
from quoth.ledger.times import DAY
from quoth.memories.evidence import project_files
from quoth.memories.evidence.recheck import ANCHORS, anchors_of, target_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.payloads import Anchor, Data
    from quoth.ledger.records import Memory


# A rule holds whatever becomes of the file that it names, and a summary only tells the past.

_PATH = r"(?<![\w/:@.-])(?:[\w.@/-]*\w\.[A-Za-z]\w{0,9}|[\w.-]+(?:/[\w.-]*\w)+|\w+file)(?![\w/])"
# In backticks, called, or written as no word is: snake_case, camelCase, TwoWords, A_CONSTANT.
_SYMBOL = (
    r"`([A-Za-z_][\w.:]{2,80})(?:\(\))?`|(?<![\w./-])([A-Za-z_][\w.]{2,80})\(\)"
    r"|(?<![\w./-])((?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))\w{4,80}(?:\.\w+)?)(?![\w/-])"
)
_LOOKED_AT = 2000


def anchors_at(ctx: Context, targets: Sequence[str]) -> list[Anchor]:
    """An anchor for each `PATH` or `PATH::SYMBOL`. Raises Invalid if one is not there."""
    if not targets:
        return []
    from quoth.memories.evidence.anchors.compare import Tree

    tree = Tree(project_files.project_root(ctx))
    parts = (target.partition("::") for target in dict.fromkeys(targets))
    return [
        tree.anchor(project_files.resolve(ctx, path), symbol.strip()) for path, _, symbol in parts
    ]


def attach_anchors(ctx: Context, drafts: Sequence[Memory]) -> None:
    """Anchor drafts to what they name, and list their anchors' files for search to filter by."""
    _anchor_by_name(ctx, drafts)
    for memory in drafts:
        _list_files(memory)


def carry_anchors(ctx: Context, old: Memory, new: Memory, *, is_here: bool) -> None:
    """Give a correction's draft the anchors of what it replaces, beside those that it names.

    Where its project `is_here` they are taken anew, since a correction speaks of today's code.
    """
    anchors = anchors_of(old, writes.events_on(ctx.db, old.id))
    if anchors and is_here and ctx.place and os.path.isdir(ctx.place.root):
        anchors = _renewed(ctx.place.root, anchors)
    _anchor_by_name(ctx, [new])
    merged = {target_of(anchor): anchor for anchor in (*anchors, *new.data.get("anchors", ()))}
    if merged:
        new.data["anchors"] = list(merged.values())
        _list_files(new)
    elif "files" in old.data and ANCHORS not in old.data:  # only noted, as on a server
        new.data["files"] = old.data["files"]


def _renewed(root: str, anchors: list[Anchor]) -> list[Anchor]:
    """One whose code is not in this checkout stays as it is: that may be another branch's."""
    from quoth.memories.evidence.anchors.compare import Tree

    tree, renewed = Tree(root), []
    for anchor in anchors:
        try:
            state, path = tree.follow(anchor)
            renewed.append(anchor if state == "gone" else tree.anchor(path, anchor.get("symbol")))
        except Invalid:
            renewed.append(anchor)
    return renewed


def _list_files(memory: Memory) -> None:
    if anchors := memory.data.get("anchors"):
        memory.data["files"] = list(dict.fromkeys(anchor["path"] for anchor in anchors))


def add_anchors(ctx: Context, memory: Memory, anchors: list[Anchor]) -> None:
    """Add anchors to a stored memory.

    One takes the place of an older one to the same thing only if the caller may change the memory,
    since that says that it holds for today's code.
    """
    if not anchors or memory.project != ctx.project or has_lapsed(ctx, memory):
        return
    had = {target_of(old): old for old in anchors_of(memory, writes.events_on(ctx.db, memory.id))}
    if not may_change(ctx, memory, "anchor"):
        anchors = [new for new in anchors if target_of(new) not in had]
    fingerprints = {target: old["fingerprint"] for target, old in had.items()}
    if any(fingerprints.get(target_of(new)) != new["fingerprint"] for new in anchors):
        set_anchors(ctx, memory, list((had | {target_of(new): new for new in anchors}).values()))


def set_anchors(ctx: Context, memory: Memory, anchors: list[Anchor]) -> None:
    data: Data = {"anchors": anchors}
    writes.add_event(
        ctx.db, memory.id, "noted", ctx.caller.id, data=data, session=ctx.session, target=ANCHORS
    )


def _anchor_by_name(ctx: Context, drafts: Sequence[Memory]) -> None:
    """An old memory is left as it is: today's code is not what it spoke of."""
    if not ctx.place or not os.path.isdir(ctx.place.root):
        return
    recent = time.time() - DAY
    named = [
        (memory, found)
        for memory in drafts
        if memory.kind in ABOUT_CODE and memory.time > recent and memory.project == ctx.project
        if ANCHORS not in memory.data and "fact" not in memory.data
        if any(found := mentions(memory.text))
    ]
    if not named:
        return
    from quoth.memories.evidence.anchors.find import anchors_for

    anchors = anchors_for(ctx.place.root, [n for _, n in named])
    for (memory, _), own in zip(named, anchors, strict=True):
        if own:
            memory.data["anchors"] = own


def mentions(text: str) -> tuple[list[str], list[str]]:
    """What could be paths, and what could be symbols."""
    text = read_both_ways(text[:_LOOKED_AT])
    if not re.search(r"[`_/]|\.\w|\(\)|[a-z][A-Z]|\wfile", text):
        return [], []
    paths = [path.removeprefix("./") for path in re.findall(_PATH, text)]
    symbols = ["".join(groups) for groups in re.findall(_SYMBOL, text)]
    return list(dict.fromkeys(paths)), list(dict.fromkeys(symbols))
