"""Finding damage in a SQLite store, and copying what can still be read into a new one."""

import json
import os
import re
import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from quoth.ledger.records import Record, new_id, pair
from quoth.ledger.store import local, roster, writes
from quoth.ledger.store.database import Database
from quoth.ledger.store.rows import from_row, select

_ID = re.compile("[0-9a-f]{16}")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR)
_RECORD_COLUMNS = 19
_BATCH = 2000
_SLOT_ACTIONS = {"right": "granted", "link": "linked"}

_PAGE = 4096  # SQLite's default, which quoth never changes
_TABLE_LEAF = 13
_WAL_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_UNREADABLE = (ValueError, IndexError, OSError, struct.error)


class Salvaged(NamedTuple):
    memories: int
    turns: int


def damage_in(path: str) -> str | None:
    """SQLite's first complaint about a store's file, which is only read."""
    if not os.path.exists(path):
        return None
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as connection:
            [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:  # a lock or a permission is no damage
        return str(error) if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED else None
    except UnicodeDecodeError:
        return "its schema is unreadable"
    return None if verdict == "ok" else str(verdict).splitlines()[-1]


def salvage(path: str, into: Database) -> Salvaged:
    """Fill an empty store. Tables are known by the shape of their rows."""
    facts: dict[str, dict[str, str]] = {}
    statuses: dict[str, str] = {}

    def records() -> Iterator[Record]:
        for _, row in scan_rows(path):
            with suppress(ValueError, TypeError, AttributeError):
                if len(row) == _RECORD_COLUMNS and row[0] is None and _ID.fullmatch(row[1]):
                    record = _record(row)
                    if row[12] != "live" or record.status != "live":
                        statuses[record.id] = row[12]
                    yield record
                elif len(row) == 3 and _ID.fullmatch(row[0]) and isinstance(row[2], str):
                    facts.setdefault(row[0], {})[row[1]] = row[2]
                elif len(row) == 2 and row[0] == local.GUILD:
                    local.put(into, local.GUILD, json.loads(row[1]))

    with into:
        found = records()
        while batch := list(islice(found, _BATCH)):
            writes.append(into, batch)
        # State was stored beside the events that gave it, so it can stand in for lost ones.
        for subject, known in facts.items():
            _restore_facts(into, subject, known)
        for id, status in statuses.items():
            _restore_status(into, id, status)
        _restore_guild(into)
    counts: dict[str, int] = dict(
        into.rows("SELECT type, COUNT(*) FROM records WHERE text <> '' GROUP BY type")
    )
    return Salvaged(counts.get("memory", 0), counts.get("turn", 0))


def _record(row: list[Any]) -> Record:
    """As it was first stored. Raises on columns that are garbled."""
    *envelope, meta = row[:12]
    data, text = row[17:]
    if "\0" in text + data:  # never stored, so part of the row was wiped
        raise ValueError(row[1])
    settled = json.loads(meta or "{}")
    status = "pending" if settled.get("pending") else "live"
    return from_row((*envelope, meta, status, settled.get("trust", ""), 0, row[6], data, text))


def _restore_facts(db: Database, subject: str, known: dict[str, str]) -> None:
    if not known.keys() >= {"type", "root"}:
        return
    root, is_project = known["root"], known["type"] == "project"
    audience = [pair(known.get("guild", root), subject) if is_project else pair(subject)]
    if not roster.facts(db, subject):
        first: dict[str, str] = {
            slot: known[slot] for slot in ("type", "root", "guild", "project") if slot in known
        }
        name = known.get("name", "")
        writes.add_event(db, subject, "created", root, text=name, audience=audience, facts=first)
    for slot in known.keys() - roster.facts(db, subject).keys():
        prefix, _, rest = slot.partition(":")
        action, target = (_SLOT_ACTIONS[prefix], rest) if prefix in _SLOT_ACTIONS else ("set", slot)
        text = known[slot] if action == "set" else ""
        writes.add_event(db, subject, action, root, text=text, audience=audience, target=target)
    for right in roster.targets(roster.facts(db, subject), "right:"):
        if f"right:{right}" not in known:  # better to grant it again than to leak
            writes.add_event(db, subject, "revoked", root, audience=audience, target=right)


def _restore_status(db: Database, id: str, status: str) -> None:
    actions = {"live": "approved", "superseded": "closed"}
    for record in select(db, "id = ? AND status <> ?", (id, status)):
        if status in ("closed", "superseded", "rejected", "forgotten") or (
            (record.status, status) == ("pending", "live")
        ):
            writes.add_event(db, id, actions.get(status, status), record.author)


def _restore_guild(db: Database) -> None:
    guilds = roster.facts_of(db, roster.having(db, "type", ["guild"]))
    if guilds and not local.get(db, local.GUILD):
        id, facts = min(guilds.items())
        paths = db.column("SELECT slot FROM facts WHERE slot LIKE 'path:%'")
        machine = paths[0].split(":")[1] if paths else new_id()
        local.put(db, local.GUILD, {"id": id, "person": facts["root"], "machine": machine})


# Reading rows straight from the pages of a SQLite file that SQLite itself refuses.
#
# Python's sqlite3 lacks the `.recover` of the SQLite shell. Each leaf page stands alone, so this
# needs neither the file's header nor the pages that lead to it.


def scan_rows(path: str) -> Iterator[tuple[int, list[Any]]]:
    """The (rowid, columns) of every table, as far as they can be read. Nothing is written."""
    with ExitStack() as stack:
        file = stack.enter_context(open(path, "rb"))
        pages = range(os.path.getsize(path) // _PAGE)
        places: dict[int, tuple[BinaryIO, int]] = {n + 1: (file, n * _PAGE) for n in pages}
        with suppress(FileNotFoundError):
            places |= _committed_frames(stack.enter_context(open(f"{path}-wal", "rb")))

        def read(number: int) -> bytes:
            source, offset = places.get(number, (None, 0))
            if not source:
                raise ValueError(number)
            source.seek(offset)
            return source.read(_PAGE)

        for number in sorted(places.keys() - {1}):  # the first holds only the schema
            for page, at in _cells(read, number):
                with suppress(*_UNREADABLE):
                    yield _row(read, page, at, most=len(places) * _PAGE)


def _committed_frames(wal: BinaryIO) -> dict[int, tuple[BinaryIO, int]]:
    """Where the write-ahead log holds a newer version of a page."""
    salt, committed, open_frames = wal.read(_WAL_HEADER)[16:24], {}, {}
    while len(frame := wal.read(_FRAME_HEADER + _PAGE)) > _PAGE and frame[8:16] == salt:
        number, commits = struct.unpack_from(">II", frame)
        open_frames[number] = (wal, wal.tell() - _PAGE)
        if commits:
            committed.update(open_frames)
            open_frames.clear()
    return committed


def _cells(read: Callable[[int], bytes], number: int) -> list[tuple[bytes, int]]:
    with suppress(*_UNREADABLE):
        page = read(number)
        if page[0] == _TABLE_LEAF:
            [count] = struct.unpack_from(">H", page, 3)
            return [(page, at) for at in struct.unpack_from(f">{count}H", page, 8)]
    return []


def _row(read: Callable[[int], bytes], page: bytes, at: int, most: int) -> tuple[int, list[Any]]:
    size, at = _varint(page, at)
    rowid, at = _varint(page, at)
    if size > most:
        raise ValueError(size)
    # How much of a payload stays on its page is fixed by the file format.
    longest, shortest = _PAGE - 35, (_PAGE - 12) * 32 // 255 - 23
    here = size if size <= longest else shortest + (size - shortest) % (_PAGE - 4)
    here = here if here <= longest else shortest
    payload, link = bytearray(page[at : at + here]), page[at + here : at + here + 4]
    while len(payload) < size:
        overflow = read(int.from_bytes(link))
        link = overflow[:4]
        payload += overflow[4:]
    return rowid, _columns(bytes(payload[:size]))


def _columns(payload: bytes) -> list[Any]:
    start, at = _varint(payload, 0)
    header_end = start
    columns: list[Any] = []
    while at < header_end:
        kind, at = _varint(payload, at)
        length = _INTEGER_BYTES[kind] if kind < 7 else 8 if kind == 7 else max(kind - 12, 0) // 2
        raw, start = payload[start : start + length], start + length
        if kind >= 12:
            columns.append(raw.decode("utf-8") if kind % 2 else raw)
        elif kind == 7:
            columns.append(struct.unpack(">d", raw)[0])
        else:
            columns.append({0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(raw, signed=True)))
    if start != len(payload):
        raise ValueError(start)
    return columns


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place in range(at, at + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return value << 8 | data[at + 8], at + 9
