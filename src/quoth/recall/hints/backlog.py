"""Making the digests that sessions lack, newest first, and loading them for a caller."""

from __future__ import annotations

import threading
from collections.abc import Sequence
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
from quoth.recall.hints.embedding import Embed, models_in_use, profile_for, sentence_embedder
from quoth.recall.hints.index import HintIndex
from quoth.recall.hints.pastes import Pastes

if TYPE_CHECKING:
    from quoth.ledger.store.database import Row

MOST_EXCHANGES = 10_000  # of one caller; older ones are found by search alone
_SLICE_SECONDS = 0.25
_KEPT_INDEXES = 4

lock = threading.RLock()  # held while an index is read or brought up to date
_indexes: dict[tuple[str, tuple[int, ...]], tuple[Row, HintIndex]] = {}


def digest_some(ctx: Context, *, idly: bool = True) -> bool:
    """The routine: a slice of the digests that are due. Returns whether there were any."""
    stored.note_new_turns(ctx.db, f"{FORMAT} {models_in_use(ctx)}")
    waiting, deadline = stored.waiting(ctx.db, 50), monotonic() + _SLICE_SECONDS
    for circle, session, changes in waiting:
        profile = profile_for(ctx, [circle])
        made_with = f"{FORMAT} {profile.model if profile else ''}"
        embed = sentence_embedder(ctx, profile, idly)
        if not _digest_session(ctx.db, circle, session, changes, made_with, embed, deadline):
            break
    return bool(waiting)


def digest_all(ctx: Context) -> None:
    while digest_some(ctx, idly=False):
        pass


def _digest_session(
    db: Database,
    circle: int,
    session: str,
    changes: int,
    made_with: str,
    embed: Embed | None,
    deadline: float,
) -> bool:
    """False if time ran out first. Only the exchanges that changed are done again."""
    cut = exchanges(stored_turns.session_turns(db, [circle], session))
    wanted = {derive_id(made_with, *(turn.seq for turn in one.turns)): one for one in cut}
    had = stored.signatures(db, circle, session)
    due = [signature for signature in reversed(wanted) if signature not in had]
    rows: list[Row] = []
    pastes = Pastes(cut)
    while due and (not rows or monotonic() < deadline):
        signature = due.pop(0)
        exchange = wanted[signature]
        rows.append((signature, *_stretch(exchange), *_packed(exchange, pastes, embed)))
    with db:
        # Or a turn was forgotten meanwhile, or another process has done the work.
        if stored.is_current(db, circle, session, changes):
            had = stored.signatures(db, circle, session)
            stored.add(db, circle, [row for row in rows if row[0] not in had])
            if not due:
                stored.finish(db, circle, session, [had[s] for s in had if s not in wanted])
    return monotonic() < deadline


def _stretch(exchange: Exchange) -> tuple[float, float]:
    times = [turn.time for turn in exchange.turns]
    return min(times), max(times)


def _packed(exchange: Exchange, pastes: Pastes, embed: Embed | None) -> Row:
    session, time, *arrays = digest(exchange, pastes, embed)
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


def index_of(ctx: Context, view: Sequence[int]) -> HintIndex:
    """The digests in the circles that the gate let through. Call it with `lock` held."""
    key, version = (ctx.home, tuple(view)), stored.version(ctx.db, view)
    loaded, index = _indexes.pop(key, ((), HintIndex()))
    if loaded != version:
        wanted = set(stored.newest(ctx.db, view, MOST_EXCHANGES))
        index.retire(set(index.ids[index.present].tolist()) - wanted)
        if 2 * index.present.sum() < len(index.ids):
            index = HintIndex()
        bodies = stored.bodies(ctx.db, wanted - set(index.ids[index.present].tolist()))
        index.add({id: one for id, body in bodies.items() if (one := _unpacked(body))})
    _indexes[key] = version, index
    if len(_indexes) > _KEPT_INDEXES:
        del _indexes[next(iter(_indexes))]
    return index
