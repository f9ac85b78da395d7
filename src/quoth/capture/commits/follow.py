"""Keeping up with each project's repository, a short slice at a time.

While neither git's refs nor the project's turns have changed, a look costs a few `stat` calls.
"""

from __future__ import annotations

import time
from collections.abc import Collection
from contextlib import suppress

from quoth.access.context import Context
from quoth.access.projects import agent_of, paths_of
from quoth.capture.commits.clone import Clone
from quoth.capture.commits.forgotten import add_tombstone
from quoth.errors import StoreError
from quoth.ledger.payloads import Meta
from quoth.ledger.records import pair
from quoth.ledger.store import commits, erasure, local, reads, roster, ungated, writes
from quoth.system import home

_CURSOR = "git:seq"
_CURSOR_LAG = 1000
_LONGEST_REST = 0.25  # seconds, for which the worker's jobs wait

_SORTED = "git:apart:"  # + a project's id, in `local`: those that its commits are apart from


def follow_git(ctx: Context) -> bool:
    """The routine: a slice of what is new in any repository. Returns whether there was any."""
    return _advance(ctx, wait=0, backlog=False)


def read_old_commits(ctx: Context) -> bool:
    """The routine for long histories, which comes after all else.

    It rests as long as it worked. A hook that waits to write only tries now and then, and with
    one transaction after another it could find the store locked each time.
    """
    started = time.monotonic()
    if worked := _advance(ctx, wait=0, backlog=True):
        time.sleep(min(time.monotonic() - started, _LONGEST_REST))
    return worked


def catch_up(ctx: Context) -> None:
    """Return once every repository has been read and linked, whatever the worker is doing."""
    while _advance(ctx, wait=-1, backlog=True):
        pass


def catch_up_here(ctx: Context, seconds: float) -> bool:
    """Read this project's new commits for up to `seconds`. Returns whether none is left."""
    deadline = time.monotonic() + seconds
    with suppress(StoreError, OSError):  # a store that cannot be written can still be asked
        while ctx.project and not ctx.read_only and (left := deadline - time.monotonic()) > 0:
            if not _advance(ctx, wait=left, backlog=False, only=ctx.project):
                break
    return not any(clone.is_due() for clone in _clones(ctx, ctx.project or ""))


def _advance(ctx: Context, *, wait: float, backlog: bool, only: str | None = None) -> bool:
    """Do one slice, if there is any and no other process is at it for longer than `wait`."""
    clones = _clones(ctx, only)
    if not clones or not (_has_new_turns(ctx) or any(clone.is_due() for clone in clones)):
        return False
    try:
        with home.lock(ctx.home, "git.lock", wait):
            _note_new_turns(ctx)
            return any(clone.advance(backlog=backlog) for clone in clones)
    except TimeoutError:
        return False


def _clones(ctx: Context, only: str | None) -> list[Clone]:
    """Of this machine's own guild, so that a server never reads a path that a client names."""
    if not ctx.config["git.enabled"] or local.get(ctx.db, local.GUILD)["id"] != ctx.guild.id:
        return []
    own = set(roster.having(ctx.db, "guild", roster.aliases(ctx.db, [ctx.guild.id])))
    if only is None:
        projects = own.intersection(roster.having(ctx.db, "type", ["project"]))
    else:
        projects = own & roster.aliases(ctx.db, [only])
    paths = {path for project in projects for path in paths_of(ctx.db, ctx.guild, project)}
    return [Clone(ctx, path) for path in sorted(paths)]


def _has_new_turns(ctx: Context) -> bool:
    after, upto = local.get(ctx.db, _CURSOR, 0), reads.last_seq(ctx.db)
    return upto - after > _CURSOR_LAG or bool(commits.active_projects(ctx.db, after, upto))


def _note_new_turns(ctx: Context) -> None:
    after, upto = local.get(ctx.db, _CURSOR, 0), reads.last_seq(ctx.db)
    if after == upto:
        return
    # At first, every clone is yet to be looked at from its start.
    active = commits.active_projects(ctx.db, after, upto) if after else ()
    with ctx.db:
        for project in active:
            for path in paths_of(ctx.db, ctx.guild, project):
                Clone(ctx, path).note_turns(after)
        local.put(ctx.db, _CURSOR, upto)


# After a split, each project reads its commits again, from its own clones alone.
#
# A record does not say from which clone it came, and git still has the messages.


def sort_commits(ctx: Context, just_split: Collection[str] = ()) -> None:
    """For those projects, and any whose split this store has yet to act on, as a backup may not."""
    db = ctx.db
    with home.lock(ctx.home, "git.lock", -1), db:
        for project, facts in roster.facts_of(db, roster.having(db, "type", ["project"])).items():
            others = sorted(roster.targets(facts, "apart:"))
            if project in just_split or others != local.get(db, _SORTED + project, []):
                for id in roster.aliases(db, [project]):
                    _read_again(ctx, id, [other for other in others if roster.facts(db, other)])
                local.put(db, _SORTED + project, others)


def _read_again(ctx: Context, project: str, others: list[str]) -> None:
    db, hashes = ctx.db, commits.hashes_of(ctx.db, project)
    records, events = ungated.by_ids(db, list(hashes)), erasure.events_on_all(db, list(hashes))
    gone = {id for id, record in records.items() if record.forgotten}
    # A commit has another id in another project, where what was forgotten must stay so.
    for id, hash in hashes.items():
        erased: list[Meta] = [e.meta for e in events[id] if e.kind == "forgotten"]
        for meta in [Meta()] if id in gone else erased:
            for other in others:
                _erase_in(ctx, other, hash, meta)
    writes.drop(db, [record for id, record in records.items() if id not in gone])
    commits.remove(db, hashes.keys() - gone)
    for path in paths_of(db, ctx.guild, project):
        local.delete(db, Clone(ctx, path).name)


def _erase_in(ctx: Context, project: str, hash: str, meta: Meta) -> None:
    audience = pair(agent_of(ctx.db, ctx.guild, project), project)
    add_tombstone(ctx.db, commits.id_of(project, hash), ctx.guild.person, audience, meta)
