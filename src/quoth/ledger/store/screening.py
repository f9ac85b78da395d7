"""What is taken out of a record before it is stored: secrets, their repeats, and forgotten text."""

from __future__ import annotations

from quoth.ledger.redaction import redact, redact_all
from quoth.ledger.store import roster
from quoth.ledger.store.database import batches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.withheld import Filter

_BATCH = 400


def screen(db: Database, records: Sequence[Record]) -> None:
    """Change records in place. Call it inside a transaction.

    A secret that they give away is also taken out of what their session stored before.
    """
    secrets: dict[str | None, set[str]] = {}
    said = [record for record in records if record.text or record.data]
    for record in said:
        found = secrets.setdefault(record.session, set())
        record.text, record.data = redact(record.text, found), redact_all(record.data, found)
    for session, found in secrets.items():
        if session and found:
            from quoth.ledger.store.rescreening import learn_secrets

            learn_secrets(db, session, found)
    withhold(db, said)


def withhold(db: Database, records: Sequence[Record]) -> None:
    """Take out what each one's session, or the person behind its author, keeps out."""
    if not records or not db.rows("SELECT 1 FROM withheld LIMIT 1"):
        return
    from quoth.ledger.blanking import change_record

    for batch in batches(records, _BATCH):
        # Events with an audience of their own are the roster's: names, paths and switches.
        some = [r for r in batch if r.type != "event" or not r.audience]
        for record, filters in zip(some, _filters(db, some), strict=True):
            for keep_out in filters:
                change_record(record, keep_out)


def withhold_in(db: Database, author: str, text: str) -> str:
    """The text less whatever its author forgot. It is for text that is kept outside the ledger."""
    if db.rows("SELECT 1 FROM withheld LIMIT 1"):
        from quoth.ledger.store import withheld

        for keep_out in withheld.load(db, _people_behind(db, author)).values():
            text = keep_out(text)
    return text


def _filters(db: Database, records: Sequence[Record]) -> list[list[Filter]]:
    from quoth.ledger.store import withheld

    people = {author: _people_behind(db, author) for author in {r.author for r in records}}
    scopes = []
    for record in records:
        # A person who writes a memory with words that they once forgot wants them back.
        is_deliberate = record.type == "memory" and record.author in people[record.author]
        is_deliberate = is_deliberate and record.stored_trust == "approved"
        own = [] if is_deliberate else people[record.author]
        scopes.append([withheld.of_session(record.session), *own])
    filters = withheld.load(db, list({scope for some in scopes for scope in some}))
    return [[filters[scope] for scope in some if scope in filters] for some in scopes]


def _people_behind(db: Database, author: str) -> list[str]:
    return sorted(roster.aliases(db, [roster.facts(db, author).get("root", author)]))
