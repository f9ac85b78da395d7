"""The last look at memories before anyone is shown them: do they still hold here?

While files and branches stay as they are, this costs one `stat` for each and parses nothing.
"""

from __future__ import annotations

import json
import os
import time
from functools import cached_property

from quoth.access.entities import local_guild
from quoth.access.other_projects import mark_other_projects
from quoth.access.projects import paths_of
from quoth.access.scopes import mark_colleagues, team_pairs
from quoth.ledger import state
from quoth.ledger.records import Memory, Recheck, short
from quoth.ledger.store import commit_links, reads, roster
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store.reads import notes_on
from quoth.ledger.times import DAY
from quoth.memories.evidence import branches
from quoth.system.git import find_checkout
from quoth.system.home import write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any, TypeVar

    from quoth.access.context import Context
    from quoth.ledger.payloads import Anchor, AnchorState, FileFact, RuleCheck
    from quoth.ledger.records import Event, Record
    from quoth.memories.evidence.anchors.compare import Finding, Inspection

    R = TypeVar("R", bound=Record)

    _Entry = tuple[Any, dict[str, list[int]]]  # an answer, and its files as they were


ANCHORS = "anchors"  # the target of the event that replaces a memory's anchors
UNCHECKED = "not rechecked"
_SECONDS = 2.0
_PROPOSALS = 100
_WRAP_UP = 3600  # seconds that a session may stay on its branch after merging it
_UNKNOWN_BRANCH_DAYS = 30  # by then, a branch that git does not know was merged or dropped

RECURRED = "recurred"  # the target of the event that renews an experience
LIFETIME = 90 * DAY

FOLDER = "checks"
_KEPT = 600
_TICK_NS = 20_000_000  # a file written this lately could change again and keep its times


def recheck(ctx: Context, records: Iterable[R], seconds: float = _SECONDS) -> list[R]:
    """The records as this reader is shown them: with `colleague` and `recheck`, and so `trust`.

    The caller has passed them through the gate. What is still to be looked at after `seconds` is
    labelled so, and its turn comes next time.
    """
    records = list(records)
    checks = {record.id: Recheck() for record in records}
    memories = [record for record in records if record.type == "memory"]
    mark_colleagues(ctx, memories)
    mark_other_projects(ctx, records)
    for record in records:
        if record.elsewhere:
            checks[record.id].labels.append(f"from {record.elsewhere}")
    events = notes_on(ctx.db, [memory.id for memory in memories])
    deadline = time.monotonic() + seconds
    sites: dict[str | None, _Site | None] = {}
    here = ctx.branch if memories else None
    for memory in memories:
        anchors, check = anchors_of(memory, events.get(memory.id, ())), checks[memory.id]
        if memory.colleague:
            check.labels.append(f"from {memory.colleague}, not the user")
        elif memory.kind == "rule" and "check" in memory.data and _would_bind(ctx, memory):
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
            root = folder_of(ctx, project)
            sites[project] = _Site(ctx.home, root, deadline) if root else None
        site = sites[project]
        if "fact" in memory.data:
            _check_fact(check, site, memory)
        if site and anchors:
            _check_anchors(check, site, anchors)
        elsewhere = elsewhere and not _has_merged(ctx, project, str(branch), memory.time)
        if site and elsewhere and site.is_unmerged(str(branch), memory.time):
            check.unmerged = branch
            check.labels.append(f"from unmerged branch {branch}")
    for old, new in _reversals(ctx, memories):
        checks[old].labels.append(f"the user's later words may reverse it: {short(new)}")
    for site in filter(None, sites.values()):
        site.cache.save()
    for record in records:
        record.recheck = checks[record.id]
    return records


def anchors_of(memory: Record, events: Sequence[Event]) -> list[Anchor]:
    """A memory's present anchors."""
    later = state.winners(events).get(state.slot_of("noted", ANCHORS)) if events else None
    return list((later or memory).data.get("anchors", ()))


def target_of(anchor: Anchor | AnchorState) -> str:
    return f"{anchor['path']}::{anchor['symbol']}" if anchor.get("symbol") else str(anchor["path"])


def describe_check(check: RuleCheck) -> str:
    """A rule's check in words, so that no one approves a rule without seeing what it stops."""
    what = [f"`{pattern}`" for pattern in check.get("commands", ())]
    what += [f"edits to `{pattern}`" for pattern in check.get("paths", ())]
    return f"{'asks before' if check.get('ask') else 'refuses'} {', '.join(what)}"


def _would_bind(ctx: Context, rule: Record) -> bool:
    """A person may be reviewing another project's rule, and must see what it refuses there."""
    return not rule.elsewhere or ctx.caller.is_person


def _reversals(ctx: Context, memories: Sequence[Record]) -> list[tuple[str, str]]:
    """The ids of a person's words and of their later ones, while it waits for them to choose."""
    theirs = _persons(memories)
    if not theirs:
        return []
    view = ctx.searchable
    waiting = stored_memories.listed(
        ctx.db, view, kinds=["note"], status="pending", limit=_PROPOSALS
    )
    asked = (proposal.meta.get("proposes", {}) for proposal in waiting)
    pairs = [(one["target"], one["by"]) for one in asked if "by" in one and one["target"] in theirs]
    later = reads.by_ids(ctx.db, view, [new for _, new in pairs]) if pairs else []
    # An agent's wording must not be able to cast doubt on the user's.
    return [(old, new) for old, new in pairs if new in _persons(later)]


def _persons(records: Sequence[Record]) -> set[str]:
    """The ids of the live memories that are in a person's words."""
    memories = (record for record in records if isinstance(record, Memory))
    return {m.id for m in memories if m.is_persons_words and m.status == "live"}


def _has_merged(ctx: Context, project: str | None, branch: str, made: float) -> bool:
    """By the history that the worker has read, which outlasts the branch itself."""
    merged = commit_links.merged_at(ctx.db, project or "", branch)
    return merged is not None and made <= merged + _WRAP_UP


def _check_fact(check: Recheck, site: _Site | None, memory: Record) -> None:
    found = site and site.inspect_fact(memory.id, memory.data["fact"])
    if not found:
        check.labels.append(UNCHECKED)
    elif found["objection"]:
        check.withdrawn = check.stale = True
        check.labels.append(f"withdrawn: {found['objection']}")


def _check_anchors(check: Recheck, site: _Site, anchors: list[Anchor]) -> None:
    for anchor in anchors:
        found: AnchorState | None = site.inspect_anchor(anchor)
        found = found or {"state": UNCHECKED}
        now: AnchorState = {
            "path": anchor["path"],
            "symbol": anchor.get("symbol"),
            "commit": anchor.get("commit"),
            **found,
        }
        check.anchors.append(now)
        check.stale |= now["state"] in ("changed", "gone")
        since = f" since {now['commit'][:7]}" if now["state"] == "changed" and now["commit"] else ""
        by = f", by commit {found['changed_by'][:7]}" if "changed_by" in found else ""
        check.labels.append(f"{target_of(now)} {now['state']}{since}{by}")


def folder_of(ctx: Context, project: str | None) -> str | None:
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
        self.cache = RecheckCache(home, root)
        self._branches: dict[str, bool | None] = {}

    def inspect_fact(self, id: str, fact: FileFact) -> Any:
        return self._cached(id, lambda: self._inspection.fact(fact))

    def inspect_anchor(self, anchor: Anchor) -> Any:
        return self._cached(anchor["id"], lambda: self._inspection.anchor(anchor))

    def _cached(self, key: str, inspect: Callable[[], Finding]) -> Any:
        """None if it is not cached and there is no time left to look."""
        found = self.cache.get(key)
        if found is None and time.monotonic() < self.deadline:
            found, watched = inspect()
            self.cache.put(key, found, watched)
        return found

    def is_unmerged(self, branch: str, made: float) -> bool:
        if branch not in self._branches:
            self._branches[branch] = self._is_merged(branch)
        merged = self._branches[branch]
        return time.time() - made < _UNKNOWN_BRANCH_DAYS * DAY if merged is None else not merged

    def _is_merged(self, branch: str) -> bool | None:
        found = self.cache.get(f"branch {branch}")
        if found is None:
            checkout = find_checkout(self.root)
            if not checkout or branch in (checkout.branch, *branches.trunks(checkout)):
                return True
            if ".." in branch or time.monotonic() > self.deadline:
                return None
            found = {"merged": branches.is_merged(checkout, branch)}
            watched = branches.files_to_watch(checkout, branch, bool(found["merged"]))
            self.cache.put(f"branch {branch}", found, watched)
        merged: bool | None = found["merged"]
        return merged

    @cached_property
    def _inspection(self) -> Inspection:
        from quoth.memories.evidence.anchors.compare import Inspection

        return Inspection(self.root)


def last_seen(experience: Record, events: Sequence[Event]) -> float:
    return max([experience.time, *(e.time for e in events if e.meta.get("target") == RECURRED)])


def has_expired(experience: Record, events: Sequence[Event]) -> bool:
    is_kept = experience.pinned or experience.stored_trust == "approved"
    return not is_kept and time.time() - last_seen(experience, events) > LIFETIME


# Answers that hold for as long as some files stay as they are, kept between processes.
#
# They lie beside the store, not in it, so that reading a memory never waits for the write lock.


class RecheckCache:
    def __init__(self, home: str, root: str) -> None:
        self.path = os.path.join(home, FOLDER, f"{os.stat(root).st_ino:x}.json")
        self.root = root
        self._opened = time.time_ns()
        self._seen: dict[str, list[int]] = {}
        self._changed = False
        try:
            with open(self.path, encoding="utf-8") as file:
                self._entries: dict[str, _Entry] = json.load(file)[root]
        except (OSError, ValueError, KeyError, TypeError):
            self._entries = {}

    def get(self, key: str) -> Any:
        """The answer kept under a key, or None if there is none or its files have changed."""
        answer, watched = self._entries.get(key, (None, {}))
        return answer if all(self._stat(p) == stat for p, stat in watched.items()) else None

    def put(self, key: str, answer: Any, paths: Sequence[str]) -> None:
        watched = {path: self._stat(path) for path in paths}
        if not any(stat and stat[0] > self._opened - _TICK_NS for stat in watched.values()):
            self._entries.pop(key, None)
            self._entries[key] = (answer, watched)
            self._changed = True

    def save(self) -> None:
        if not self._changed:
            return
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            newest = dict(list(self._entries.items())[-_KEPT:])
            write_private(self.path, json.dumps({self.root: newest}))
        except OSError:
            pass  # a read-only home is only slower

    def _stat(self, path: str) -> list[int]:
        if path not in self._seen:
            try:
                stat = os.stat(os.path.join(self.root, path))
                self._seen[path] = [stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size]
            except (OSError, ValueError):
                self._seen[path] = []
        return self._seen[path]
