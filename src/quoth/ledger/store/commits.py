"""The commits that this machine has found in git, and the steps that may have led to them.

A commit is first `listed`, by its hash alone. It is `read` once its message is a record, and
`linked` once its sessions have been looked for. So a long history is taken a slice at a time.
"""

from __future__ import annotations

from quoth.ledger.records import derive_id
from quoth.ledger.store import keywords
from quoth.ledger.store.database import batches, containing, marks, numbers
from quoth.ledger.store.reads import within
from quoth.ledger.store.rows import MAY_COMMIT, json_holds, json_mentions, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from quoth.ledger.records import Event, GitCommit, Turn
    from quoth.ledger.store.database import Database, Row
    from quoth.ledger.store.reads import Circles

# Both are spelled as in the migration, so that its partial indexes apply.
_STEP = "type = 'turn' AND kind = 'tool'"
_COMMITTING = f"{_STEP} AND {MAY_COMMIT}"
_MOST_READ = 500


class Known:
    """What the store knows of a commit, beside its record. `change` names it through rewrites."""

    def __init__(self, row: Row) -> None:
        self.id: str = row[0]
        self.hash: str = row[1]
        self.committed: float = row[2]
        self.authored: float = row[3]
        self.change: str = row[4]
        self.trunk = bool(row[5])


def id_of(project: str, hash: str) -> str:
    return derive_id("commit", project, hash)


def add_listed(db: Database, project: str, found: Iterable[tuple[str, float]]) -> None:
    """Note commits by hash and commit time. Those already known stay as they are."""
    db.run_many(
        "INSERT INTO commits VALUES (?, ?, ?, ?, 0, '', 0, 'listed') ON CONFLICT DO NOTHING",
        [(id_of(project, hash), hash, project, time) for hash, time in found],
    )


def set_trunk(db: Database, project: str, hashes: Iterable[str], trunk: bool) -> None:
    """One that joins or leaves the default branch is linked again, since a branch has merged."""
    db.run_many(
        """UPDATE commits SET trunk = ?, stage = CASE stage WHEN 'linked' THEN 'read' ELSE stage END
        WHERE id = ? AND trunk <> ?""",
        [(int(trunk), id_of(project, hash), int(trunk)) for hash in hashes],
    )


def set_read(db: Database, id: str, authored: float, change: str) -> None:
    db.run(
        "UPDATE commits SET authored = ?, change = ?, stage = 'read' WHERE id = ?",
        (authored, change, id),
    )


def set_linked(db: Database, ids: Iterable[str]) -> None:
    db.run_many("UPDATE commits SET stage = 'linked' WHERE id = ?", [(id,) for id in ids])


def remove_listed(db: Database, ids: Iterable[str]) -> None:
    db.run_many("DELETE FROM commits WHERE id = ? AND stage = 'listed'", [(id,) for id in ids])


def hashes_of(db: Database, project: str) -> dict[str, str]:
    """The hashes of all a project's commits, by id."""
    return dict(db.rows("SELECT id, hash FROM commits WHERE project = ?", (project,)))


def remove(db: Database, ids: Iterable[str]) -> None:
    """Drop what is known of these commits, as if they had never been found."""
    rows = [(id,) for id in ids]
    db.run_many("DELETE FROM commit_links WHERE commit_id = ?", rows)
    db.run_many("DELETE FROM commits WHERE id = ?", rows)


def link_again(db: Database, project: str, start: float, end: float, hashes: Iterable[str]) -> None:
    """Have commits linked anew: those of a stretch of time, and those whose hashes start so."""
    sql = "UPDATE commits SET stage = 'read' WHERE stage = 'linked' AND project = ? AND "
    db.run(sql + "committed >= ? AND authored <= ?", (project, start, end))
    ids = [one.id for start_of in hashes for one in _starting(db, start_of)]
    db.run_many(sql + "id = ?", [(project, id) for id in ids])


def at_stage(db: Database, project: str, stage: str, limit: int) -> list[Known]:
    """Newest first."""
    where = "project = ? AND stage = ? ORDER BY committed DESC LIMIT ?"
    return _known(db, where, (project, stage, limit))


def newer_than(db: Database, project: str, committed: float, most: int) -> int:
    """How many of the commits that were read are later. Counting stops at `most`."""
    sql = """SELECT COUNT(*) FROM (SELECT 1 FROM commits WHERE project = ?
        AND stage IN ('read', 'linked') AND committed > ? LIMIT ?) AS later"""
    return int(db.value(sql, (project, committed, most)))


def authored_between(db: Database, project: str, start: float, end: float) -> list[Known]:
    where = "project = ? AND authored >= ? AND authored <= ? AND change <> ''"
    return _known(db, where, (project, start, end))


def known(db: Database, ids: Sequence[str]) -> dict[str, Known]:
    """What is known of commits, by their records' ids, which have passed the gate."""
    return {
        one.id: one for some in batches(ids) for one in _known(db, f"id IN ({marks(some)})", some)
    }


def records(db: Database, circles: Circles, ids: Sequence[str]) -> dict[str, GitCommit]:
    """Commits' records by id. A forgotten one is there too, with nothing in it."""
    return {
        commit.id: commit
        for some in batches(ids)
        for commit in select(db, f"id IN ({marks(some)}) AND {within(circles)}", some)
    }


def tombstones(db: Database) -> list[Event]:
    """The tombstones that a person made for commits, on any machine."""
    is_commits, pattern = json_holds("meta", "authored")
    return select(
        db, f"type = 'event' AND kind = 'forgotten' AND {is_commits} ORDER BY seq", (pattern,)
    )


def by_hash(db: Database, circles: Circles, start: str) -> list[GitCommit]:
    """The commits whose hashes start so, each once."""
    found = records(db, circles, [one.id for one in _starting(db, start)])
    return list({one.hash: one for one in found.values() if not one.forgotten}.values())


def changing(db: Database, circles: Circles, path: str, limit: int) -> list[str]:
    """The hashes of the latest commits that changed a file."""
    mentions, pattern = json_mentions("data", f'"{path}"')
    where = f"type = 'commit' AND {within(circles)} AND {mentions} ORDER BY time DESC LIMIT ?"
    return [one.hash for one in select(db, where, (pattern, limit)) if path in one.files]


def changes_after(db: Database, circles: Circles, project: str, name: str, time: float) -> bool:
    """Whether one of the next few hundred commits after a time changed a file of this name."""
    mentions, pattern = json_mentions("data", f'{name}"')
    following = "SELECT id FROM commits WHERE project = ? AND authored > ? ORDER BY authored"
    sql = f"""SELECT 1 FROM records WHERE id IN ({following} LIMIT {_MOST_READ})
        AND {within(circles)} AND {mentions} LIMIT 1"""
    return bool(db.rows(sql, (project, time, pattern)))


def steps_naming(db: Database, circles: Circles, name: str, since: float) -> list[Turn]:
    """The latest steps that changed some file and whose data holds a name, latest first."""
    named = json_mentions("data", name if name.isascii() else "")
    changed = json_holds("data", "changed")
    where = f"""{_STEP} AND circle = ? AND time > ? AND status = 'live' AND {named[0]}
        AND {changed[0]} ORDER BY time DESC LIMIT {_MOST_READ}"""
    found = [s for one in circles for s in select(db, where, (one, since, named[1], changed[1]))]
    return sorted(found, key=lambda step: (-step.time, -step.seq))


def replies_naming(db: Database, circles: Circles, name: str) -> list[Turn]:
    """The agent's latest replies that hold a name."""
    ids = numbers(keywords.naming(db, circles, "turn", name))
    indexed = f"""SELECT seq FROM entries WHERE id IN ({ids}) AND kind = 'assistant'
        AND status = 'live' AND {within(circles)}"""
    where = f"seq IN ({indexed}) AND text LIKE ? ESCAPE '!' ORDER BY time DESC LIMIT 40"
    return select(db, where, (containing(name),))


def committing_steps(db: Database, circles: Circles, after: int = 0) -> list[Turn]:
    """The steps past the seq `after` that may have made a commit or a pull request."""
    where = f"{_COMMITTING} AND circle = ? AND seq > ? AND status = 'live'"
    return [step for circle in circles for step in select(db, where, (circle, after))]


def steps_between(db: Database, circles: Circles, start: float, end: float) -> list[Turn]:
    where = f"{_STEP} AND circle = ? AND time >= ? AND time < ? AND status = 'live'"
    steps = [step for circle in circles for step in select(db, where, (circle, start, end))]
    return sorted(steps, key=lambda step: (step.time, step.seq))


def said_between(db: Database, circles: Circles, start: float, end: float) -> list[Turn]:
    where = """type = 'turn' AND kind <> 'tool' AND circle = ? AND time >= ? AND time < ?
        AND status = 'live'"""
    return [turn for circle in circles for turn in select(db, where, (circle, start, end))]


def span_of_steps(db: Database, project: str, after: int) -> tuple[float, float] | None:
    """The first and last time among a project's steps that arrived past the seq `after`."""
    sql = """SELECT MIN(time), MAX(time) FROM records
        WHERE seq > ? AND project = ? AND type = 'turn' AND kind || '' = 'tool'"""
    [(first, last)] = db.rows(sql, (after, project))
    return None if first is None else (first, last)


def active_projects(db: Database, after: int, upto: int) -> Collection[str]:
    """The projects with a turn or a memory between two seqs."""
    sql = """SELECT DISTINCT project FROM records
        WHERE seq > ? AND seq <= ? AND type IN ('turn', 'memory') AND project IS NOT NULL"""
    return set(db.column(sql, (after, upto)))


def _starting(db: Database, start: str) -> list[Known]:
    return _known(db, "hash >= ? AND hash < ? ORDER BY hash LIMIT 200", (start, start + "g"))


def _known(db: Database, where: str, parameters: Sequence[object]) -> list[Known]:
    sql = f"SELECT id, hash, committed, authored, change, trunk FROM commits WHERE {where}"
    return list(map(Known, db.rows(sql, parameters)))
