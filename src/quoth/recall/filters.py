"""Which rows of a search index a query may return. It is settled before anything is ranked."""

import json
import posixpath
from collections.abc import Iterable

import numpy as np

from quoth.access.context import Context
from quoth.ledger import state
from quoth.ledger.records import Record
from quoth.ledger.store import entries, writes
from quoth.recall.index import Mask, SearchIndex
from quoth.recall.query import Query

_ONCE_LIVE = ("live", "closed", "superseded")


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
        mask &= index.among(
            "kind", [*query.kinds, *(["checkpoint"] if "summary" in query.kinds else [])]
        )
    if query.session:
        mask &= index.among("session", _sessions(index, query.session))
    for tag in query.tags:
        tagged = _mentioning(ctx, index, tag)
        mask &= _rows_of(index, (r for r in tagged if _has_tag(r, tag)))
    if query.file:
        path = _normal(query.file)
        mask &= _rows_of(index, (r for r in _mentioning(ctx, index, path) if _has_file(r, path)))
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


def _has_file(record: Record, path: str) -> bool:
    """Paths are stored whole or from the project's root, and a folder stands for its files."""
    stored = [f"/{_normal(str(own)).strip('/')}/" for own in record.data.get("files", ())]
    wanted = f"/{path.strip('/')}/"
    return any(wanted in own or (path[0] == "/" and wanted.endswith(own)) for own in stored)


def _normal(path: str) -> str:
    return posixpath.normpath(path.partition("::")[0].replace("\\", "/"))


def _rows_of(index: SearchIndex, records: Iterable[Record]) -> Mask:
    return np.isin(index.columns["seq"], [record.seq for record in records])
