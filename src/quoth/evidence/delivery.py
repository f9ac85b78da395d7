"""The last look at memories before anyone is shown them: do they still hold here?

While files and branches stay as they are, this costs one `stat` for each and parses nothing.
"""

from __future__ import annotations

import os
import time
from functools import cached_property

from quoth.access.colleagues import mark_colleagues, team_pairs
from quoth.access.guild import local_guild
from quoth.access.projects import paths_of
from quoth.evidence import branches
from quoth.evidence.expiry import has_expired
from quoth.evidence.stamps import Stamps
from quoth.model import state
from quoth.model.ids import short
from quoth.model.records import Memory
from quoth.model.times import DAY
from quoth.store import reads, roster
from quoth.store.evidence import notes_on
from quoth.system.git import find_checkout
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.model.records import Event, Record

ANCHORS = "anchors"  # the key in a memory's data, and the target of the event that replaces it
UNCHECKED = "not rechecked"
_SECONDS = 2.0
_PROPOSALS = 100
_UNKNOWN_BRANCH_DAYS = 30  # by then, a branch that git does not know was merged or dropped


class Check:
    """What a recheck found. `labels` are short phrases to print beside the memory.

    A `withdrawn` memory must not be stated as true; its label gives the new value.
    A `stale` one is withdrawn, or tied to code that changed or is gone.
    """

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.withdrawn = False
        self.stale = False
        self.anchors: list[dict[str, Any]] = []  # {path, symbol, state, commit, changed_by}
        self.unmerged: str | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def recheck(ctx: Context, records: Iterable[Record], seconds: float = _SECONDS) -> dict[str, Check]:
    """A check for each record, by id. The caller has passed them through the gate.

    What is still to be looked at after `seconds` is labelled so, and its turn comes next time.
    """
    records = list(records)
    checks = {record.id: Check() for record in records}
    memories = [record for record in records if record.type == "memory"]
    mark_colleagues(ctx, memories)
    events = notes_on(ctx.db, [memory.id for memory in memories])
    deadline = time.monotonic() + seconds
    sites: dict[str | None, _Site | None] = {}
    here = ctx.branch if memories else None
    for memory in memories:
        anchors, check = anchors_of(memory, events.get(memory.id, ())), checks[memory.id]
        if memory.colleague:
            check.labels.append(f"from {memory.colleague}, not the user")
        elif memory.kind == "rule" and "check" in memory.data:
            check.labels.append(describe_check(memory.data["check"]))
        if memory.kind == "experience":
            check.withdrawn = check.stale = has_expired(memory, events.get(memory.id, ()))
            check.labels.append("expired" if check.withdrawn else "unverified historical example")
        branch = memory.data.get("branch")
        elsewhere = branch not in (None, "", "HEAD", here)
        if not (anchors or elsewhere or "fact" in memory.data):
            continue
        # A colleague has another id for the project, and another clone of the same files.
        is_ours = memory.colleague and not set(team_pairs(ctx)).isdisjoint(memory.readers)
        project = ctx.project if is_ours else memory.project
        if project not in sites:
            root = _root(ctx, project)
            sites[project] = _Site(ctx.home, root, deadline) if root else None
        site = sites[project]
        if "fact" in memory.data:
            _check_fact(check, site, memory)
        if site and anchors:
            _check_anchors(check, site, anchors)
        if site and elsewhere and site.is_unmerged(str(branch), memory.time):
            check.unmerged = branch
            check.labels.append(f"from unmerged branch {branch}")
    for old, new in _reversals(ctx, memories):
        checks[old].labels.append(f"the user's later words may reverse it: {short(new)}")
    for site in filter(None, sites.values()):
        site.stamps.save()
    return checks


def anchors_of(memory: Record, events: Sequence[Event]) -> list[dict[str, Any]]:
    """What a memory is tied to now."""
    later = state.winners(events).get(state.slot_of("noted", ANCHORS)) if events else None
    return list((later or memory).data.get(ANCHORS, ()))


def target_of(anchor: dict[str, Any]) -> str:
    return f"{anchor['path']}::{anchor['symbol']}" if anchor.get("symbol") else str(anchor["path"])


def describe_check(check: dict[str, Any]) -> str:
    """A rule's check in words, so that no one approves a rule without seeing what it stops."""
    what = [f"`{pattern}`" for pattern in check.get("commands", ())]
    what += [f"edits to `{pattern}`" for pattern in check.get("paths", ())]
    return f"{'asks before' if check.get('ask') else 'refuses'} {', '.join(what)}"


def _reversals(ctx: Context, memories: Sequence[Record]) -> list[tuple[str, str]]:
    """The ids of a person's words and of their later ones, while it waits for them to choose."""
    theirs = _persons(memories)
    if not theirs:
        return []
    view = ctx.view
    waiting = reads.memories(ctx.db, view, kinds=["note"], status="pending", limit=_PROPOSALS)
    asked = (proposal.meta.get("proposes", {}) for proposal in waiting)
    pairs = [(one["target"], one["by"]) for one in asked if "by" in one and one["target"] in theirs]
    later = reads.by_ids(ctx.db, view, [new for _, new in pairs]) if pairs else []
    # An agent's wording must not be able to cast doubt on the user's.
    return [(old, new) for old, new in pairs if new in _persons(later)]


def _persons(records: Sequence[Record]) -> set[str]:
    """The ids of the live memories that are in a person's words."""
    memories = (record for record in records if isinstance(record, Memory))
    return {m.id for m in memories if m.is_persons_words and m.status == "live"}


def _check_fact(check: Check, site: _Site | None, memory: Record) -> None:
    found = site and site.inspect(memory.id, "fact", memory.data["fact"])
    if not found:
        check.labels.append(UNCHECKED)
    elif found["objection"]:
        check.withdrawn = check.stale = True
        check.labels.append(f"withdrawn: {found['objection']}")


def _check_anchors(check: Check, site: _Site, anchors: list[dict[str, Any]]) -> None:
    for anchor in anchors:
        found = site.inspect(anchor["id"], "anchor", anchor) or {"state": UNCHECKED}
        now = {name: anchor.get(name) for name in ("path", "symbol", "commit")} | found
        check.anchors.append(now)
        check.stale |= now["state"] in ("changed", "gone")
        since = f" since {now['commit'][:7]}" if now["state"] == "changed" and now["commit"] else ""
        by = f", by commit {found['changed_by'][:7]}" if "changed_by" in found else ""
        check.labels.append(f"{target_of(now)} {now['state']}{since}{by}")


def _root(ctx: Context, project: str | None) -> str | None:
    """Where a project's files are, if this caller may learn what they say."""
    is_here = project == ctx.project or ctx.project in roster.aliases(ctx.db, [project or ""])
    if is_here and ctx.place:
        folders = [ctx.place.root]
    elif project and ctx.person == ctx.guild.person and (is_here or ctx.caller.is_person):
        if local_guild(ctx.db).id != ctx.guild.id:  # a server's files are its operator's alone
            return None
        folders = paths_of(ctx.db, ctx.guild, project)
    else:
        return None
    return next(filter(os.path.isdir, folders), None)


class _Site:
    """One project's folder, with what was last found there."""

    def __init__(self, home: str, root: str, deadline: float) -> None:
        self.root = root
        self.deadline = deadline
        self.stamps = Stamps(home, root)
        self._branches: dict[str, bool | None] = {}

    def inspect(self, key: str, what: str, claim: dict[str, Any]) -> dict[str, Any] | None:
        found: dict[str, Any] | None = self.stamps.get(key)
        if found is None and time.monotonic() < self.deadline:
            found, watched = getattr(self._inspection, what)(claim)
            self.stamps.put(key, found, watched)
        return found

    def is_unmerged(self, branch: str, made: float) -> bool:
        if branch not in self._branches:
            self._branches[branch] = self._is_merged(branch)
        merged = self._branches[branch]
        return time.time() - made < _UNKNOWN_BRANCH_DAYS * DAY if merged is None else not merged

    def _is_merged(self, branch: str) -> bool | None:
        found = self.stamps.get(f"branch {branch}")
        if found is None:
            checkout = find_checkout(self.root)
            if not checkout or branch in (checkout.branch, *branches.trunks(checkout)):
                return True
            if ".." in branch or time.monotonic() > self.deadline:
                return None
            found = {"merged": branches.is_merged(checkout, branch)}
            watched = branches.files_to_watch(checkout, branch, bool(found["merged"]))
            self.stamps.put(f"branch {branch}", found, watched)
        merged: bool | None = found["merged"]
        return merged

    @cached_property
    def _inspection(self) -> Any:
        return load("quoth.evidence.inspection:Inspection")(self.root)
