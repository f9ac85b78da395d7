"""What a client does about the records that a server turns down.

Most stay here and are offered again. A change to a team's memory by someone who has lost the
right is final, or it would take effect by surprise when they came back.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from quoth.access.context import Context
from quoth.access.team_rights import TeamRights
from quoth.ledger.records import Record
from quoth.ledger.store import exchange, local, writes
from quoth.ledger.store.database import Database
from quoth.sharing.sync import wire
from quoth.sharing.sync.sender import NO_RIGHT, NO_SUBJECT, NOT_BACK

# Each + a record's id, in `store.local`.
REFUSED = "sync:refused:"  # offered again, and reported
WAITING = (
    "sync:waiting:"  # a tombstone that is offered again in silence, until its subject is there
)
LOCAL_ONLY = "sync:local-only:"  # forgotten here, though the team keeps it


def note(ctx: Context, sent: Sequence[Record], reasons: Mapping[str, str]) -> dict[str, str]:
    """Keep track of the server's verdicts on one page. Returns those to report."""
    db, person = ctx.db, TeamRights(ctx).person
    own = [record for record in sent if record.author in person.keys]
    missed = {r.id: reasons[r.id] for r in own if _is_missed(r, reasons.get(r.id))}
    waiting = {r.id: NOT_BACK for r in own if reasons.get(r.id) == NOT_BACK}
    for prefix, now in ((REFUSED, missed), (WAITING, waiting)):
        for id in local.under(db, prefix).keys() & {record.id for record in sent}:
            local.delete(db, prefix + id)
        for id, reason in now.items():
            local.put(db, prefix + id, reason)
    return missed


def give_up(ctx: Context) -> dict[str, str]:
    """Undo the changes that the person had no right to make. Returns the reason for each.

    It waits until this copy knows of a revocation, since a restored server may only lack a grant.
    What was forgotten cannot come back, and so stays forgotten on this machine alone.
    """
    db = ctx.db
    ids = [id for id, reason in local.under(db, REFUSED).items() if reason == NO_RIGHT]
    if not ids or not TeamRights(ctx).revoked:
        return {}
    with db:
        events = list(exchange.by_ids(db, ids).values())
        writes.drop(db, [event for event in events if event.kind != "forgotten"])
        for tombstone in (event for event in events if event.kind == "forgotten"):
            erased = [tombstone.subject or ""]
            for id in erased:
                erased += [derived.id for derived in exchange.erased_with(db, id)]
            for id in (tombstone.id, *erased):
                local.put(db, LOCAL_ONLY + id, True)
        for id in ids:
            local.delete(db, REFUSED + id)
    return dict.fromkeys(ids, NO_RIGHT)


def pages(db: Database, prefixes: Sequence[str], skip: Collection[str]) -> list[list[Record]]:
    """The records to offer again, in order."""
    records: list[Record] = []
    for prefix in prefixes:
        ids = [id for id in local.under(db, prefix) if id not in skip]
        found = exchange.by_ids(db, ids)
        for id in set(ids) - found.keys():  # dropped since
            local.delete(db, prefix + id)
        records += found.values()
    return wire.in_pages(sorted(records, key=lambda record: record.seq))


def clear(db: Database) -> None:
    for prefix in (REFUSED, WAITING):
        for id in local.under(db, prefix):
            local.delete(db, prefix + id)


def is_withdrawal(record: Record) -> bool:
    """It takes back something that may have left before, and holds nothing that was said."""
    if record.type != "event":
        return False
    target = record.meta.get("target", "")
    stops = (target, record.text) == ("remember", "off") or target.startswith("forgot:")
    return record.kind in ("forgotten", "unshared", "revoked") or (record.kind == "set" and stops)


def _is_missed(record: Record, reason: str | None) -> bool:
    """Nothing is lost by refusing an erased record, or the recall of what the server lacks."""
    if not reason or record.forgotten:
        return False
    return not (reason in (NO_SUBJECT, NOT_BACK) and is_withdrawal(record))
