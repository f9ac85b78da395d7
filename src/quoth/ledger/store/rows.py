"""Records to rows and back."""

from __future__ import annotations

import json

from quoth.ledger.records import derive_id, make_record
from quoth.ledger.store.database import containing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from quoth.ledger.payloads import Data, Meta
    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database, Row

_SELECT = """SELECT seq, id, type, kind, time, author, audience, project, session, subject, sources,
    meta, status, trust, pinned, (SELECT c.audience FROM circles c WHERE c.id = circle), data, text
    FROM records"""
INSERT = """INSERT INTO records (id, type, kind, time, author, audience, project, session, subject,
    sources, meta, status, trust, pinned, circle, digest, data, text)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode
_decode = json.JSONDecoder().raw_decode  # `loads` takes half as long again, to look for spaces


def select(db: Database, where: str, parameters: Sequence[Any] = ()) -> list[Any]:
    """The records that meet an SQL condition. No gate: for use inside `store` only."""
    return [from_row(row) for row in db.rows(f"{_SELECT} WHERE {where}", parameters)]


def to_row(record: Record, circle: int) -> Row:
    has_digest = record.type == "memory" and not record.forgotten
    return (
        record.id,
        record.type,
        record.kind,
        record.time,
        record.author,
        " ".join(record.audience),
        record.project,
        record.session,
        record.subject,
        " ".join(record.sources),
        to_text(record.meta),
        record.status,
        record.stored_trust,
        int(record.pinned),
        circle,
        digest(record.text) if has_digest else None,
        to_text(record.data),
        record.text,
    )


def to_text(value: Meta | Data) -> str:
    return _encode(value) if value else ""


def digest(text: str) -> str:
    """What two memories have in common when they differ only in spacing."""
    return derive_id(*text.split())


def from_row(row: Row) -> Record:
    seq, id, type, kind, time, author, audience, project, session, subject, sources = row[:11]
    meta, status, trust, pinned, readers, data, text = row[11:]
    record = make_record(
        type,
        id=id,
        kind=kind,
        time=time,
        author=author,
        audience=audience.split(),
        project=project,
        session=session,
        subject=subject,
        sources=sources.split(),
        meta=_decode(meta)[0] if meta else None,
        text=text,
        data=_decode(data)[0] if data else None,
    )
    record.seq, record.status, record.stored_trust, record.pinned = seq, status, trust, bool(pinned)
    record.readers = tuple(readers.split())
    return record


# Every condition on how JSON is spelled is here, beside the code that writes it. These repeat
# their partial indexes in the migrations word for word, or no database would use those.
HAS_CUES = """type <> 'turn' AND (data LIKE '%"anchors":%' OR data LIKE '%"cues":%')"""
MAY_STAND = """(data LIKE '%"always":%' OR data LIKE '%["preference"]%')"""
MAY_COMMIT = "(data LIKE '%git %commit%' OR data LIKE '%gh pr %')"


def json_holds(column: str, key: str, value: str | None = None) -> tuple[str, str]:
    """An SQL condition and its parameter: the JSON in a column has this key, with this text.

    It matches the spelling of `to_text`, at any depth, and on SQLite in any case.
    """
    spelled = f"{_encode(key)}:{'' if value is None else _encode(value)}"
    return f"{column} LIKE ? ESCAPE '!'", containing(spelled)


def json_mentions(column: str, fragment: str) -> tuple[str, str]:
    """An SQL condition and its parameter: the JSON has this text anywhere, in any case."""
    return f"LOWER({column}) LIKE ? ESCAPE '!'", containing(fragment.lower())


def payload_holds(text: str) -> tuple[str, tuple[str, str]]:
    """An SQL condition and its parameters: a record's text, or a string in its data, has this."""
    condition = "(text LIKE ? ESCAPE '!' OR data LIKE ? ESCAPE '!')"
    return condition, (containing(text), containing(_encode(text)[1:-1]))
