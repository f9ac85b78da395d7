"""Search indexes: the entries that one caller may search, held in memory as arrays.

A search index is built from the circles that the gate let through, so whatever is counted or ranked
on it knows nothing of other projects. It catches up with the store before each use.
"""

import copy
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from quoth.access.context import Context
from quoth.ledger.store import entries
from quoth.ledger.store import vectors as store_vectors
from quoth.ledger.store.database import Database

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

MAX_HELD_BYTES = 768 << 20
_ALWAYS_HELD = 4  # or one very large project's turns and memories would evict each other
_PAGE = 2000  # rows read at once; Python keeps much of the memory that a larger page took
_BLOCK = 20_000  # passages
_DENSE = 4  # ids for each row, up to which a table of all ids is worth its memory
_FEW = 30  # values, up to which comparing with each is the quicker way
_CODED = ("kind", "status", "session")
_COLUMNS = {
    "entry": np.int64,
    "seq": np.int64,
    "time": np.float64,
    "length": np.float32,
    "kind": np.int32,
    "status": np.int32,
    "session": np.int32,
}


class Block(NamedTuple):
    """Some passages: the row of each one's entry, its number there, and its vector."""

    rows: Rows
    parts: NDArray[np.int16]
    vectors: NDArray[np.int8]


class SearchIndex:
    """One row for each entry of a type. Arrays are replaced and never changed in place."""

    def __init__(self, circles: Sequence[int], type: str) -> None:
        self.circles = circles
        self.type = type
        self.columns: dict[str, NDArray[Any]] = {n: np.empty(0, t) for n, t in _COLUMNS.items()}
        self.present: Mask = np.empty(0, bool)
        # The rows before and after each row in its session, or the row itself at an end.
        self.before: Rows = np.empty(0, np.intp)
        self.after: Rows = np.empty(0, np.intp)
        self.opener: Rows = np.empty(0, np.intp)  # of turns: the first row of each one's exchange
        self.whitenings: dict[int, Any] = {}  # by space; see `semantic`
        self.codes: dict[str, dict[str | None, int]] = {name: {} for name in _CODED}
        self._row_of = np.empty(0, np.int32)  # by entry, counted from the first; a guess to check
        self._last_rows: dict[int, int] = {}
        self._last_entry = 0
        self._last_retired = 0
        self._blocks: dict[int, tuple[int, list[Block]]] = {}  # by space: the last vector's id
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.present)

    def among(self, column: str, values: Sequence[str | None]) -> Mask:
        """The rows whose kind, status or session is one of these."""
        codes = [self.codes[column].get(value, -1) for value in values]
        if len(codes) > _FEW:
            return np.isin(self.columns[column], codes)
        mask = np.zeros(len(self), bool)
        for code in codes:
            mask |= self.columns[column] == code
        return mask

    def locate(self, ids: NDArray[np.int64]) -> tuple[Rows, Mask]:
        """The rows of those entries that are here, and which those are."""
        held = self.columns["entry"]
        if not len(held):
            return np.empty(0, np.intp), np.zeros(len(ids), bool)
        if len(self._row_of):
            rows = self._row_of.take(ids - held[0], mode="clip").astype(np.intp)
        else:
            rows = np.searchsorted(held, ids).clip(max=len(held) - 1)
        found: Mask = held[rows] == ids
        return rows[found], found

    def cosines(
        self, db: Database, space: int, query: NDArray[np.int8], allowed: Mask
    ) -> tuple[Rows, Any, Floats]:
        """The row, part and cosine with the query of embedded passages, in `allowed` at least."""
        table = store_vectors.table_of(db)
        if table.compares:
            are_few = bool(allowed.sum() < len(self) / 2)
            only = self.columns["entry"][allowed == are_few].tolist(), are_few
            packed = table.cosines(space, self.circles, self.type, query.tobytes(), only)
            found = np.frombuffer(packed, store_vectors.PASSAGE)
            rows, here = self.locate(found["entry"].astype(np.int64))
            found = found[here]
            return rows, found["part"].astype(np.int16), found["cosine"].astype(np.float32)
        blocks = self._blocks[space][1]
        import simsimd  # here, since search by keyword must work without it

        def compare(block: Block) -> Floats:
            distances = simsimd.cdist(block.vectors, query[None], "cosine", out_dtype="float32")
            return 1 - np.asarray(distances, np.float32).ravel()

        return (
            np.concatenate([np.empty(0, np.intp), *(block.rows for block in blocks)]),
            np.concatenate([np.empty(0, np.int16), *(block.parts for block in blocks)]),
            np.concatenate([np.empty(0, np.float32), *map(compare, blocks)]),
        )

    def vectors(self, space: int, wanted: Mask) -> tuple[Rows, Any]:
        """The row and vector of each passage of some rows, unless the database compares them."""
        kept = [(b, wanted[b.rows]) for b in self._blocks.get(space, (0, []))[1]]
        if not kept:
            return np.empty(0, np.intp), np.empty((0, 0), np.int8)
        rows = np.concatenate([block.rows[mask] for block, mask in kept])
        return rows, np.concatenate([block.vectors[mask] for block, mask in kept])

    def count_vectors(self, space: int) -> int:
        return sum(len(block.rows) for block in self._blocks.get(space, (0, []))[1])

    def size(self) -> int:
        held = (block for _, blocks in self._blocks.values() for block in blocks)
        return 68 * len(self) + sum(block.vectors.nbytes for block in held)

    def caught_up(self, db: Database, spaces: Sequence[int]) -> Self:
        """The index as the store now stands, which later changes leave alone."""
        with self._lock:
            entry, retired, vector = entries.newest(db)
            if not len(self):
                self._last_retired = retired
            if entry > self._last_entry:
                self._add_entries(db, entry)
            if retired > self._last_retired:
                ids = np.array(entries.retired(db, self._last_retired, retired), np.int64)
                self.present = self.present.copy()
                self.present[self.locate(ids)[0]] = False
                self._last_retired = retired
            for space in () if store_vectors.table_of(db).compares else spaces:
                self._add_vectors(db, space, vector)
            return copy.copy(self)

    def _add_entries(self, db: Database, until: int) -> None:
        pages = []
        for circle in self.circles:
            after = self._last_entry
            while rows := entries.added(db, circle, self.type, after, until, _PAGE):
                pages.append(self._as_columns(rows))
                after = rows[-1][0]
        self._last_entry = until
        if not pages:
            return
        new = {name: np.concatenate([page[name] for page in pages]) for name in _COLUMNS}
        order, start = np.argsort(new["entry"]), len(self)
        self.columns = {n: np.concatenate([self.columns[n], new[n][order]]) for n in _COLUMNS}
        self.present = np.concatenate([self.present, np.ones(len(order), bool)])
        self._row_of = _rows_by_entry(self.columns["entry"])
        self._link(start)
        if self.type == "turn":
            self.opener = extended(self.opener, self.columns, self.among("kind", ["user"]))

    def _as_columns(self, rows: list[tuple[Any, ...]]) -> dict[str, NDArray[Any]]:
        columns = {}
        for (name, type), values in zip(_COLUMNS.items(), zip(*rows, strict=True), strict=True):
            if (codes := self.codes.get(name)) is not None:
                values = tuple([codes.setdefault(value, len(codes)) for value in values])
            columns[name] = np.array(values, type)
        return columns

    def _link(self, start: int) -> None:
        rows = np.arange(start, len(self))
        before = np.concatenate([self.before, rows])
        after = np.concatenate([self.after, rows])
        # What was said follows what was said, however many tool steps lie between.
        said = rows[~self.among("kind", ["tool"])[start:]] if self.type == "turn" else rows[:0]
        for row, session in zip(said.tolist(), self.columns["session"][said].tolist(), strict=True):
            last = before[row] = self._last_rows.get(session, row)
            after[last] = self._last_rows[session] = row
        self.before, self.after = before, after

    def _add_vectors(self, db: Database, space: int, until: int) -> None:
        last, blocks = self._blocks.get(space, (0, []))
        table = store_vectors.Blobs(db)
        pages = table.added(space, self.circles, self.type, last, until) if until > last else ()
        new = (self._as_block(page) for page in pages if page)
        blocks = [*blocks[:-1], *_joined(chain(blocks[-1:], new))]
        self._blocks = {**self._blocks, space: (max(last, until), blocks)}

    def _as_block(self, page: list[tuple[Any, ...]]) -> Block:
        ids, parts, blobs = zip(*page, strict=True)
        rows, here = self.locate(np.array(ids))
        matrix = np.frombuffer(b"".join(blobs), np.int8).reshape(len(ids), -1)
        return Block(rows, np.array(parts, np.int16)[here], matrix[here])


def _joined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Neighbours as one, up to `_BLOCK` passages. One that stays alone is not copied."""
    some: list[Block] = []
    for block in (block for block in blocks if len(block.rows)):
        if some and sum(len(one.rows) for one in (*some, block)) > _BLOCK:
            yield _as_one(some)
            some = []
        some.append(block)
    if some:
        yield _as_one(some)


def _as_one(blocks: list[Any]) -> Block:
    return Block(*map(np.concatenate, zip(*blocks, strict=True))) if blocks[1:] else blocks[0]


def _rows_by_entry(held: NDArray[np.int64]) -> NDArray[np.int32]:
    """Empty where the ids lie so far apart that searching for them is better."""
    if (span := held[-1] - held[0] + 1) > _DENSE * len(held):
        return np.empty(0, np.int32)
    rows = np.zeros(span, np.int32)
    rows[held - held[0]] = np.arange(len(held))
    return rows


_held: OrderedDict[object, SearchIndex] = OrderedDict()
_sizes: dict[object, int] = {}
_lock = threading.Lock()


def index_of(ctx: Context, circles: Sequence[int], type: str, spaces: Sequence[int]) -> SearchIndex:
    """The turns or memories in these circles, which all hold some, with these spaces' vectors."""
    key = (ctx.home, ctx.db.dialect, ctx.guild.machine, type, tuple(circles))
    with _lock:
        index = _held.setdefault(key, SearchIndex(circles, type))
        _held.move_to_end(key)
    current = index.caught_up(ctx.db, spaces)
    with _lock:
        if key in _held:
            _sizes[key] = current.size()
        while len(_held) > _ALWAYS_HELD and sum(_sizes.values()) > MAX_HELD_BYTES:
            _sizes.pop(_held.popitem(last=False)[0], None)
    return current


# Which rows of a search index make one exchange.


def extended(openers: Rows, columns: Mapping[str, NDArray[Any]], opens: NDArray[np.bool_]) -> Rows:
    """For each row, the first row of its exchange. `openers` has that for the rows known before.

    Rows are placed by time, since a subagent's turns arrive after those that followed them.
    Only the sessions that have grown are gone through.
    """
    session = columns["session"]
    grown = np.zeros(int(session.max()) + 1, bool)
    grown[session[len(openers) :]] = True
    rows = np.flatnonzero(grown[session])
    rows = rows[np.lexsort((columns["seq"][rows], columns["time"][rows], session[rows]))]
    starts = opens[rows] | (np.diff(session[rows], prepend=-1) != 0)
    found = np.concatenate([openers, np.empty(len(session) - len(openers), np.intp)])
    found[rows] = rows[starts][np.cumsum(starts) - 1]
    return found
