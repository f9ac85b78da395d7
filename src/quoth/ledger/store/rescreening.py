"""Taking secrets out of records that are stored already.

No tombstone is written, since no person chose it: each copy of the ledger does this for itself.
"""

from __future__ import annotations

from quoth.ledger.blanking import blank, change_record, find, fold
from quoth.ledger.redaction import blank_secrets
from quoth.ledger.store import derived, local, withheld
from quoth.ledger.store.database import numbers
from quoth.ledger.store.rows import digest, payload_holds, select, to_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

DUE = "redaction:due"  # in `local`: the last seq that an earlier version's redaction let in
_SLICE = 1000


def learn_secrets(db: Database, session: str, secrets: Collection[str]) -> None:
    """Take these secrets out of what a session has stored, and keep them out of the rest of it."""
    withheld.expire(db)
    withheld.add(db, withheld.of_session(session), secrets, secret=True)
    for secret in secrets:
        holds, patterns = payload_holds(secret)
        for record in select(db, f"session = ? AND {holds}", (session, *patterns)):
            _rewrite(db, record, _without(secret))


def redact_earlier(db: Database) -> bool:
    """Redact a slice of what an earlier version stored, newest first. False once all is done."""
    if (due := local.get(db, DUE)) is None:
        return False
    # Looking takes the time, so it is done without the lock, or slice after slice would keep hooks
    # from writing. The roster's facts must stay whole.
    records = select(db, "seq <= ? ORDER BY seq DESC LIMIT ?", (due, _SLICE))
    looked_at = (record for record in records if record.type != "event" or not record.audience)
    changing = [record.seq for record in looked_at if change_record(record, _redacting(set()))]
    with db:
        if local.get(db, DUE) != due:  # another process has done it
            return True
        secrets: dict[str | None, set[str]] = {}
        for record in select(db, f"seq IN ({numbers(changing)}) ORDER BY seq DESC"):
            _rewrite(db, record, _redacting(secrets.setdefault(record.session, set())))
        for session, found in secrets.items():
            if session and found:
                learn_secrets(db, session, found)
        if len(records) == _SLICE:
            local.put(db, DUE, records[-1].seq - 1)
        else:
            local.delete(db, DUE)
    return True


def _without(secret: str) -> Callable[[str], str]:
    return lambda text: blank(text, find(text, fold(secret)))


def _redacting(found: set[str]) -> Callable[[str], str]:
    return lambda text: blank_secrets(text, found)


def _rewrite(db: Database, record: Record, change: Callable[[str], str]) -> None:
    if not change_record(record, change):
        return
    [before] = select(db, "seq = ?", (record.seq,))
    same_text = digest(record.text) if record.type == "memory" else None
    db.run(
        "UPDATE records SET digest = ?, data = ?, text = ? WHERE seq = ?",
        (same_text, to_text(record.data), record.text, record.seq),
    )
    derived.changed(db, before, record)
