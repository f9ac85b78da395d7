"""What must leave this copy once records have arrived."""

from __future__ import annotations

from collections.abc import Sequence

from quoth.access.context import Context
from quoth.access.gate import PERSON, load_caller
from quoth.memories.forget import scrub
from quoth.model.records import Record
from quoth.store import circles, exchange, ledger, reads, roster


def finish_forgetting(ctx: Context, added: Sequence[Record], dropped: int = 0) -> None:
    """A tombstone from elsewhere erases as thoroughly as `forget` does. Not in a transaction."""
    if dropped or any(record.kind == "forgotten" for record in added):
        scrub(ctx)


def drop_revoked(ctx: Context, withdrawn: Sequence[str]) -> int:
    """Drop colleagues' memories that the person may no longer read. They may be granted again."""
    person = load_caller(ctx.db, PERSON, ctx.guild.person)
    of_teams = circles.naming(ctx.db, roster.having(ctx.db, "type", ["team"]))
    closed = [circle for circle, audience in of_teams.items() if not person.may_read(audience)]
    found = [*reads.everything(ctx.db, closed)] if closed else []
    found += exchange.by_ids(ctx.db, withdrawn).values()
    memories = [r for r in found if r.type != "event" and r.author not in person.keys]
    if memories:
        events = [event for memory in memories for event in ledger.events_on(ctx.db, memory.id)]
        ledger.drop(ctx.db, [*memories, *events])
    return len(memories)
