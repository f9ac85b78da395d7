"""Records from elsewhere join this ledger only as far as their sender could have made them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from quoth.access.context import Context
from quoth.access.off import not_said_while_off
from quoth.ledger.records import Memory, Record, pair
from quoth.ledger.store import exchange, local, roster, writes
from quoth.sharing.sync.permissions import (
    judge_event,
    judge_lone_tombstone,
    judge_roster_event,
    judge_statement,
    lacks_team_right,
    must_wait,
)
from quoth.sharing.sync.receipts import Issuer
from quoth.sharing.sync.sender import NO_RIGHT, NOT_YOURS, TAKEN, Sender, owned_by

_VOUCHED = "sync:vouched:"  # + the id of a tombstone that came back before its subject
_RECLAIMED = "sync:reclaimed:"  # + an id that another author took while its record was away


class Admission:
    """`refused` has reasons by id. `held` counts memories that now wait for review.

    `receipts` are those that the sender shows, by id. A record with a true one was stored here
    before a restore, and is not judged a second time.
    """

    def __init__(self, ctx: Context, receipts: Mapping[str, str] | None = None) -> None:
        self.ctx = ctx
        self.sender = Sender(ctx)
        self.receipts = receipts or {}
        self.issuer = Issuer(ctx.db) if receipts else None
        self.added: list[Record] = []
        self.refused: dict[str, str] = {}
        self.held = 0
        self._accepted: list[Record] = []
        self._returned: set[str] = set()

    def admit(self, records: Sequence[Record]) -> None:
        """Store what may be stored, in the order given. Call it inside a transaction."""
        db, ids = self.ctx.db, [record.id for record in records]
        stored = exchange.by_ids(db, ids)
        for record in records:
            if record.id in stored and self._reclaims(record, stored[record.id]):
                del stored[record.id]
        new = [record for record in records if record.id not in stored]
        self._drop_false_tombstones([record for record in new if record.type != "turn"])
        # Whoever owned one of these ids could erase what others derived from it.
        claimants: dict[str, set[str]] = {}
        for id, author in exchange.referrers(db, ids):
            claimants.setdefault(id, set()).add(author)
        entities = roster.facts_of(db, ids)
        for record in records:
            if record.type == "event" or (self._accepted and self._accepted[-1].type == "event"):
                self._store()  # statements are stored in batches, but an event needs all before it
            own, reason = self.sender.own, None
            if twin := stored.get(record.id):
                is_readable = twin.author in own or self.sender.rights.may_read(twin.readers)
                reason = None if is_readable else TAKEN
            elif self._has_receipt(record):
                self._take_back(record)
            elif record.author not in own:
                reason = NOT_YOURS
            elif record.id in entities or not claimants.get(record.id, set()) <= own:
                reason = TAKEN
            elif not (reason := self._judge(record)):
                self._accepted.append(record)
            if reason:
                self.refused[record.id] = reason
        self._store()

    def _has_receipt(self, record: Record) -> bool:
        receipt = self.receipts.get(record.id)
        if not receipt or not self.issuer:
            return False
        self._drop_false_tombstones([record])  # also those from earlier in this page
        return self.issuer.honours(record, receipt)

    def _reclaims(self, record: Record, twin: Record) -> bool:
        """Drop a record that took this one's id after a restore. Returns whether there was one.

        That one has a receipt too, so an id changes hands only once.
        """
        db, name = self.ctx.db, _RECLAIMED + record.id
        if twin.author == record.author or local.get(db, name) or not self._has_receipt(record):
            return False
        theirs = owned_by(db, roster.facts(db, twin.author).get("root", twin.author))
        if record.author in theirs:
            return False
        events = [event for event in writes.events_on(db, twin.id) if event.author in theirs]
        writes.drop(db, [twin, *events])
        local.put(db, name, True)
        return True

    def _take_back(self, record: Record) -> None:
        self._accepted.append(record)
        self._returned.add(record.id)
        if record.kind == "forgotten" and not self._subject(record):
            local.put(self.ctx.db, _VOUCHED + record.id, True)

    def _drop_false_tombstones(self, arriving: Sequence[Record]) -> None:
        """Anyone may forget an id that is not here. That must not bind another person's record."""
        db = self.ctx.db
        named = {id: record for record in arriving for id in (record.id, *record.sources)}
        tombstones = exchange.tombstones_on(db, list(named))
        present = exchange.by_ids(db, [tombstone.subject or "" for tombstone in tombstones])
        for tombstone in tombstones:
            record = named[id := tombstone.subject or ""]
            if id in present or local.get(db, _VOUCHED + tombstone.id):
                continue
            # After a restore, the sender's own agents may be arriving in this very page.
            is_senders = tombstone.author in self.sender.own and record.id not in self.receipts
            theirs = owned_by(db, tombstone.author)
            authors = {record.author, *(one.author for one in exchange.erased_with(db, id))}
            if not is_senders and theirs.isdisjoint(authors):
                writes.drop(db, [tombstone])

    def _judge(self, record: Record) -> str | None:
        if record.type != "event":
            return judge_statement(self.sender, record)
        subject = self._subject(record)
        if lacks_team_right(self.sender, record, subject):
            return NO_RIGHT
        if subject:
            return judge_event(self.sender, record, subject)
        if record.kind == "forgotten":
            return judge_lone_tombstone(self.sender, record)
        return judge_roster_event(self.sender, record)

    def _store(self) -> None:
        added, self._accepted = store_arrivals(self.ctx, self._accepted), []
        self.added += added
        returned = any(r.id in self._returned and r.sources for r in added)
        if returned or any(r.kind in ("created", "linked", "granted", "revoked") for r in added):
            self.sender = Sender(self.ctx)
        for record in added:
            is_new = record.id not in self._returned
            if is_new and isinstance(record, Memory) and must_wait(self.sender, record):
                writes.add_event(self.ctx.db, record.id, "held", self.sender.person)
                self.held += 1

    def _subject(self, event: Record) -> Record | None:
        return next(iter(exchange.by_ids(self.ctx.db, [event.subject or ""]).values()), None)


def store_arrivals(ctx: Context, records: Sequence[Record]) -> list[Record]:
    """Append records from elsewhere. Returns the new ones."""
    records = not_said_while_off(ctx.db, records)
    for record in records:
        # An event lies in its subject's circle. Until the subject is here, it is the person's.
        record.readers = record.audience or (pair(ctx.person or ctx.guild.person),)
    return writes.append(ctx.db, records) if records else []
