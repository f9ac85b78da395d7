"""Which rows of a search index a query may return. It is settled before anything is ranked."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from quoth.access.context import Context
from quoth.ledger import state
from quoth.ledger.languages import read_both_ways
from quoth.ledger.records import Record
from quoth.ledger.store import entries, keywords, reads, tallies, ungated, writes
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.text import query_terms
from quoth.memories.evidence.recheck import ANCHORS, anchors_of
from quoth.recall.index import Mask, SearchIndex
from quoth.recall.paths import is_among, mentioning, normal, plain_end, sessions_with_path
from quoth.recall.query import Query
from quoth.recall.sessions.listing import sessions_of_host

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
        tagged = mentioning(ctx.db, index.circles, "memory", tag) if index.type == "memory" else ()
        mask &= _rows_of(index, (r for r in tagged if _has_tag(r, tag)))
    if query.file:
        path = normal(query.file)
        about = _about_file(ctx, index, path, query.as_of)
        wants_talk = index.type == "turn" and "tool" not in query.kinds
        mask &= _talk_about(ctx, index, path, about) if wants_talk else _rows_of(index, about)
    if query.host:
        mask &= index.among("session", list(sessions_of_host(ctx, view, query.host)))
    if query.branch:
        rows = naming_branch(ctx, index, query.branch)
        mask &= _with_steps_and_prompts(index, rows) if index.type == "turn" else rows
    return mask & index.present


def naming_branch(ctx: Context, index: SearchIndex, branch: str) -> Mask:
    """Only a session that went through several branches has its turns read."""
    db, circles = ctx.db, index.circles
    if index.type != "turn":
        return np.isin(index.columns["seq"], entries.on_branch(db, circles, index.type, branch))
    sessions = tallies.sessions_with(db, circles, tallies.BRANCH, branch)
    mixed = sessions & tallies.sessions_with_several(db, circles, tallies.BRANCH)
    whole = index.among("session", list(sessions - mixed)) & ~index.among("kind", ["tool"])
    seqs = stored_sessions.turns_on(db, circles, list(mixed), branch)
    return whole | np.isin(index.columns["seq"], seqs)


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
    found = {record.id: record for record in _mentioning_file(ctx, index, path)}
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


def _mentioning_file(ctx: Context, index: SearchIndex, path: str) -> Sequence[Record]:
    db, circles = ctx.db, index.circles
    if index.type != "turn":
        return mentioning(db, circles, index.type, path)
    changing, others = (
        sessions_with_path(db, circles, field, path) for field in (tallies.CHANGED, tallies.FILE)
    )
    return stored_sessions.turns_mentioning(db, circles, list(changing | others), plain_end(path))


def _talk_about(ctx: Context, index: SearchIndex, path: str, steps: list[Record]) -> Mask:
    """The exchanges that changed a file or spoke of it, or failing those, that read it."""
    messages = _messages_with(ctx, index, path.rpartition("/")[2])
    spoken = [turn for turn in messages if _names(turn.text, path)]
    changing = [step for step in steps if is_among(path, step.data.get("changed", ()))]
    rows = _rows_of(index, [*changing, *spoken] or steps) & index.present
    return np.isin(index.opener, index.opener[rows])


def _messages_with(ctx: Context, index: SearchIndex, name: str) -> Iterable[Record]:
    """The latest messages that hold every word of a file's name, by the keyword index."""
    rows = index.among("kind", ["user", "assistant"]) & index.present
    [stems] = keywords.stems([" ".join(query_terms(name))])
    for ids in keywords.index_of(ctx.db).occurrences(index.circles, "turn", stems):
        rows &= np.isin(index.columns["entry"], np.fromstring(ids, np.int64, sep=","))
    seqs = index.columns["seq"][rows][-_MOST_NAMING:].tolist()
    return reads.by_seqs(ctx.db, index.circles, seqs).values()


def _names(text: str, path: str) -> bool:
    """Whether a text gives the path, a longer one that ends so, or just the file's name."""
    name = path.rpartition("/")[2]
    lines = "\n".join(line for line in text.split("\n") if name in line)  # the pattern is slow
    pattern = rf"(?<![\w./-])(?:[\w./-]*/)?{re.escape(name)}(?![\w-]|\.\w)"
    words = re.findall(pattern, read_both_ways(lines))
    paths = [word for word in words if "." in word or "/" in word]  # `tests` is also a plain word
    return is_among(path, paths) or any(f"/{path}".endswith(f"/{word}") for word in paths)


def _rows_of(index: SearchIndex, records: Iterable[Record]) -> Mask:
    return np.isin(index.columns["seq"], [record.seq for record in records])
