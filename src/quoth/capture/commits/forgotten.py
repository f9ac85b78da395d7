"""Forgetting a commit's message on one machine erases it on the others.

Each machine reads its own clone, under its own id for the project, so a tombstone from elsewhere
names no record here. It gives the time at which the commit was authored, which a rebase keeps too.
"""

from __future__ import annotations

from quoth.access.policy import is_root
from quoth.ledger.records import pair, unpair
from quoth.ledger.store import commits, roster, ungated, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from quoth.ledger.payloads import Meta
    from quoth.ledger.records import GitCommit, Record
    from quoth.ledger.store.database import Database


def erase_for_arrivals(db: Database, arrived: Sequence[Record]) -> None:
    """Erase the stored messages that these records, or links among them, show to be forgotten."""
    tombstones = [r for r in arrived if r.kind == "forgotten" and "authored" in r.meta]
    if any(record.kind == "linked" for record in arrived):
        earlier = commits.tombstones(db)
        here = ungated.by_ids(db, [one.subject or "" for one in earlier])
        tombstones += [one for one in earlier if one.subject not in here]
    _erase(db, tombstones, None)


def erase_before_storing(db: Database, found: Collection[GitCommit]) -> None:
    """The same for commits that are marked as read, and whose records come next."""
    times = {commit.time for commit in found}
    tombstones = [one for one in commits.tombstones(db) if one.meta["authored"] in times]
    _erase(db, tombstones, {commit.id for commit in found})


def forgotten_times(db: Database, project: str) -> set[float]:
    """When those of a project's commits were authored of which anything was forgotten."""
    ids = roster.aliases(db, [project])
    return {one.meta["authored"] for one in commits.tombstones(db) if _project_of(one) in ids}


def _erase(db: Database, tombstones: Iterable[Record], only: Collection[str] | None) -> None:
    by_moment: dict[tuple[str, str, int], list[Record]] = {}
    for one in tombstones:
        by_moment.setdefault((one.author, _project_of(one), one.meta["authored"]), []).append(one)
    for (person, project, authored), some in by_moment.items():
        if not is_root(db, person, project):
            continue
        ids = roster.aliases(db, [project])
        for own in ids:
            for id, meta in _due(commits.authored_between(db, own, authored, authored), ids, some):
                if only is None or id in only:
                    agent = unpair(some[0].audience[0])[0]
                    add_tombstone(db, id, person, pair(agent, own), meta)


def _due(
    found: list[commits.Known], projects: Collection[str], tombstones: list[Record]
) -> Iterable[tuple[str, Meta]]:
    """The very commit loses what the tombstone names. A rewrite, whose words may differ, loses all.

    If this clone lacks the very commit, whichever has its time is taken for a rewrite.
    """
    named = {
        known.id: [
            one
            for one in tombstones
            if any(one.subject == commits.id_of(project, known.hash) for project in projects)
        ]
        for known in found
    }
    is_missing = len({one.id for some in named.values() for one in some}) < len(tombstones)
    changes = {known.change for known in found if named[known.id]}
    for known in found:
        for one in named[known.id]:
            if one.subject != known.id:
                meta = one.meta.copy()
                del meta["authored"]  # or it would be passed on again
                yield known.id, meta
        if not named[known.id] and (is_missing or known.change in changes):
            yield known.id, {}


def add_tombstone(db: Database, id: str, person: str, audience: str, meta: Meta) -> None:
    """Erase a commit's record, or the part that `meta` names, unless that is done already."""
    meta = meta.copy()
    meta.pop("follows", None)
    done = (event for event in writes.events_on(db, id) if event.kind == "forgotten")
    if not any(_part(event.meta) == _part(meta) for event in done):
        writes.add_event(db, id, "forgotten", person, audience=[audience], **meta)


def _part(meta: Meta) -> object:
    return meta.get("span"), meta.get("field"), meta.get("within")


def _project_of(tombstone: Record) -> str:
    return unpair(tombstone.audience[0])[1] if tombstone.audience else ""
