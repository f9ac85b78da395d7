"""Lasting failures, kept for `quoth status` and the briefing until they are mended."""

from __future__ import annotations

import time

from quoth.ledger.records import derive_id
from quoth.ledger.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.jobs import JobArguments

    class Failure(JobArguments):
        time: float
        message: str


SYNC = "sync"
CAPTURE = "capture:"  # there is one for each file
_PREFIX = "failure:"


def of_file(path: str) -> str:
    """The name of the failure to read a transcript."""
    return CAPTURE + derive_id(path)


def note(db: Database, name: str, message: str, retry: JobArguments | None = None) -> None:
    """`retry` says where it happened: for `heal`, and so that other projects are not told."""
    from quoth.ledger.redaction import redact  # hooks that only read failures do without it

    failure = {**(retry or {}), "time": time.time(), "message": redact(message)[:600]}
    local.put(db, _PREFIX + name, failure)


def get(db: Database, name: str) -> Failure | None:
    failure: Failure | None = local.get(db, _PREFIX + name)
    return failure


def message_of(db: Database, name: str) -> str | None:
    failure = get(db, name)
    return failure["message"] if failure else None


def listed(db: Database, start: str = "") -> dict[str, Failure]:
    """The failures whose names have this start, by name."""
    return {start + rest: failure for rest, failure in local.under(db, _PREFIX + start).items()}


def clear(db: Database, name: str) -> None:
    if get(db, name):  # takes no write lock for the usual case
        local.delete(db, _PREFIX + name)
