"""Which rows of a search index a query may return. It is settled before anything is ranked."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from quoth.access.context import Context
from quoth.hosts import host_named
from quoth.ledger import state
from quoth.ledger.records import Record
from quoth.ledger.store import entries, reads, ungated, writes
from quoth.ledger.store import sessions as stored_sessions
from quoth.memories.evidence.recheck import ANCHORS, anchors_of
from quoth.recall.index import Mask, SearchIndex
from quoth.recall.paths import is_among, mentioning, normal
from quoth.recall.query import Query

_MOST_NAMING = 3000  # turns
_ONCE_LIVE = ("live", "closed", "superseded")
_ALSO_OF_KIND = {"summary": "checkpoint", "commit": "plain commit"}  # in the index


def allowed(ctx: Context, view: Sequence[int], index: SearchIndex, query: Query) -> Mask:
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
        tagged = mentioning(ctx.db, index.circles, index.type, tag)
        mask &= _rows_of(index, (r for r in tagged if _has_tag(r, tag)))
    if query.file:
        path = normal(query.file)
        about = _about_file(ctx, index, path, query.as_of)
        wants_talk = index.type == "turn" and "tool" not in query.kinds
        mask &= _talk_about(ctx, index, path, about) if wants_talk else _rows_of(index, about)
    if query.host:
        found = stored_sessions.holding(ctx.db, view, "host", host_named(query.host))
        mask &= index.among("session", list({session for _, session in found} - {None}))
    if query.branch:
        rows = naming_branch(ctx, index, query.branch)
        mask &= _with_steps_and_prompts(index, rows) if index.type == "turn" else rows
    return mask & index.present


def naming_branch(ctx: Context, index: SearchIndex, branch: str) -> Mask:
    found = stored_sessions.holding(ctx.db, index.circles, "branch", branch)
    return np.isin(index.columns["seq"], [seq for seq, _ in found])


def _with_steps_and_prompts(index: SearchIndex, messages: Mask) -> Mask:
    """Only messages name their branch, and one exchange may go through several branches."""
    every = np.arange(len(index))
    last = np.maximum.accumulate(np.where(index.among("kind", ["tool"]), 0, every))
    # Where another session's turns were stored in between, the last message is not known.
    follows = messages[last] | (index.opener[last] != index.opener)
    found: Mask = np.isin(index.opener, index.opener[messages]) & (
        follows | (index.opener == every)
    )
    return found | messages


def _status(ctx: Context, memory: Record, at: float) -> str:
    state.apply_events(memory, [e for e in writes.events_on(ctx.db, memory.id) if e.time <= at])
    return memory.status


def _sessions(index: SearchIndex, wanted: str) -> list[str | None]:
    """The session with this id, else those whose ids start with it."""
    known = index.codes["session"]
    return [wanted] if wanted in known else [s for s in list(known) if s and s.startswith(wanted)]


def _has_tag(record: Record, tag: str) -> bool:
    return tag.casefold() in (str(own).casefold() for own in record.data.get("tags", ()))


def _about_file(ctx: Context, index: SearchIndex, path: str, as_of: float | None) -> list[Record]:
    """Anchors that were set later, up to `as_of`, replace those that a memory came with."""
    found = {record.id: record for record in mentioning(ctx.db, index.circles, index.type, path)}
    if index.type != "memory":
        return [r for r in found.values() if is_among(path, r.data.get("files", ()))]
    ids = [*found, *reads.noted(ctx.db, index.circles, ANCHORS)]
    notes, about = reads.notes_on(ctx.db, ids), []
    for id, memory in (ungated.by_ids(ctx.db, list(notes)) | found).items():
        later = [e for e in notes.get(id, ()) if as_of is None or e.time <= as_of]
        had, has = ({a["path"] for a in anchors_of(memory, events)} for events in ((), later))
        if is_among(path, {*memory.data.get("files", ())} - had | has):
            about.append(memory)
    return about


def _talk_about(ctx: Context, index: SearchIndex, path: str, steps: list[Record]) -> Mask:
    """The exchanges that changed a file or spoke of it, or failing those, that read it."""
    name = path.rpartition("/")[2]
    spoken = [
        turn
        for turn in stored_sessions.with_letters(ctx.db, index.circles, "turn", name, _MOST_NAMING)
        if turn.kind in ("user", "assistant") and _names(turn.text, path)
    ]
    changing = [step for step in steps if is_among(path, step.data.get("changed", ()))]
    rows = _rows_of(index, [*changing, *spoken] or steps) & index.present
    return np.isin(index.opener, index.opener[rows])


def _names(text: str, path: str) -> bool:
    """Whether a text gives the path, a longer one that ends so, or just the file's name."""
    name = re.escape(path.rpartition("/")[2])
    words = re.findall(rf"(?<![\w./-])(?:[\w./-]*/)?{name}(?![\w-]|\.\w)", text)
    paths = [word for word in words if "." in word or "/" in word]  # `tests` is also a plain word
    return is_among(path, paths) or any(f"/{path}".endswith(f"/{word}") for word in paths)


def _rows_of(index: SearchIndex, records: Iterable[Record]) -> Mask:
    return np.isin(index.columns["seq"], [record.seq for record in records])
