"""Records from elsewhere join this ledger only as far as their sender could have made them."""

from __future__ import annotations

from collections.abc import Sequence

from quoth.access.context import Context
from quoth.ledger.records import Memory, Record, pair
from quoth.ledger.store import exchange, roster, writes
from quoth.sharing.sync.permissions import (
    judge_event,
    judge_lone_tombstone,
    judge_roster_event,
    judge_statement,
    must_wait,
)
from quoth.sharing.sync.sender import NOT_YOURS, TAKEN, Sender


class Admission:
    """`refused` has reasons by id. `held` counts memories that now wait for review."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.sender = Sender(ctx)
        self.added: list[Record] = []
        self.refused: dict[str, str] = {}
        self.held = 0
        self._accepted: list[Record] = []

    def admit(self, records: Sequence[Record]) -> None:
        """Store what may be stored, in the order given. Call it inside a transaction."""
        db, ids = self.ctx.db, [record.id for record in records]
        stored = exchange.by_ids(db, ids)
        # Whoever owned one of these ids could erase what others derived from it.
        taken = {id for id, author in exchange.referrers(db, ids) if author not in self.sender.own}
        taken |= roster.facts_of(db, ids).keys()
        for record in records:
            if twin := stored.get(record.id):
                readable = twin.author in self.sender.own or self.sender.rights.may_read(
                    twin.readers
                )
                reason = None if readable else TAKEN
            elif record.author not in self.sender.own:
                reason = NOT_YOURS
            elif record.id in taken:
                reason = TAKEN
            elif not (reason := self._judge(record)):
                self._accepted.append(record)
            if reason:
                self.refused[record.id] = reason
        self._store()

    def _judge(self, record: Record) -> str | None:
        # Statements are stored in batches, but an event is judged on all that came before it.
        if record.type == "event" or (self._accepted and self._accepted[-1].type == "event"):
            self._store()
        if record.type != "event":
            return judge_statement(self.sender, record)
        if subject := self._subject(record):
            return judge_event(self.sender, record, subject)
        if record.kind == "forgotten":
            return judge_lone_tombstone(self.sender, record)
        return judge_roster_event(self.sender, record)

    def _store(self) -> None:
        added, self._accepted = store_arrivals(self.ctx, self._accepted), []
        self.added += added
        if any(r.kind in ("created", "linked", "granted", "revoked") for r in added):
            self.sender = Sender(self.ctx)
        for record in added:
            if isinstance(record, Memory) and must_wait(self.sender, record):
                writes.add_event(self.ctx.db, record.id, "held", self.sender.person)
                self.held += 1

    def _subject(self, event: Record) -> Record | None:
        return next(iter(exchange.by_ids(self.ctx.db, [event.subject or ""]).values()), None)


def store_arrivals(ctx: Context, records: Sequence[Record]) -> list[Record]:
    """Append records from elsewhere. Returns the new ones."""
    for record in records:
        # An event lies in its subject's circle. Until the subject is here, it is the person's.
        record.readers = record.audience or (pair(ctx.person or ctx.guild.person),)
    return writes.append(ctx.db, records) if records else []
