"""Following one repository: listing its new commits, reading them and linking them."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypedDict

from quoth.access.context import Context
from quoth.access.gate import PROGRAM
from quoth.access.off import Stretch, overlaps, stretches
from quoth.access.projects import Place, agent_of, known_project
from quoth.capture.commits import forgotten, merges
from quoth.capture.commits.link import SLACK, Linker
from quoth.errors import Unavailable
from quoth.ledger.records import GitCommit, derive_id
from quoth.ledger.redaction import redact, redact_all
from quoth.ledger.store import commit_links, commits, failures, local, memories, reads, writes
from quoth.ledger.store.database import batches
from quoth.ledger.store.screening import withhold
from quoth.ledger.times import DAY
from quoth.memories.evidence import branches
from quoth.system import git_history
from quoth.system.git import Checkout, is_commit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.store.commits import Known
    from quoth.system.git_history import Logged


# A hook that writes waits for one transaction at most, so each takes about 15 ms.
_LISTED_SLICE = 500
_READ_SLICE = 100
_LINK_SLICE = 1000
_BACKLOG = 1000  # with more than this to read, the history waits until the turns are embedded
_MOST_SESSIONS = 200
_TIPS_AT_ONCE = 200
_MERGED_WITHIN = 30 * DAY  # of a step, its commit is squashed or rewritten
_RETRY_SECONDS = 600

RECENT = 500  # only so many of a project's latest commits are searched by meaning
_LONGEST = 8000
_MOST_FILES = 300
_MOST_DUPLICATES = 20
# What programs add to a message: who signed it, ids for their own use, and their own name.
_TRAILER = (
    r"(?im)\n[ \t]*(?:[a-z-]+-by: .*|[a-z]+(?:-[a-z]+)+: \S+|\W*Generated with \[.*|-{5,})[ \t]*$"
)


class State(TypedDict, total=False):
    """How far one clone has been followed."""

    fingerprint: str  # of its refs
    shallow: str
    tips: list[str]  # all that these reach is listed
    trunk: list[str]
    after: int  # turns past this seq have yet to be looked at
    busy: bool  # it has commits to read or link
    looked: float
    merged_after: float  # the look before the default branch moved, until its news are linked
    failed: float


class Clone:
    """One repository on this machine, with all its worktrees."""

    def __init__(self, base: Context, path: str) -> None:
        self.base, self.path = base, path
        self.name = f"git:{derive_id(path)}"  # of its state, and of its failure
        inner = os.path.join(path, ".git")
        self.common = inner if os.path.isdir(inner) else path

    @property
    def state(self) -> State:
        state: State = local.get(self.base.db, self.name, {})
        return state

    def note_turns(self, after: int) -> None:
        """Note that the clone's project has new turns past this seq."""
        if (state := self.state) and "after" not in state:
            self._save({"after": after})

    def is_due(self) -> bool:
        fingerprint, state = _refs_fingerprint(self.common), self.state
        if fingerprint == state.get("fingerprint"):
            is_resting = 0 <= time.time() - state.get("failed", 0) < _RETRY_SECONDS
            if is_resting or not ("after" in state or state.get("busy")):
                return False
        return bool(fingerprint and self._site)

    def advance(self, *, backlog: bool) -> bool:
        """Do the next slice of work, if there is one."""
        if not self.is_due() or not self._site:
            return False
        fingerprint, state = _refs_fingerprint(self.common), self.state
        ctx, checkout = self._site
        try:
            if fingerprint != state.get("fingerprint") or "after" in state:
                self._look(ctx, checkout, fingerprint)
                return True
            worked = self._work(ctx, checkout, backlog)
        except Unavailable as error:
            failures.note(ctx.db, self.name, str(error), {"project": ctx.project})
            self._save(
                {"fingerprint": fingerprint, "failed": time.time(), "after": state.get("after", 0)}
            )
            return False
        failures.clear(ctx.db, self.name)
        return worked

    @cached_property
    def _site(self) -> tuple[Context, Checkout] | None:
        """The project's agent and a work tree, unless nothing may be remembered here."""
        base, place = self.base, Place(self.path)
        if self.common == self.path:  # a bare repository's, or a submodule's
            place = Place(_work_tree(Checkout(self.path, self.path)) or self.path)
        project = known_project(base.db, base.guild, place)
        if not project or not place.checkout or place.path != self.path:
            return None
        ctx = base.replace(role=PROGRAM, project=project, place=place, chat=None, session=None)
        if not ctx.remembering:
            return None
        agent = agent_of(base.db, base.guild, project)
        return ctx.replace(agent=agent, person=base.guild.person), place.checkout

    def _look(self, ctx: Context, checkout: Checkout, fingerprint: str) -> None:
        """List the commits that are new, and mark those that new steps may have led to."""
        state, project = self.state, ctx.project or ""
        refs = git_history.branch_tips(checkout)
        if refs is None:  # there is no git here, or it takes this for no repository
            self._save({"fingerprint": fingerprint, "busy": False}, "after")
            return
        shallow = derive_id(project, *git_history.shallow_commits(checkout))
        if state.get("shallow") != shallow:  # it is new, or has been deepened
            state = {"after": 0}
        steps = commits.committing_steps(ctx.db, ctx.searchable, state.get("after", 1 << 62))
        printed = [line.partition(" ")[0] for s in steps for line in s.data.get("commits", ())]
        printed = list(filter(is_commit, printed))
        trunk = _trunk_tips(checkout, refs)
        tips = sorted({*trunk, *_heads(checkout), *_worked_on(ctx, refs)})
        _list(ctx, checkout, tips, state.get("tips", []))
        for some in batches(printed, _TIPS_AT_ONCE):  # these may since have been rewritten
            _list(ctx, checkout, list(some), tips)
        _mark_trunk(ctx, checkout, state.get("trunk", []), trunk, False)
        _mark_trunk(ctx, checkout, trunk, state.get("trunk", []), True)
        span = commits.span_of_steps(ctx.db, project, state["after"]) if "after" in state else None
        with ctx.db:
            if span:
                first, last = span[0] - 10 * SLACK, span[1] + _MERGED_WITHIN
                commits.link_again(ctx.db, project, first, last, printed)
            looks: State = {"looked": time.time()}
            if trunk != state.get("trunk"):
                looks["merged_after"] = state.get("looked", 0)
            done: State = {
                "fingerprint": fingerprint,
                "shallow": shallow,
                "tips": tips,
                "trunk": trunk,
            }
            self._save(done | looks | {"busy": True}, "after", "failed")

    def _work(self, ctx: Context, checkout: Checkout, backlog: bool) -> bool:
        project = ctx.project or ""
        listed = commits.at_stage(ctx.db, project, "listed", _BACKLOG + 1)
        read = commits.at_stage(ctx.db, project, "read", _LINK_SLICE)
        if (
            not backlog
            and len(listed) > _BACKLOG
            and commits.newer_than(ctx.db, project, listed[0].committed, _BACKLOG) == _BACKLOG
        ):  # the latest commits have been read, and they are the ones that will be asked about
            listed = []
            if not read:
                return False
        if listed and len(read) < _LINK_SLICE:
            store_messages(ctx, checkout, listed[:_READ_SLICE])
        elif read:
            self._link(ctx, checkout, read)
        else:
            merges.close_merged_work(ctx)
            self._save({"busy": False}, "merged_after")
        return True

    def _link(self, ctx: Context, checkout: Checkout, some: list[commits.Known]) -> None:
        linker = Linker(ctx, (git_history.ask(checkout, "config", "user.name") or "").strip())
        records = commits.records(ctx.db, ctx.searchable, [known.id for known in some])
        found = [
            (commit, known, linker.links(commit, known))
            for known in sorted(some, key=lambda known: known.authored)
            if (commit := records.get(known.id)) and not commit.forgotten
        ]
        merged = merges.merged_branches(
            ctx,
            checkout,
            [arrival for arrival in found if arrival[1].trunk],
            git_history.branch_tips(checkout) or {},
            self.state.get("merged_after", 0),
        )
        ids = [known.id for known in some]
        with ctx.db:
            commit_links.replace(ctx.db, ids, [link for *_, links in found for link in links])
            commits.set_linked(ctx.db, ids)
            for branch, when in merged.items():
                commit_links.note_merge(ctx.db, ctx.project or "", branch, when)

    def _save(self, changes: State, *dropped: str) -> None:
        state = self.state | changes
        local.put(self.base.db, self.name, {k: v for k, v in state.items() if k not in dropped})


def _list(ctx: Context, checkout: Checkout, tips: list[str], listed: list[str]) -> None:
    found = git_history.reachable(checkout, tips, listed)
    while some := list(islice(found, _LISTED_SLICE)):
        with ctx.db:
            commits.add_listed(ctx.db, ctx.project or "", some)
        _make_way(some)


def _mark_trunk(
    ctx: Context, checkout: Checkout, tips: list[str], without: list[str], trunk: bool
) -> None:
    found = git_history.reachable(checkout, tips, without)
    while some := list(islice(found, _LISTED_SLICE)):
        with ctx.db:
            commits.set_trunk(ctx.db, ctx.project or "", [hash for hash, _ in some], trunk)
        _make_way(some)


def _make_way(written: list[tuple[str, float]]) -> None:
    """A writer that waits for the store only looks now and then, so leave it a gap."""
    if len(written) == _LISTED_SLICE:
        time.sleep(0.015)


def _trunk_tips(checkout: Checkout, refs: dict[str, str]) -> list[str]:
    found = (branches.tips_of(refs, name) for name in branches.trunks(checkout))
    return sorted(set(next(filter(None, found), [])))


def _heads(checkout: Checkout) -> list[str]:
    """What each worktree has checked out."""
    lines = (git_history.ask(checkout, "worktree", "list", "--porcelain") or "").split("\n")
    return [line[5:] for line in lines if line.startswith("HEAD ") and line[5:].strip("0")]


def _worked_on(ctx: Context, refs: dict[str, str]) -> list[str]:
    """The tips of recent sessions' branches. Others may be anyone's drafts, or a tool's data."""
    summaries = memories.listed(ctx.db, ctx.searchable, kinds=["summary"], limit=_MOST_SESSIONS)
    names = {summary.branch for summary in summaries if summary.branch}
    return [tip for name in names for tip in branches.tips_of(refs, name)[:1]]


def _work_tree(repository: Checkout) -> str | None:
    if top := git_history.ask(repository, "rev-parse", "--show-toplevel"):
        return top.removesuffix("\n")
    lines = (git_history.ask(repository, "worktree", "list", "--porcelain") or "").split("\n")
    folders = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    return next(filter(os.path.isdir, folders[1:]), None)


def _refs_fingerprint(common: str) -> str:
    """What changes whenever a ref does, or nothing for a folder that is no repository.

    Git renames a new file over a ref, which changes the time of the folder that holds it.
    """
    if not os.path.isfile(os.path.join(common, "HEAD")):
        return ""
    names = ["HEAD", "packed-refs", "shallow", "reftable/tables.list"]
    paths = [os.path.join(common, name) for name in names]
    for refs in ("refs/heads", "refs/remotes/origin"):
        paths += [folder for folder, _, _ in os.walk(os.path.join(common, refs))]
    with suppress(OSError), os.scandir(os.path.join(common, "worktrees")) as worktrees:
        paths += [os.path.join(worktree.path, "HEAD") for worktree in worktrees]
    times = []
    for path in sorted(paths):
        with suppress(OSError):
            times.append(os.stat(path).st_mtime_ns)
    return derive_id(*times)


# From commits in git to records in the ledger.


def _to_record(ctx: Context, logged: Logged) -> GitCommit:
    """The record of a commit in the context's project. It is redacted only when it is stored."""
    text = re.sub(_TRAILER, "", logged.message.strip())
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    if len(text) > _LONGEST:  # half a secret is no longer recognised
        text = redact(text[: 4 * _LONGEST])[:_LONGEST] + "…"
    return GitCommit(
        id=commits.id_of(ctx.project or "", logged.hash),
        kind="commit",
        time=logged.authored,
        author=ctx.estate,
        audience=[ctx.private],
        project=ctx.project,
        text=text,
        data={
            "hash": logged.hash,
            "parents": logged.parents,
            "name": logged.author[:200],
            "files": logged.files[:_MOST_FILES],
        },
    )


def store_messages(ctx: Context, checkout: Checkout, listed: Sequence[Known]) -> None:
    """Read listed commits, given newest first, and store them in one short transaction."""
    logged = git_history.read_commits(checkout, [one.hash for one in listed])
    off = stretches(ctx.db, ctx.guild, ctx.project, ctx.place)
    records = [_to_record(ctx, one) for one in logged if not _made_while(off, one)]
    later = commits.newer_than(ctx.db, ctx.project or "", listed[0].committed, RECENT)
    for record in records[: RECENT - later]:
        record.meta["recent"] = True
    circles = ctx.searchable
    changes: dict[str, str] = {}
    first_seen = []
    for at, record in enumerate(records):
        if not (change := _keep_forgotten(ctx, circles, record)):
            first_seen.append(record)
        beside = (changes[other.id] for other in records[:at] if _is_rewrite(record, other))
        changes[record.id] = change or next(beside, record.id)
    with ctx.db:
        for record in records:
            commits.set_read(ctx.db, record.id, record.time, changes[record.id])
        forgotten.erase_before_storing(ctx.db, first_seen)
        writes.append(ctx.db, records)
        commits.remove_listed(ctx.db, [one.id for one in listed])  # pruned, or made while off


def read_unstored(ctx: Context, checkout: Checkout, hashes: Sequence[str]) -> list[GitCommit]:
    """Commits straight from git, with no more of each message than the store would have kept."""
    if not (logged := git_history.read_commits(checkout, hashes)):
        return []
    db, found = ctx.db, [_to_record(ctx, one) for one in logged]
    off = stretches(db, ctx.guild, ctx.project, ctx.place)
    erased, circles = forgotten.forgotten_times(db, ctx.project or ""), ctx.searchable
    stored = reads.texts(db, [commit.id for commit in found])
    for commit, one in zip(found, logged, strict=True):
        commit.text, commit.data = redact(commit.text), redact_all(commit.data)
        is_erased = not _keep_forgotten(ctx, circles, commit) and commit.time in erased
        if is_erased or _made_while(off, one) or stored.get(commit.id, commit.text) != commit.text:
            commit.text = ""
    withhold(db, found)
    return found


def _made_while(off: Sequence[Stretch], commit: Logged) -> bool:
    """An amend may bring new words under the old date. Git counts in whole seconds."""
    return any(overlaps(off, at, at + 1) for at in (commit.authored, commit.committed))


def _keep_forgotten(ctx: Context, circles: Sequence[int], commit: GitCommit) -> str | None:
    """Erase from a rewritten commit what was forgotten of the original. Returns their change."""
    same_time = commits.authored_between(ctx.db, ctx.project or "", commit.time, commit.time)
    others = {one.id: one for one in same_time[:_MOST_DUPLICATES] if one.id != commit.id}
    change = None
    for earlier in commits.records(ctx.db, circles, list(others)).values():
        if earlier.forgotten:  # nothing is left to compare but its time
            commit.text, commit.sources = "", (earlier.id,)
            return None
        if _is_rewrite(commit, earlier):
            change = others[earlier.id].change
            if writes.events_on(ctx.db, earlier.id):
                commit.text = earlier.text
    return change


def _is_rewrite(one: GitCommit, other: GitCommit) -> bool:
    """An amend, a rebase and a cherry-pick all keep the author and the author's time.

    So does a script that makes several commits in a second, but those differ in all else.
    """
    if (one.time, one.data["name"]) != (other.time, other.data["name"]):
        return False
    if one.hash in other.data["parents"] or other.hash in one.data["parents"]:
        return False
    amended = one.data["parents"] == other.data["parents"] and set(one.files) & set(other.files)
    # Part of the stored one may have been blanked or redacted.
    pattern = ".*".join(map(re.escape, re.split(r"█+|\[redacted\]", other.headline)[:3]))
    return bool(amended or re.fullmatch(pattern, one.headline))
