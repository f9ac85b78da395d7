"""Writing to the ledger. Every record enters through `append`, and state follows from there."""

from __future__ import annotations

import time

from quoth.ledger import state
from quoth.ledger.records import Event, new_id
from quoth.ledger.store import choices, derived, entries, local, roster
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.database import batches, marks
from quoth.ledger.store.rows import INSERT, select, to_row, to_text
from quoth.ledger.store.screening import screen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TypeVar, Unpack

    from quoth.ledger.payloads import Data, Meta
    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database

    R = TypeVar("R", bound=Record)

SCRUB_DUE = derived.SCRUB_DUE


def append(db: Database, records: Iterable[R]) -> list[R]:
    """Redact and store the records that are new, in any order. Returns those."""
    unique = list({record.id: record for record in records}.values())
    added: list[R] = []
    with db:
        for some in batches(unique):
            added += _append_batch(db, some)
        choices.note_events(db, added)
    return added


def add_event(
    db: Database,
    subject: str,
    action: str,
    author: str,
    *,
    text: str = "",
    data: Data | None = None,
    audience: Iterable[str] = (),
    session: str | None = None,
    at: float | None = None,
    **meta: Unpack[Meta],
) -> Event:
    """Append an event that follows everything this copy knows about the same slot."""
    with db:
        slot = state.slot_of(action, meta.get("target", ""))
        if follows := state.heads(events_on(db, subject)).get(slot):
            meta["follows"] = [event.id for event in follows]
        event = Event(
            id=new_id(),
            kind=action,
            time=time.time() if at is None else at,
            author=author,
            audience=audience,
            session=session,
            subject=subject,
            meta=meta,
            text=text,
            data=data,
        )
        append(db, [event])
    return event


def events_on(db: Database, subject: str) -> list[Event]:
    """A subject's history. The caller has already passed the subject through the gate."""
    return select(db, "subject = ? AND type = 'event' ORDER BY seq", (subject,))


def known(db: Database, ids: Sequence[str]) -> set[str]:
    return set(db.column(f"SELECT id FROM records WHERE id IN ({marks(ids)})", ids))


def drop(db: Database, records: Sequence[Record]) -> None:
    """Take records out of this copy with no tombstone: expired, revoked or refused ones."""
    with db:
        derived.removed(db, records)
        ids = [(record.id,) for record in records]
        db.run_many("DELETE FROM records WHERE id = ?", ids)
        _settle(db, [r.subject for r in records if r.type == "event" and r.subject])


def _append_batch(db: Database, batch: Sequence[R]) -> list[R]:
    stored = known(db, [record.id for record in batch])
    batch = [record for record in batch if record.id not in stored]
    if not batch:
        return []
    db.grew = True
    ids = [record.id for record in batch]
    circles = {readers: circle_of(db, readers) for readers in {r.readers for r in batch}}
    screen(db, batch)
    orphans = [r.id for r in batch if r.sources and _any_forgotten(db, r.sources)]
    _erase_unwritten(db, batch, orphans)
    db.run_many(INSERT, [to_row(record, circles[record.readers]) for record in batch])
    db.run_many(
        "INSERT INTO derivations VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(source, record.id) for record in batch for source in record.sources],
    )
    seqs: dict[str, int] = dict(
        db.rows(f"SELECT id, seq FROM records WHERE id IN ({marks(ids)})", ids)
    )
    for record in batch:
        record.seq = seqs[record.id]
    entries.add(db, batch)

    # Events may have come before their subject, and tombstones before what derives from theirs.
    unsettled = db.column(f"SELECT subject FROM records WHERE subject IN ({marks(ids)})", ids)
    events = [record for record in batch if isinstance(record, Event)]
    gone = _erase(
        db, [event.subject or "" for event in events if state.is_tombstone(event)], unsettled
    )
    unsettled += [e.subject for e in events if e.subject not in gone and not _adds_fact(db, e)]
    _settle(db, unsettled + orphans)
    return batch


def _erase_unwritten(db: Database, batch: list[R], orphans: list[str]) -> None:
    """What a tombstone awaits never reaches the files, which would keep it until a scrub."""
    by_id = {record.id: record for record in batch}
    ids = list(by_id)
    tombstones = select(db, f"subject IN ({marks(ids)}) AND kind = 'forgotten'", ids)
    for tombstone in tombstones:
        record = by_id[tombstone.subject]
        _blank(record, [tombstone])
    for id in [*orphans, *(event.subject for event in tombstones if state.is_tombstone(event))]:
        by_id[id].text, by_id[id].data = "", {}


def _blank(record: Record, events: Sequence[Event]) -> None:
    record.text = state.blank_spans(record.text, events)
    if any("within" in event.meta for event in events):
        from quoth.ledger.blanking import blank_fields

        blank_fields(record, events)


def _erase(db: Database, ids: list[str], unsettled: list[str]) -> set[str]:
    """Erase the stored turns and memories among these at once, which settling does one by one.

    Returns their ids, and adds what derives from them to `unsettled`.
    """
    found = select(db, f"id IN ({marks(ids)})", ids) if ids else []
    if not (ids := [record.id for record in found if record.type != "event"]):
        return set()
    derived.removed(db, [r for r in found if r.type != "event" and not r.forgotten])
    among = f"IN ({marks(ids)})"
    db.run(
        f"""UPDATE records SET status = 'forgotten', digest = NULL, data = '', text = ''
        WHERE id {among}""",
        ids,
    )
    db.run(
        f"""UPDATE records SET data = '', text = '',
        circle = (SELECT its.circle FROM records its WHERE its.id = records.subject)
        WHERE subject {among} AND type || '' = 'event'""",
        ids,
    )
    local.put(db, SCRUB_DUE, True)
    unsettled += db.column(
        f"""SELECT derived FROM derivations JOIN records ON id = derived
        WHERE source {among} AND status <> 'forgotten'""",
        ids,
    )
    return set(ids)


def _adds_fact(db: Database, event: Event) -> bool:
    """Store a session's mark without reading all the others: it is set once, and never unset."""
    slot = event.meta.get("target", "")
    if event.kind != "set" or not slot.startswith(roster.FORGOT) or not event.text:
        return False
    if not db.rows("SELECT 1 FROM facts WHERE subject = ? AND slot = 'type'", (event.subject,)):
        return False
    sql = "INSERT INTO facts VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    db.run(sql, (event.subject, slot, event.text))
    return True


def _settle(db: Database, subjects: list[str]) -> None:
    """Derive each subject's state again, and that of whatever its change reaches."""
    waiting = dict.fromkeys(subjects)
    while waiting:
        subject, _ = waiting.popitem()
        events = events_on(db, subject)
        if found := select(db, "id = ?", (subject,)):
            waiting.update(dict.fromkeys(_settle_record(db, found[0], events)))
        elif any(event.kind == "created" for event in events):
            roster.replace_facts(db, subject, state.facts(events))
        elif any(map(state.is_tombstone, events)):
            waiting.update(dict.fromkeys(_derived_from(db, subject)))


def _settle_record(db: Database, record: Record, events: list[Event]) -> list[str]:
    """Returns the other subjects that must now be settled."""
    [before] = select(db, "id = ?", (record.id,))
    if _any_forgotten(db, record.sources):
        record.status = "forgotten"
    state.apply_events(record, events)
    if record.forgotten:
        record.text, record.data = "", {}
    _blank(record, events)
    circle = circle_of(db, record.readers)
    if record.type == "event":  # it lies in its subject's circle
        circle = db.value("SELECT circle FROM records WHERE seq = ?", (record.seq,))
    db.run(
        """UPDATE records SET status = ?, trust = ?, pinned = ?, circle = ?, data = ?, text = ?
        WHERE seq = ?""",
        (
            *(record.status, record.stored_trust, int(record.pinned), circle),
            *(to_text(record.data), record.text, record.seq),
        ),
    )
    db.run(
        "UPDATE records SET circle = ? WHERE subject = ? AND type = 'event'", (circle, record.id)
    )
    if (before.project, before.audience) != (record.project, record.audience):  # by a split
        sql = "UPDATE records SET project = ?, audience = ? WHERE seq = ?"
        db.run(sql, (record.project, " ".join(record.audience), record.seq))
    if not record.forgotten:
        derived.changed(db, before, record)
        return []
    if before.text or before.data:
        derived.removed(db, [before])
        local.put(db, SCRUB_DUE, True)
    db.run("UPDATE records SET digest = NULL WHERE seq = ?", (record.seq,))
    db.run(
        "UPDATE records SET text = '', data = '' WHERE subject = ? AND type = 'event'", (record.id,)
    )
    voided = [record.subject] if record.type == "event" and record.subject else []
    return _derived_from(db, record.id) + voided


def _derived_from(db: Database, source: str) -> list[str]:
    return db.column(
        """SELECT derived FROM derivations JOIN records ON id = derived
        WHERE source = ? AND status <> 'forgotten'""",
        (source,),
    )


def _any_forgotten(db: Database, sources: Sequence[str]) -> bool:
    for some in batches(sources):
        if db.rows(
            f"SELECT 1 FROM records WHERE id IN ({marks(some)}) AND status = 'forgotten'", some
        ):
            return True
        tombstones = select(db, f"subject IN ({marks(some)}) AND kind = 'forgotten'", some)
        if any(map(state.is_tombstone, tombstones)):
            return True
    return False
