"""Branches that have merged, and the open work that ends with them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from quoth.access.context import Context
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import Event, GitCommit, derive_id
from quoth.ledger.store import commit_links, memories, reads, roster, turns, writes
from quoth.ledger.store.commit_links import LIKELY, Link
from quoth.ledger.store.commits import Known
from quoth.memories.evidence import branches
from quoth.system.git import Checkout

_MERGE = (
    r"Merge pull request #\d+ from [^/\s]+/(\S+)|Merge branch '([^']+)'"
    r"|Merge remote-tracking branch '[^/']+/([^']+)'|Merged in (\S+) \(pull request"
)
_TURNS_BACK = 60
_MOST_OPEN = 2000


def merged_branches(
    ctx: Context,
    checkout: Checkout,
    arrivals: Sequence[tuple[GitCommit, Known, list[Link]]],
    tips: Mapping[str, str],
    looked: float,
) -> dict[str, float]:
    """The branches that these commits of the default branch bring, and when each merged.

    `tips` are the branches that still exist, by full name. `looked` is when git was last seen
    without these commits, which for a fast-forward is the only sign of when it happened.
    """
    named: dict[str, float] = {}
    worked: dict[str, float] = {}
    written, circles = set(), ctx.searchable
    for commit, known, links in sorted(arrivals, key=lambda arrival: arrival[1].committed):
        if merge := re.match(_MERGE, commit.headline):
            named["".join(merge.groups(""))] = known.committed
        for link in links:
            if link.score >= LIKELY and (branch := _branch_at(ctx, circles, link)):
                worked[branch] = known.committed
                written |= {branch} if link.how != "edits" else set()
    trunks = branches.trunks(checkout)
    targets = [tip for name in trunks for tip in branches.tips_of(tips, name)]
    merged = {}
    for branch in (named.keys() | worked.keys()).difference(trunks):
        time = max(named.get(branch, 0), worked.get(branch, 0))
        # One commit that was picked from a branch does not end it.
        if last := branches.tips_of(tips, branch):
            is_whole = bool(branches.is_within(checkout, last[0], targets))
        else:
            is_whole = branch in named or branch in written
        if is_whole:
            merged[branch] = max(time, looked)
        elif branch in named:
            merged[branch] = named[branch]
    return merged


def close_merged_work(ctx: Context) -> None:
    """Close the todos and questions that were drawn from sessions on a branch before it merged.

    What someone chose to remember stays open, since it is often meant for after the merge.
    """
    project, closings = ctx.project or "", []
    projects = roster.aliases(ctx.db, [project])
    for memory in memories.listed(ctx.db, ctx.searchable, kinds=OPEN_WORK, limit=_MOST_OPEN):
        is_drawn = memory.meta.get("by_code") or memory.meta.get("distilled")
        if not (is_drawn and memory.branch and memory.project in projects):
            continue
        if memory.pinned or memory.is_persons_words or not ctx.owns(memory.readers):
            continue
        merged = commit_links.merged_at(ctx.db, project, memory.branch)
        if merged is not None and memory.time <= merged:
            # It follows no event, so it yields to a `reopen` and is the same on any machine.
            closing = Event(
                id=derive_id("merged", memory.id),
                kind="closed",
                author=ctx.estate,
                text=f"Its branch {memory.branch} was merged.",
                subject=memory.id,
                time=merged,
            )
            closings.append(closing)
    if closings:
        writes.append(ctx.db, closings)


def _branch_at(ctx: Context, circles: Sequence[int], link: Link) -> str | None:
    """The branch that the session was on at the link's step."""
    for step in reads.by_ids(ctx.db, circles, [link.turn]):
        before = turns.turns_before(ctx.db, circles, link.session, step.seq + 1, _TURNS_BACK)
        return next(filter(None, (turn.data.get("branch") for turn in reversed(before))), None)
    return None
