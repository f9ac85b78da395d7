"""The durable job queue. A job holds ids and paths, never remembered text, and may run twice."""

from __future__ import annotations

import json
import time

from quoth.ledger.redaction import redact
from quoth.ledger.store.database import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    from quoth.ledger.store.database import Database, Row

    class JobArguments(TypedDict, total=False):
        project: str | None
        agent: str | None
        folder: str | None
        path: str  # of a transcript
        session: str
        view: list[int]  # circles that the gate let through
        moment: str  # the trigger of a checkpoint
        capped: bool  # it waits for the next day's tokens
        again: bool  # it has had its fresh attempts
        trusted: bool  # the file carries the user's authority
        fixed: bool  # the project was named, not worked out


MAX_ATTEMPTS = 5
LEASE_SECONDS = 900
_FIRST_RETRY_SECONDS = 30
# A job due further ahead than any delay we give was queued before the clock was set back.
_LONGEST_DELAY = 2 * 86_400
_COLUMNS = "id, kind, key, arguments, requests, attempts, error, due"


class Job:
    def __init__(self, row: Row) -> None:
        self.id: int = row[0]
        self.kind: str = row[1]
        self.key: str = row[2]
        self.arguments: JobArguments = json.loads(row[3])
        self.requests: int = row[4]
        self.attempts: int = row[5]
        self.error: str | None = row[6]
        self.due: float = row[7]

    @property
    def given_up(self) -> bool:
        return self.attempts >= MAX_ATTEMPTS

    @property
    def retry_command(self) -> str:
        return "quoth heal --force" if self.given_up else "quoth heal"


def add(
    db: Database, kind: str, key: str, arguments: JobArguments | None = None, delay: float = 0
) -> None:
    """Queue a job, once for each (kind, key). One that is running will run again."""
    db.run(
        """INSERT INTO jobs (kind, key, arguments, due) VALUES (?, ?, ?, ?)
        ON CONFLICT (kind, key) DO UPDATE
        SET arguments = excluded.arguments, due = excluded.due, requests = jobs.requests + 1""",
        (kind, key, json.dumps(arguments or {}), time.time() + delay),
    )


def claim(db: Database, kinds: Sequence[str]) -> Job | None:
    """Lease the job that has been due longest. The attempt counts even if the process dies."""
    now = time.time()
    due = f"""SELECT id FROM jobs WHERE kind IN ({marks(kinds)}) AND attempts < ?
        AND due NOT BETWEEN ? AND ? AND leased_until NOT BETWEEN ? AND ? ORDER BY due LIMIT 1"""
    parameters = (*kinds, MAX_ATTEMPTS, now, now + _LONGEST_DELAY, now, now + 2 * LEASE_SECONDS)
    if not db.rows(due, parameters):  # an idle worker takes no write lock
        return None
    with db:
        rows = db.rows(
            f"""UPDATE jobs SET leased_until = ?, attempts = attempts + 1
            WHERE id = ({due}) RETURNING {_COLUMNS}""",
            (now + LEASE_SECONDS, *parameters),
        )
    return Job(rows[0]) if rows else None


def finish(db: Database, job: Job) -> None:
    with db:
        db.run("DELETE FROM jobs WHERE id = ? AND requests = ?", (job.id, job.requests))
        db.run(
            "UPDATE jobs SET leased_until = 0, attempts = 0, error = NULL WHERE id = ?", (job.id,)
        )


def fail(db: Database, job: Job, error: str) -> None:
    retry = time.time() + _FIRST_RETRY_SECONDS * 4 ** (job.attempts - 1)
    db.run(
        "UPDATE jobs SET leased_until = 0, due = ?, error = ? WHERE id = ?",
        (retry, redact(error)[:500], job.id),
    )


def retry_failed(db: Database, *, force: bool = False) -> int:
    """Make failed jobs due now; with `force`, also those that used up their attempts."""
    reset, which = (", attempts = 0", "attempts > 0") if force else ("", "error IS NOT NULL")
    limit = MAX_ATTEMPTS + force
    return len(
        db.rows(
            f"UPDATE jobs SET due = 0{reset} WHERE {which} AND attempts < ? RETURNING id", (limit,)
        )
    )


def release_all(db: Database) -> None:
    """End every lease. Only for a worker that knows it is the only one."""
    db.run("UPDATE jobs SET leased_until = 0 WHERE leased_until > 0")


def remove(db: Database, job: Job) -> None:
    db.run("DELETE FROM jobs WHERE id = ?", (job.id,))


def failed(db: Database) -> list[Job]:
    rows = db.rows(
        f"SELECT {_COLUMNS} FROM jobs WHERE error IS NOT NULL OR attempts >= ? ORDER BY due",
        (MAX_ATTEMPTS,),
    )
    return [Job(row) for row in rows]


def queued(db: Database) -> list[Job]:
    return [Job(row) for row in db.rows(f"SELECT {_COLUMNS} FROM jobs ORDER BY due")]
