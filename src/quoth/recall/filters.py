"""Which rows of a shelf a query may return. It is settled before anything is ranked."""

import json
import posixpath
from collections.abc import Iterable

import numpy as np

from quoth.access.context import Context
from quoth.model import state
from quoth.model.records import Record
from quoth.recall.query import Query
from quoth.recall.shelves import Mask, Shelf
from quoth.store import entries, ledger

_ONCE_LIVE = ("live", "closed", "superseded")


def allowed(ctx: Context, shelf: Shelf, query: Query) -> Mask:
    statuses = _ONCE_LIVE if query.history else ("live",)
    mask, time = shelf.among("status", statuses), shelf.columns["time"]
    if query.as_of is not None:
        if shelf.type == "memory":
            changed = entries.changed_since(ctx.db, shelf.circles, query.as_of)
            stood = [memory for memory in changed if _status(ctx, memory, query.as_of) in statuses]
            mask = mask & ~_rows_of(shelf, changed) | _rows_of(shelf, stood)
        mask &= time <= query.as_of
    if query.since is not None:
        mask &= time >= query.since
    if query.until is not None:
        mask &= time <= query.until
    if query.kinds:
        mask &= shelf.among("kind", [*query.kinds, *["checkpoint"] * ("summary" in query.kinds)])
    if query.session:
        mask &= shelf.among("session", _sessions(shelf, query.session))
    for tag in query.tags:
        tagged = _mentioning(ctx, shelf, tag)
        mask &= _rows_of(shelf, (r for r in tagged if _has_tag(r, tag)))
    if query.file:
        path = _normal(query.file)
        mask &= _rows_of(shelf, (r for r in _mentioning(ctx, shelf, path) if _has_file(r, path)))
    return mask & shelf.present


def _status(ctx: Context, memory: Record, moment: float) -> str:
    state.apply_events(memory, [e for e in ledger.events_on(ctx.db, memory.id) if e.time <= moment])
    return memory.status


def _sessions(shelf: Shelf, wanted: str) -> list[str | None]:
    """The session with this id, else those whose ids start with it."""
    known = shelf.codes["session"]
    return [wanted] if wanted in known else [s for s in list(known) if s and s.startswith(wanted)]


def _mentioning(ctx: Context, shelf: Shelf, text: str) -> list[Record]:
    # Only a plain end of the text is sure to be spelled the same in the stored JSON.
    tail = json.dumps(text.rpartition("/")[2])[1:-1]
    return entries.mentioning(ctx.db, shelf.circles, shelf.type, "" if "\\" in tail else tail)


def _has_tag(record: Record, tag: str) -> bool:
    return tag.casefold() in (str(own).casefold() for own in record.data.get("tags", ()))


def _has_file(record: Record, path: str) -> bool:
    """Paths are stored whole or from the project's root, and a folder stands for its files."""
    stored = [f"/{_normal(str(own)).strip('/')}/" for own in record.data.get("files", ())]
    wanted = f"/{path.strip('/')}/"
    return any(wanted in own or (path[0] == "/" and wanted.endswith(own)) for own in stored)


def _normal(path: str) -> str:
    return posixpath.normpath(path.partition("::")[0].replace("\\", "/"))


def _rows_of(shelf: Shelf, records: Iterable[Record]) -> Mask:
    return np.isin(shelf.columns["seq"], [record.seq for record in records])
