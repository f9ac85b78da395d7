"""After a split, each project reads its commits again, from its own clones alone.

A record does not say from which clone it came, and git still has the messages.
"""

from __future__ import annotations

from collections.abc import Collection

from quoth.access.context import Context
from quoth.access.projects import agent_of, paths_of
from quoth.capture.commits.clone import Clone
from quoth.ledger.payloads import Meta
from quoth.ledger.records import pair
from quoth.ledger.store import commits, erasure, exchange, local, roster, writes
from quoth.system import home

_SORTED = "git:apart:"  # + a project's id, in `local`: those that its commits are apart from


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
    records, events = exchange.by_ids(db, list(hashes)), erasure.events_on_all(db, list(hashes))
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
    db, id = ctx.db, commits.id_of(project, hash)
    if not any(e.kind == "forgotten" and e.meta == meta for e in writes.events_on(db, id)):
        audience = [pair(agent_of(db, ctx.guild, project), project)]
        writes.add_event(db, id, "forgotten", ctx.guild.person, audience=audience, **meta)
