"""Records as JSON, a page at a time: the lines of an export, or the items of an exchange."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from quoth.errors import Invalid
from quoth.ledger.kinds import KINDS
from quoth.ledger.records import SPEAKERS, Record, make_record
from quoth.ledger.store import ungated, writes
from quoth.ledger.store.database import Database
from quoth.ledger.times import from_iso, to_iso
from quoth.sharing.sync.validation import DATA, ENVELOPE, META, TOGETHER, fault_in, is_word

_YEAR_2, _YEAR_9999 = -62_104_060_800, 253_370_764_800
_KINDS = {"memory": KINDS, "turn": SPEAKERS}
# An event's action, and what its `meta` must have.
_NEEDS = {
    "superseded": ("by",),
    "created": ("facts",),
    **dict.fromkeys(("shared", "unshared", "linked", "granted", "revoked", "set"), ("target",)),
}

PAGE_RECORDS = 2000
PAGE_CHARACTERS = 1_000_000  # at most 4 bytes each, so a page fits the server's body limit


class Exchange(TypedDict):
    """What a client sends in one exchange."""

    client: str
    serial: int
    after: int  # the server's seq that it has pulled up to
    rights: str
    records: list[Any]
    people: list[str]
    guilds: list[str]
    receipts: dict[str, str]


def encode(record: Record) -> dict[str, object]:
    """The record itself, and for readers of an export its present `status` and `trust`."""
    return {
        "id": record.id,
        "type": record.type,
        "kind": record.kind,
        "text": record.text,
        "trust": record.stored_trust,
        "status": record.status,
        "time": to_iso(record.time),
        "author": record.author,
        "audience": record.audience,
        "project": record.project,
        "session": record.session,
        "subject": record.subject,
        "sources": record.sources,
        "meta": record.meta,
        "data": record.data,
    }


def decode(item: Any) -> Record:
    """Raises Invalid, naming the field, on anything that the rest of quoth could trip over."""
    if not isinstance(item, dict):
        raise Invalid("a record must be a JSON object")
    fields = {name: item[name] for name in ENVELOPE if item.get(name) is not None}
    if fault := fault_in(fields, ENVELOPE, ("id", "type", "kind", "time", "author")):
        raise Invalid(fault)
    fields["time"] = from_iso(fields["time"])
    if not _YEAR_2 <= fields["time"] < _YEAR_9999:
        raise Invalid("its time is out of range")
    record = make_record(**fields)
    if item.get("status") == "forgotten":
        record.status, record.text, record.data = "forgotten", "", {}
    if fault := _fault(record):
        raise Invalid(fault)
    return record


def _fault(record: Record) -> str | None:
    type, meta, data = record.type, record.meta, record.data
    if record.kind not in _KINDS.get(type, [record.kind]) or (
        type == "event" and not record.subject
    ):
        return f"it is not a whole {type}"
    if type == "event":
        return fault_in(meta, META, _NEEDS.get(record.kind, ())) or fault_in(data, DATA)
    if type != "memory":
        return fault_in(meta, META)
    # The store finds checkpoints by the text of their `meta`, which nothing else may imitate.
    if not all(is_word(name) for name in meta) or "checkpoint" in str([*meta.values()]):
        return "its meta is malformed"
    if meta.get("trust") == "verbatim" and not record.forgotten and not data.get("evidence"):
        return "it is marked verbatim but has no quote"
    needed = [other for name in TOGETHER if name in data for other in TOGETHER[name]]
    if meta.get("checkpoint") == "attended" and not record.forgotten:
        needed.append("recap")
    return fault_in(meta, META, ("trust",)) or fault_in(data, DATA, tuple(needed))


def next_page(
    db: Database,
    circles: Sequence[int],
    after: int,
    head: int,
    wanted: Callable[[list[Record]], list[Record]],
    *,
    turns: bool = True,
) -> tuple[list[Record], int]:
    """Records past the cursor `after`, and the next cursor, which is `head` once caught up.

    Read `head` before `circles`, or a record in a circle made between the two is skipped.
    """
    found = ungated.page(db, circles, after, head, PAGE_RECORDS, turns=turns)
    cursor = found[-1].seq if len(found) == PAGE_RECORDS else head
    page: dict[str, Record] = {}
    room = PAGE_CHARACTERS
    for record in wanted(found):
        unit = [*_history(db, record, wanted), record]
        room -= sum(map(weight, unit))
        if room < 0 and page:
            return list(page.values()), record.seq - 1
        page.update((one.id, one) for one in unit)
    return list(page.values()), cursor


def in_pages(records: Sequence[Record]) -> list[list[Record]]:
    pages: list[list[Record]] = []
    room = 0
    for record in records:
        if weight(record) > room or len(pages[-1]) == PAGE_RECORDS:
            pages.append([])
            room = PAGE_CHARACTERS
        pages[-1].append(record)
        room -= weight(record)
    return pages


def weight(record: Record) -> int:
    return 400 + len(record.text) + len(str(record.data)) + 20 * len(record.sources)


def _history(
    db: Database, record: Record, wanted: Callable[[list[Record]], list[Record]]
) -> list[Record]:
    """The records that must go ahead of one.

    A share makes an old memory news to its new readers, and its earlier events with it. An erased
    record of a colleague's is believed only after its tombstone.
    """
    if record.forgotten and record.type != "turn":
        return wanted([*ungated.tombstones_on(db, [record.id])])
    if record.kind != "shared" or not record.subject:
        return []
    subject = ungated.by_ids(db, [record.subject]).values()
    return wanted([*subject, *writes.events_on(db, record.subject)])
