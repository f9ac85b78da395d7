"""Making the digests that sessions lack, newest first, and loading them for a caller."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from quoth.access.context import Context
from quoth.ledger.exchanges import Exchange, exchanges
from quoth.ledger.records import derive_id
from quoth.ledger.store import digests as stored
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.database import Database
from quoth.recall.hints.digests import FORMAT, POSTING, SENTENCE, Digest, digest
from quoth.recall.hints.embedding import (
    Embedder,
    model_of,
    models_in_use,
    profile_for,
    sentence_embedder,
)
from quoth.recall.hints.index import HintIndex
from quoth.recall.hints.pastes import Pastes

if TYPE_CHECKING:
    from quoth.ledger.store.database import Row

MOST_EXCHANGES = 10_000  # of one caller; older ones are found by search alone
_SLICE_SECONDS = 0.25
_AT_ONCE = 2  # exchanges; more would only wait for one another, since this part is Python
_AHEAD = 3  # sessions
_MOST_UNSAVED = 100  # exchanges of a session; if it changes meanwhile, their work is lost
_KEPT_INDEXES = 4
_KEPT_PASTES, _LONG = 3, 50  # sessions, of at least so many exchanges
_WORK_TO_READING = 2

lock = threading.RLock()  # held while an index is read or brought up to date
_indexes: dict[tuple[str, tuple[int, ...]], tuple[int, Row, HintIndex]] = {}
_pastes: dict[tuple[str, int, str], Pastes] = {}


class _Due:
    """The digests that one session lacks. Only the exchanges that changed are done again."""

    def __init__(self, ctx: Context, circle: int, session: str, changes: int, idly: bool) -> None:
        self.circle, self.session, self.changes = circle, session, changes
        profile = profile_for(ctx, [circle])
        made_with = f"{FORMAT} {model_of(profile)}"
        self.embedder = sentence_embedder(ctx, profile, idly)
        cut = exchanges(stored_turns.session_turns(ctx.db, [circle], session))
        self.wanted = {derive_id(made_with, *(turn.seq for turn in one.turns)): one for one in cut}
        had = stored.signatures(ctx.db, circle, session)
        self.signatures = [one for one in reversed(self.wanted) if one not in had]
        self.pastes = _pastes_of((ctx.home, circle, session), cut)

    def row(self, signature: str) -> Row:
        """One digest. It does not touch the store, so any thread may make it."""
        exchange = self.wanted[signature]
        return signature, *_stretch(exchange), *_packed(exchange, self.pastes, self.embedder)

    def keep(self, db: Database, rows: list[Row]) -> None:
        """With only some of its rows, the session goes on waiting."""
        circle, session = self.circle, self.session
        with db:
            # Or a turn was forgotten meanwhile, or another process has done the work.
            if stored.is_current(db, circle, session, self.changes):
                had = stored.signatures(db, circle, session)
                stored.add(db, circle, [row for row in rows if row[0] not in had])
                if len(rows) == len(self.signatures):
                    stored.finish(
                        db, circle, session, [had[s] for s in had if s not in self.wanted]
                    )


def digest_some(ctx: Context) -> bool:
    """The routine: a slice of the digests that are due. Returns whether there were any."""
    waiting, deadline = _waiting(ctx), monotonic() + _SLICE_SECONDS
    for circle, session, changes in waiting:
        began = monotonic()
        due, rows = _Due(ctx, circle, session, changes, idly=True), []
        # Or a very long session would be read again for each of its exchanges.
        until = max(deadline, monotonic() + _WORK_TO_READING * (monotonic() - began))
        for signature in due.signatures:
            rows.append(due.row(signature))
            if monotonic() > until:
                break
        due.keep(ctx.db, rows)
        if monotonic() > deadline:
            break
    return bool(waiting)


def digest_all(ctx: Context) -> None:
    """One exchange is parsed while the model reads another, and while a session is stored."""
    pool = ThreadPoolExecutor(_AT_ONCE)
    begun: deque[tuple[_Due, Iterator[Row]]] = deque()
    try:
        while waiting := _waiting(ctx):
            while waiting or begun:
                while waiting and len(begun) < _AHEAD:
                    due = _Due(ctx, *waiting.pop(0), idly=False)
                    begun.append((due, pool.map(due.row, due.signatures[:_MOST_UNSAVED])))
                due, rows = begun.popleft()
                due.keep(ctx.db, list(rows))
    finally:
        pool.shutdown(cancel_futures=True)


def _waiting(ctx: Context) -> list[tuple[int, str, int]]:
    stored.note_new_turns(ctx.db, f"{FORMAT} {models_in_use(ctx)}")
    return stored.waiting(ctx.db, 50)


def _pastes_of(key: tuple[str, int, str], cut: Sequence[Exchange]) -> Pastes:
    """A long session is digested again at every turn, so its earlier prompts' part is kept."""
    pastes = Pastes(cut, _pastes.pop(key, None))
    if len(cut) >= _LONG:
        _pastes[key] = pastes
        for old in list(_pastes)[:-_KEPT_PASTES]:
            _pastes.pop(old, None)
    return pastes


def _stretch(exchange: Exchange) -> tuple[float, float]:
    times = [turn.time for turn in exchange.turns]
    return min(times), max(times)


def _packed(exchange: Exchange, pastes: Pastes, embedder: Embedder | None) -> Row:
    session, time, *arrays = digest(exchange, pastes, embedder)
    return session, time, *(array.tobytes() for array in arrays)


def _unpacked(body: Row) -> Digest | None:
    """None for one of an earlier format, which is about to be made again."""
    session, time, sentences, vectors, terms, sentence_terms = body
    if len(sentences) % SENTENCE.itemsize:
        return None
    found = np.frombuffer(sentences, SENTENCE)
    width = len(vectors) // max(len(found), 1)
    matrix = np.frombuffer(vectors, np.int8).reshape(len(found), width)
    postings = np.frombuffer(terms, POSTING), np.frombuffer(sentence_terms, POSTING)
    return Digest(session, time, found, matrix, *postings)


def index_of(ctx: Context, view: Sequence[int], *, at_tool: bool = False) -> HintIndex:
    """The digests in the circles that the gate let through. Call it with `lock` held.

    A tool call does not wait to learn that one has gone, since quotes are cut from the store.
    """
    key, last = (ctx.home, tuple(view)), stored.last_id(ctx.db)
    seen, loaded, index = _indexes.pop(key) if key in _indexes else (-1, (), HintIndex())
    version = loaded if at_tool and seen == last else stored.version(ctx.db, view)
    if loaded != version:
        wanted = set(stored.newest(ctx.db, view, MOST_EXCHANGES))
        index.retire(set(index.ids[index.present].tolist()) - wanted)
        if 2 * index.present.sum() < len(index.ids):
            index = HintIndex()
        bodies = stored.bodies(ctx.db, wanted - set(index.ids[index.present].tolist()))
        index.add({id: one for id, body in bodies.items() if (one := _unpacked(body))})
    _indexes[key] = last, version, index
    if len(_indexes) > _KEPT_INDEXES:
        del _indexes[next(iter(_indexes))]
    return index
