"""Reading sessions as wholes, within the circles that the gate let through."""

from __future__ import annotations

import json

from quoth.ledger.store import tallies
from quoth.ledger.store.database import batches, marks
from quoth.ledger.store.reads import latest, within
from quoth.ledger.store.rows import json_holds, json_mentions, payload_holds, select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Memory, Record, Turn
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.reads import Circles

_SIGN = "status = 'live' AND (type = 'turn' OR (type = 'memory' AND kind = 'summary'))"


def checkpoints_on(
    db: Database, circles: Circles, branch: str, since: float, limit: int
) -> list[Memory]:
    """The newest checkpoints of the sessions that a person ended on a branch."""
    attended, *values = json_holds("meta", "checkpoint", "attended")
    on_branch, named = json_holds("data", "branch", branch)
    where = f"""type = 'memory' AND status = 'live' AND kind = 'summary' AND time >= ?
        AND {attended} AND {on_branch}"""
    found: list[Memory] = latest(db, circles, where, [(since, *values, named)], limit)
    return [checkpoint for checkpoint in found if checkpoint.branch == branch]


def last_words(db: Database, circles: Circles, session: str, limit: int) -> list[Turn]:
    """A session's last turns in order, with only those tool steps that changed a file."""
    changes, changed = json_holds("data", "changed")
    return select(
        db,
        f"""session = ? AND type = 'turn' AND status = 'live' AND {within(circles)}
        AND (kind <> 'tool' OR {changes}) ORDER BY seq DESC LIMIT ?""",
        (session, changed, limit),
    )[::-1]


def changed_files(db: Database, circles: Circles, session: str) -> list[str]:
    """The files that a session's steps changed, in the order in which they first did."""
    changes, changed = json_holds("data", "changed")
    distinct = db.column(
        f"""SELECT data FROM records WHERE session = ? AND type = 'turn' AND status = 'live'
        AND {within(circles)} AND {changes} GROUP BY data ORDER BY MIN(seq)""",
        (session, changed),
    )
    return [path for data in distinct for path in json.loads(data).get("changed", ())]


def summaries(db: Database, circles: Circles, sessions: Sequence[str]) -> list[Memory]:
    """These sessions' live checkpoints, and their summaries in a model's words, oldest first."""
    return select(
        db,
        f"""session IN ({marks(sessions)}) AND type = 'memory' AND kind || '' = 'summary'
        AND status = 'live' AND {within(circles)} ORDER BY time, seq""",
        sessions,
    )


def naming_pull_requests(db: Database, circles: Circles, sessions: Sequence[str]) -> list[Turn]:
    """These sessions' messages that may hold the address of a pull or merge request, in order."""
    return select(
        db,
        f"""session IN ({marks(sessions)}) AND type = 'turn' AND kind IN ('user', 'assistant')
        AND status = 'live' AND {within(circles)} AND (text LIKE ? OR text LIKE ?) ORDER BY seq""",
        (*sessions, "%/pull/%", "%/merge_requests/%"),
    )


def exists(db: Database, circles: Circles, session: str) -> bool:
    sql = f"SELECT 1 FROM records WHERE session = ? AND {_SIGN} AND {within(circles)} LIMIT 1"
    return bool(db.value(sql, (session,)))


def starting_with(db: Database, circles: Circles, prefix: str, limit: int) -> list[str]:
    return db.column(
        f"""SELECT DISTINCT session FROM records WHERE session >= ? AND session < ?
        AND {_SIGN} AND {within(circles)} ORDER BY session LIMIT ?""",
        (prefix, prefix + "\U0010ffff", limit),
    )


def turns_on(db: Database, circles: Circles, sessions: Sequence[str], branch: str) -> list[int]:
    """The seqs of these sessions' turns that name a branch."""
    on_branch, named = json_holds("data", "branch", branch)
    return [
        seq
        for some in batches(sessions)
        for seq in db.column(
            f"""SELECT seq FROM records WHERE session IN ({marks(some)}) AND type = 'turn'
            AND {within(circles)} AND {on_branch}""",
            (*some, named),
        )
    ]


def turns_mentioning(
    db: Database, circles: Circles, sessions: Sequence[str], fragment: str
) -> list[Turn]:
    """These sessions' turns whose `data`, as JSON, holds the fragment. The caller looks closer."""
    mentions, pattern = json_mentions("data", fragment)
    where = f"type = 'turn' AND status = 'live' AND {within(circles)} AND {mentions}"
    return [
        turn
        for some in batches(sessions)
        for turn in select(db, f"session IN ({marks(some)}) AND {where}", (*some, pattern))
    ]


def with_transcript_id(db: Database, circles: Circles, id: str, limit: int) -> list[Turn]:
    """The turns to which their transcripts gave this id."""
    has_id, pattern = json_holds("meta", "turn", id)
    where = f"type = 'turn' AND status = 'live' AND {within(circles)} AND {has_id} LIMIT ?"
    return select(db, where, (pattern, limit))


def with_letters(
    db: Database, circles: Circles, type: str, letters: str, limit: int
) -> list[Record]:
    """The newest records in which a word, or a commit that they made, may start so.

    `letters` are hexadecimal, in lower case. The caller looks closer.
    """
    holds, patterns = payload_holds(letters)
    where = f"type || '' = ? AND {within(circles)} AND {holds} ORDER BY seq DESC LIMIT ?"
    start = letters.rstrip("abcdef")  # stemming may have taken these off
    if db.dialect != "sqlite" or not start:  # only SQLite's keywords are in order
        return select(db, where, (type, *patterns, limit))
    indexed = f"""seq IN (SELECT seq FROM entries WHERE id IN
        (SELECT doc FROM {type}_occurrences WHERE term >= ? AND term < ?))"""
    found = select(db, f"{indexed} AND {where}", (start, f"{start}~", type, *patterns, limit))
    if type == "turn":
        made = tallies.holding(db, circles, tallies.COMMIT, letters)
        sessions = {session for hash, session in made if hash.startswith(letters)}
        found += turns_mentioning(db, circles, list(sessions), f'"{letters}')
    return sorted({r.seq: r for r in found}.values(), key=lambda record: -record.seq)[:limit]


def latest_prompts(db: Database, circle: int, limit: int) -> list[Turn]:
    """What users last wrote in one circle, newest first."""
    where = "type = 'turn' AND kind <> 'tool' AND kind = 'user' AND status = 'live'"
    return latest(db, [circle], where, [()], limit)


def every_circle(db: Database) -> list[int]:
    """Every circle, with no gate: for work on the whole store, never for showing."""
    return db.column("SELECT id FROM circles")
