"""What must leave this copy once records have arrived."""

from __future__ import annotations

from collections.abc import Sequence

from quoth.access.context import Context
from quoth.access.gate import PERSON, load_caller
from quoth.ledger.records import Record
from quoth.ledger.store import circles, erasure, exchange, local, reads, roster, writes
from quoth.memories.forget.erase import Plan, tombstones
from quoth.sharing.sync import receipts


def forget_sessions(ctx: Context, added: Sequence[Record]) -> bool:
    """A machine that forgets a session cannot name the turns that only this one has.

    Returns whether there were any.
    """
    marks = [r for r in added if r.kind == "set" and r.meta["target"].startswith("forgot:")]
    person, plan = ctx.replace(role=PERSON), Plan()
    for mark in marks:
        project = roster.aliases(ctx.db, [mark.subject or ""])
        session = mark.meta["target"].removeprefix("forgot:")
        found = erasure.of_session(ctx.db, person.readable, session)
        plan.records |= {r.id: r for r in found if r.type == "turn" and r.project in project}
    return bool(marks and writes.append(ctx.db, tombstones(person, plan)))


def drop_revoked(ctx: Context, withdrawn: Sequence[str]) -> int:
    """Drop colleagues' memories that the person may no longer read. They may be granted again."""
    person = load_caller(ctx.db, PERSON, ctx.guild.person)
    of_teams = circles.naming(ctx.db, roster.having(ctx.db, "type", ["team"]))
    closed = [circle for circle, audience in of_teams.items() if not person.may_read(audience)]
    found = [*reads.everything(ctx.db, closed)] if closed else []
    found += exchange.by_ids(ctx.db, withdrawn).values()
    memories = [r for r in found if r.type != "event" and r.author not in person.keys]
    if memories:
        events = [event for memory in memories for event in writes.events_on(ctx.db, memory.id)]
        writes.drop(ctx.db, [*memories, *events])
        receipts.discard(ctx.db, (record.id for record in (*memories, *events)))
        local.put(ctx.db, writes.SCRUB_DUE, True)
    return len(memories)
