"""Which rows of a search index a query may return. It is settled before anything is ranked."""

import json
import posixpath
from collections.abc import Iterable

import numpy as np

from quoth.access.context import Context
from quoth.ledger import state
from quoth.ledger.records import Record
from quoth.ledger.store import entries, exchange, reads, writes
from quoth.memories.evidence.recheck import ANCHORS, anchors_of
from quoth.recall.index import Mask, SearchIndex
from quoth.recall.query import Query

_ONCE_LIVE = ("live", "closed", "superseded")
_ALSO_OF_KIND = {"summary": "checkpoint", "commit": "plain commit"}  # in the index


def allowed(ctx: Context, index: SearchIndex, query: Query) -> Mask:
    statuses = _ONCE_LIVE if query.history else ("live",)
    mask, time = index.among("status", statuses), index.columns["time"]
    if query.as_of is not None:
        if index.type == "memory":
            changed = entries.changed_since(ctx.db, index.circles, query.as_of)
            stood = [memory for memory in changed if _status(ctx, memory, query.as_of) in statuses]
            mask = mask & ~_rows_of(index, changed) | _rows_of(index, stood)
        mask &= time <= query.as_of
    if query.since is not None:
        mask &= time >= query.since
    if query.until is not None:
        mask &= time <= query.until
    if query.kinds:
        also = [_ALSO_OF_KIND[kind] for kind in query.kinds if kind in _ALSO_OF_KIND]
        mask &= index.among("kind", [*query.kinds, *also])
    if query.session:
        mask &= index.among("session", _sessions(index, query.session))
    for tag in query.tags:
        tagged = _mentioning(ctx, index, tag)
        mask &= _rows_of(index, (r for r in tagged if _has_tag(r, tag)))
    if query.file:
        path = _normal(query.file)
        mask &= _rows_of(index, _tied_to(ctx, index, path, query.as_of))
    return mask & index.present


def _status(ctx: Context, memory: Record, moment: float) -> str:
    state.apply_events(memory, [e for e in writes.events_on(ctx.db, memory.id) if e.time <= moment])
    return memory.status


def _sessions(index: SearchIndex, wanted: str) -> list[str | None]:
    """The session with this id, else those whose ids start with it."""
    known = index.codes["session"]
    return [wanted] if wanted in known else [s for s in list(known) if s and s.startswith(wanted)]


def _mentioning(ctx: Context, index: SearchIndex, text: str) -> list[Record]:
    # Only a plain end of the text is sure to be spelled the same in the stored JSON.
    tail = json.dumps(text.rpartition("/")[2])[1:-1]
    return entries.mentioning(ctx.db, index.circles, index.type, "" if "\\" in tail else tail)


def _has_tag(record: Record, tag: str) -> bool:
    return tag.casefold() in (str(own).casefold() for own in record.data.get("tags", ()))


def _tied_to(ctx: Context, index: SearchIndex, path: str, as_of: float | None) -> list[Record]:
    """Anchors that were set later, up to `as_of`, replace those that a memory came with."""
    found = {record.id: record for record in _mentioning(ctx, index, path)}
    if index.type != "memory":
        return [r for r in found.values() if _has_file(r.data.get("files", ()), path)]
    ids = [*found, *reads.noted(ctx.db, index.circles, ANCHORS)]
    notes, tied = reads.notes_on(ctx.db, ids), []
    for id, memory in (exchange.by_ids(ctx.db, list(notes)) | found).items():
        later = [e for e in notes.get(id, ()) if as_of is None or e.time <= as_of]
        had, has = ({a["path"] for a in anchors_of(memory, events)} for events in ((), later))
        if _has_file({*memory.data.get("files", ())} - had | has, path):
            tied.append(memory)
    return tied


def _has_file(files: Iterable[str], path: str) -> bool:
    """Paths are stored whole or from the project's root, and a folder stands for its files."""
    stored = [f"/{_normal(str(own)).strip('/')}/" for own in files]
    wanted = f"/{path.strip('/')}/"
    return any(wanted in own or (path[0] == "/" and wanted.endswith(own)) for own in stored)


def _normal(path: str) -> str:
    return posixpath.normpath(path.partition("::")[0].replace("\\", "/"))


def _rows_of(index: SearchIndex, records: Iterable[Record]) -> Mask:
    return np.isin(index.columns["seq"], [record.seq for record in records])
