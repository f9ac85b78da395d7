"""Which sessions led to which commits, and which branches have merged.

A link holds only ids, and is read only while the gate lets both its commit and its turn through
and neither is forgotten.
"""

from __future__ import annotations

from quoth.ledger.records import derive_id
from quoth.ledger.store import local, roster
from quoth.ledger.store.database import batches, marks, numbers
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import json_mentions, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import GitCommit
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.reads import Circles

# The least score of each word for how sure a link is.
CERTAIN, LIKELY = 0.9, 0.5


class Link:
    """That `session` led to the commit whose record is `commit_id`, as its step `turn` shows."""

    def __init__(self, commit_id: str, session: str, turn: str, how: str, score: float) -> None:
        self.commit_id = commit_id
        self.session = session
        self.turn = turn
        self.how = how  # as `capture/commits/link.py` lists them
        self.score = score

    @property
    def is_guess(self) -> bool:
        """Whether it rests on what was spoken of, and on no step that changed anything."""
        return self.how in ("nearby", "followed")

    @property
    def sure(self) -> str:
        """`certain`, `likely` or `possible`."""
        if self.score >= CERTAIN:
            return "certain"
        return "likely" if self.score >= LIKELY else "possible"


class SessionCommit:
    """A commit of a session. `merged` is true once the default branch has it."""

    def __init__(self, commit: GitCommit, link: Link, merged: bool) -> None:
        self.commit = commit
        self.link = link
        self.hash = commit.hash
        self.subject = commit.headline
        self.sure = link.sure
        self.merged = merged


class SessionWork:
    """What git says of a session: its `commits`, oldest first."""

    def __init__(self, commits: list[SessionCommit]) -> None:
        self.commits = commits

    @property
    def files(self) -> list[str]:
        """What its commits changed, by any means. A squash also holds other sessions' work."""
        own = (c for c in self.commits if c.sure != "possible" and c.link.how != "squashed")
        return list(dict.fromkeys(path for one in own for path in one.commit.files))

    @property
    def merged(self) -> bool:
        """Whether the default branch has the last of its work."""
        return self.commits[-1].merged


def of_sessions(db: Database, circles: Circles, sessions: Sequence[str]) -> dict[str, SessionWork]:
    """The work of each of these sessions that led to a commit.

    Of a commit that was amended or rebased, this gives the default branch's copy, else the latest.
    """
    rows = [row for row in _links(db, circles, "l.session", sessions) if not row[0].is_guess]
    rows.sort(key=lambda row: row[2:])
    kept = {(link.session, change): (link, trunk) for link, change, trunk, _ in rows}
    chosen = list(kept.values())
    ids = list({link.commit_id for link, _ in chosen})
    commits: dict[str, GitCommit] = {}
    for some in batches(ids):
        commits |= {commit.id: commit for commit in select(db, f"id IN ({marks(some)})", some)}
    found: dict[str, SessionWork] = {}
    for link, trunk in sorted(chosen, key=lambda pair: commits[pair[0].commit_id].time):
        work = found.setdefault(link.session, SessionWork([]))
        work.commits.append(SessionCommit(commits[link.commit_id], link, trunk))
    return found


def of_commits(db: Database, circles: Circles, ids: Sequence[str]) -> dict[str, list[Link]]:
    """The links of each of these commits' records that has any, best first."""
    found: dict[str, list[Link]] = {}
    links = (row[0] for row in _links(db, circles, "l.commit_id", ids))
    for link in sorted(links, key=lambda link: (-link.score, link.session)):
        found.setdefault(link.commit_id, []).append(link)
    return found


def linked_mentioning(db: Database, circles: Circles, fragment: str) -> list[GitCommit]:
    """The linked commits whose `data`, as JSON, holds the fragment. The caller looks closer."""
    mentions, pattern = json_mentions("data", fragment)
    where = f"id IN (SELECT commit_id FROM commit_links) AND {within(circles)} AND {mentions}"
    return select(db, where, (pattern,))


def replace(db: Database, commit_ids: Iterable[str], links: Iterable[Link]) -> None:
    db.run_many("DELETE FROM commit_links WHERE commit_id = ?", [(id,) for id in commit_ids])
    db.run_many(
        "INSERT INTO commit_links VALUES (?, ?, ?, ?, ?)",
        [(link.commit_id, link.session, link.turn, link.how, link.score) for link in links],
    )


def merged_at(db: Database, project: str, branch: str) -> float | None:
    """When the branch last merged into the default branch, or None if it is not known to have.

    A name may be used again, so work on it that is later than this has not merged.
    """
    times = (local.get(db, _merge_key(id, branch)) for id in roster.aliases(db, [project]))
    return max((float(time) for time in times if time is not None), default=None)


def note_merge(db: Database, project: str, branch: str, time: float) -> None:
    key = _merge_key(project, branch)
    local.put(db, key, max(time, local.get(db, key, time)))


def _merge_key(project: str, branch: str) -> str:
    return f"merged:{derive_id(project, branch)}"


def _links(
    db: Database, circles: Circles, column: str, values: Sequence[str]
) -> list[tuple[Link, str, bool, float]]:
    """Each link, with its commit's `change`, `trunk` and `committed`."""
    found = []
    for some in batches(values):
        rows = db.rows(
            f"""SELECT l.commit_id, l.session, l.turn, l.how, l.score, change, trunk, committed
            FROM commit_links l JOIN commits ON commits.id = l.commit_id
            JOIN records c ON c.id = l.commit_id JOIN records t ON t.id = l.turn
            WHERE {column} IN ({marks(some)}) AND c.status = 'live' AND t.status = 'live'
            AND c.circle + 0 IN ({numbers(circles)}) AND t.circle + 0 IN ({numbers(circles)})""",
            some,
        )
        found += [(Link(*row[:5]), row[5], bool(row[6]), row[7]) for row in rows]
    return found
