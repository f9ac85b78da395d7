"""Records from elsewhere join this ledger only as far as their sender could have made them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from quoth.access.context import Context
from quoth.access.gate import PERSON, load_caller
from quoth.access.off import not_said_while_off
from quoth.capture.commits.forgotten import erase_for_arrivals
from quoth.ledger.records import Memory, Record, pair
from quoth.ledger.store import circles, erasure, local, reads, roster, ungated, writes
from quoth.memories.forget.erase import Plan, tombstones
from quoth.sharing.sync import receipts
from quoth.sharing.sync.permissions import (
    NO_RIGHT,
    NOT_YOURS,
    SOURCE_TAKEN,
    TAKEN,
    Sender,
    judge_event,
    judge_lone_tombstone,
    judge_roster_event,
    judge_statement,
    lacks_team_right,
    must_wait,
    owned_by,
    rivals,
    same_person,
)
from quoth.sharing.sync.receipts import Issuer

_VOUCHED = "sync:vouched:"  # + the id of a tombstone that came back before its subject
_RECLAIMED = "sync:reclaimed:"  # + an id that another took after a restore: its true author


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
        stored = ungated.by_ids(db, ids)
        for record in records:
            if record.id in stored and self._reclaims(record, stored[record.id]):
                del stored[record.id]
        new = [record for record in records if record.id not in stored]
        self._drop_false_tombstones([record for record in new if record.type != "turn"])
        # Whoever owned one of these ids could erase what others derived from it.
        claimants: dict[str, set[str]] = {}
        for id, author in ungated.referrers(db, ids):
            claimants.setdefault(id, set()).add(author)
        entities, contested, freed = roster.facts_of(db, ids), self._contested(new), False
        for record in records:
            if record.type == "event" or (self._accepted and self._accepted[-1].type == "event"):
                self._store()  # statements are stored in batches, but an event needs all before it
            own, reason = self.sender.own, None
            if existing := stored.get(record.id):
                is_readable = existing.author in own or self.sender.rights.may_read(
                    existing.readers
                )
                is_same = existing.type == record.type
                reason = None if is_readable and is_same else TAKEN
            elif self._has_receipt(record):
                freed |= self._reclaims_sources(record)
                self._take_back(record)
            elif record.author not in own:
                reason = NOT_YOURS
            elif record.id in entities or not claimants.get(record.id, set()) <= own:
                reason = TAKEN
            elif record.id in contested and self._loses_a_source(record):
                reason = SOURCE_TAKEN
            elif not (reason := self._judge(record)):
                self._accepted.append(record)
            if reason:
                self.refused[record.id] = reason
        self._store()
        if freed:
            again = [r for r in records if self.refused.get(r.id) in (TAKEN, SOURCE_TAKEN)]
            for record in again:
                self.refused.pop(record.id, None)
            self.admit(again)

    def _contested(self, records: Sequence[Record]) -> set[str]:
        """The ids of those with a source that someone other than the sender holds or names."""
        db, ids = self.ctx.db, sorted({id for record in records for id in record.sources})
        holders = [(id, source.author) for id, source in ungated.by_ids(db, ids).items()]
        holders += ungated.referrers(db, ids)
        others = {id for id, author in holders if author not in self.sender.own}
        return {record.id for record in records if not others.isdisjoint(record.sources)}

    def _loses_a_source(self, record: Record) -> bool:
        """Whether it names an absent id that another named first, or one that another erased."""
        stored = ungated.by_ids(self.ctx.db, record.sources)
        absent = set(record.sources) - stored.keys()
        return not record.forgotten and any(
            (other.id in stored and other.forgotten) or not absent.isdisjoint(other.sources)
            for other in rivals(self.ctx.db, record)
        )

    def _has_receipt(self, record: Record) -> bool:
        receipt = self.receipts.get(record.id)
        if not receipt or not self.issuer:
            return False
        # Whoever took an id got a receipt for that too, so an id changes hands only once.
        db = self.ctx.db
        owners = {local.get(db, _RECLAIMED + id) for id in (record.id, *record.sources)} - {None}
        if owners and not owners <= same_person(db, record.author):
            return False
        self._drop_false_tombstones([record])  # also those from earlier in this page
        return self.issuer.honours(record, receipt)

    def _reclaims(self, record: Record, existing: Record) -> bool:
        """Drop a record that took this one's id after a restore. Returns whether there was one."""
        if existing.author == record.author or not self._has_receipt(record):
            return False
        if record.author in same_person(self.ctx.db, existing.author):
            return False
        self._evict(existing, [record.id], record.author)
        return True

    def _reclaims_sources(self, record: Record) -> bool:
        """The same for the ids of its sources, by which another could erase it."""
        if not (self.issuer and self.issuer.gives_sources(record, self.receipts[record.id])):
            return False
        if self._accepted:
            self._store()
        found = rivals(self.ctx.db, record)
        for other in found:
            self._evict(other, {other.id, *other.sources} & set(record.sources), record.author)
        return bool(found)

    def _evict(self, other: Record, ids: Iterable[str], owner: str) -> None:
        db, theirs = self.ctx.db, same_person(self.ctx.db, other.author)
        events = [event for event in writes.events_on(db, other.id) if event.author in theirs]
        writes.drop(db, [other, *events])
        for id in ids:
            local.put(db, _RECLAIMED + id, owner)

    def _take_back(self, record: Record) -> None:
        self._accepted.append(record)
        self._returned.add(record.id)
        if record.kind == "forgotten" and not self._subject(record):
            local.put(self.ctx.db, _VOUCHED + record.id, True)

    def _drop_false_tombstones(self, arriving: Sequence[Record]) -> None:
        """Anyone may forget an id that is not here. That must not bind another person's record."""
        db = self.ctx.db
        named = {id: record for record in arriving for id in (record.id, *record.sources)}
        tombstones = ungated.tombstones_on(db, list(named))
        present = ungated.by_ids(db, [tombstone.subject or "" for tombstone in tombstones])
        for tombstone in tombstones:
            record = named[id := tombstone.subject or ""]
            if id in present or local.get(db, _VOUCHED + tombstone.id):
                continue
            # After a restore, the sender's own agents may be arriving in this very page.
            is_senders = tombstone.author in self.sender.own and record.id not in self.receipts
            theirs = owned_by(db, tombstone.author)
            authors = {record.author, *(one.author for one in ungated.erased_with(db, id))}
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
        return next(iter(ungated.by_ids(self.ctx.db, [event.subject or ""]).values()), None)


def store_arrivals(ctx: Context, records: Sequence[Record]) -> list[Record]:
    """Append records from elsewhere. Returns the new ones."""
    records = not_said_while_off(ctx.db, records)
    for record in records:
        # An event lies in its subject's circle. Until the subject is here, it is the person's.
        record.readers = record.audience or (pair(ctx.person or ctx.guild.person),)
    added = writes.append(ctx.db, records) if records else []
    erase_for_arrivals(ctx.db, added)
    return added


# What must leave this copy once records have arrived.


def forget_sessions(ctx: Context, added: Sequence[Record]) -> bool:
    """A machine that forgets a session cannot name the turns that only this one has.

    Returns whether there were any.
    """
    marks = [r for r in added if r.kind == "set" and r.meta["target"].startswith(roster.FORGOT)]
    person, plan = ctx.replace(role=PERSON), Plan()
    for mark in marks:
        project = roster.aliases(ctx.db, [mark.subject or ""])
        session = mark.meta["target"].removeprefix(roster.FORGOT)
        found = erasure.of_session(ctx.db, person.readable, session)
        plan.records |= {r.id: r for r in found if r.type == "turn" and r.project in project}
    return bool(marks and writes.append(ctx.db, tombstones(person, plan)))


def drop_revoked(ctx: Context, withdrawn: Sequence[str]) -> int:
    """Drop colleagues' memories that the person may no longer read. They may be granted again."""
    person = load_caller(ctx.db, PERSON, ctx.guild.person)
    of_teams = circles.naming(ctx.db, roster.having(ctx.db, "type", ["team"]))
    closed = [circle for circle, audience in of_teams.items() if not person.may_read(audience)]
    found = [*reads.everything(ctx.db, closed)] if closed else []
    found += ungated.by_ids(ctx.db, withdrawn).values()
    memories = [r for r in found if r.type != "event" and r.author not in person.keys]
    if memories:
        events = [event for memory in memories for event in writes.events_on(ctx.db, memory.id)]
        writes.drop(ctx.db, [*memories, *events])
        receipts.discard(ctx.db, (record.id for record in (*memories, *events)))
        local.put(ctx.db, writes.SCRUB_DUE, True)
    return len(memories)
