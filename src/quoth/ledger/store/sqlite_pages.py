"""Reading rows straight from the pages of a SQLite file that SQLite itself refuses.

Python's sqlite3 lacks the `.recover` of the SQLite shell. Each leaf page stands alone, so
this needs neither the file's header nor the pages that lead to it.
"""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any, BinaryIO

_PAGE = 4096  # SQLite's default, which quoth never changes
_TABLE_LEAF = 13
_WAL_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_UNREADABLE = (ValueError, IndexError, OSError, struct.error)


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
