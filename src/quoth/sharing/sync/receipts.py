"""Receipts, with which any member can hand a team's records back to a restored server.

A server takes a record only from its author, who may have left or may never sync again. So it
signs each record of a team that it stores or sends, and later takes it from whoever shows that.
The envelope and the payload are signed apart, since forgetting erases the payload. The first
signature also says whether the ids of the record's sources were its author's alone.
"""

from __future__ import annotations

import hmac
import json
from collections.abc import Iterable, Mapping

from quoth.access.roster.accounts import signing_key
from quoth.ledger.records import Record
from quoth.ledger.state import is_tombstone
from quoth.ledger.store import local, ungated, writes
from quoth.ledger.store.database import Database
from quoth.sharing.sync import wire
from quoth.sharing.sync.permissions import rivals

_HELD = "sync:receipt:"  # + a record's id, in a client's `store.local`: [client, receipt]
_ISSUER = "sync:issuer"
_NOT_ENVELOPE = ("text", "data", "status", "trust")


class Issuer:
    """The server's side. `id` tells clients which server's receipts they hold."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self._key = signing_key(db).encode()
        self.id = self._signed("issuer")

    def receipt(self, record: Record) -> str:
        own_sources = bool(record.sources) and not rivals(self.db, record)
        return self._receipt(record, own_sources)

    def honours(self, record: Record, receipt: str) -> bool:
        """Whether this server stored that very record. An erased one needs its tombstone here."""
        return self._matches(record, receipt, False) or self.gives_sources(record, receipt)

    def gives_sources(self, record: Record, receipt: str) -> bool:
        """Whether it stored that record, and no one else then had the ids of its sources."""
        return bool(record.sources) and self._matches(record, receipt, True)

    def _receipt(self, record: Record, own_sources: bool) -> str:
        envelope = {k: v for k, v in wire.encode(record).items() if k not in _NOT_ENVELOPE}
        payload = [record.id, record.forgotten, record.text, record.data]
        return f"{self._signed([envelope, own_sources])}.{self._signed(payload)}"

    def _matches(self, record: Record, receipt: str, own_sources: bool) -> bool:
        shown, due = receipt.encode(errors="replace"), self._receipt(record, own_sources).encode()
        if not record.forgotten:
            return hmac.compare_digest(shown, due)
        is_erased = any(map(is_tombstone, writes.events_on(self.db, record.id)))
        return is_erased and hmac.compare_digest(shown.split(b".")[0], due.split(b".")[0])

    def _signed(self, value: object) -> str:
        return hmac.digest(self._key, json.dumps(value, sort_keys=True).encode(), "sha256")[
            :16
        ].hex()


def keep(db: Database, issuer: str, client: str, receipts: Mapping[str, str]) -> None:
    """Keep a server's receipts. Another server's go, so that its records never come here."""
    if local.get(db, _ISSUER, issuer) != issuer:
        discard(db, local.under(db, _HELD))
        local.delete(db, _ISSUER)
    if receipts:
        local.put(db, _ISSUER, issuer)
    for id, receipt in receipts.items():
        local.put(db, _HELD + id, [client, receipt])


def discard(db: Database, ids: Iterable[str]) -> None:
    for id in ids:
        local.delete(db, _HELD + id)


def holds_any(db: Database) -> bool:
    return bool(local.get(db, _ISSUER))


def to_show(db: Database, client: str, records: Iterable[Record]) -> dict[str, str]:
    """The receipts for these records from before `client` started over, by id."""
    if not holds_any(db):
        return {}
    held = {r.id: local.get(db, _HELD + r.id) for r in records if r.type != "turn"}
    return {id: found[1] for id, found in held.items() if found and found[0] != client}


def team_roster(db: Database) -> list[Record]:
    """The events on teams and their members for which there are receipts, in order."""
    held = ungated.by_ids(db, list(local.under(db, _HELD))).values()
    events = [r for r in held if r.type == "event" and r.audience and r.kind != "forgotten"]
    return sorted(events, key=lambda event: event.seq)
