"""Storing memories. Every new one, from any door or job, goes through `store_memories`."""

from __future__ import annotations

import time

from quoth.access.gate import AGENT
from quoth.access.policy import is_root, needs_review, require_keys
from quoth.access.scopes import audience_for
from quoth.errors import Forbidden, Invalid
from quoth.ledger.kinds import FOR_AGENTS, KINDS, OWN_COMMAND
from quoth.ledger.records import Event, Memory, derive_id, new_id, pair, unpair
from quoth.ledger.redaction import redact
from quoth.ledger.state import successors
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import reads, roster, writes
from quoth.ledger.store.database import batches
from quoth.memories.evidence.anchors.attach import add_anchors, anchors_at, attach_anchors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.records import Audience

MAX_TEXT = 1_000_000


def remember(
    ctx: Context,
    texts: Iterable[str],
    *,
    kind: str = "note",
    scope: str = "private",
    tags: Sequence[str] = (),
    importance: int | None = None,
    files: Sequence[str] = (),
) -> list[Memory]:
    """Store what the caller says, one memory for each text, all or none."""
    kind = kind.strip().lower()
    refuse_special(kind)
    if ctx.role == AGENT and kind in KINDS and kind not in FOR_AGENTS:
        raise Invalid(f"quoth writes each {kind} itself. Kinds: {', '.join(FOR_AGENTS)}.")
    if importance is not None and not 1 <= importance <= 10:
        raise Invalid("Importance runs from 1 to 10.")
    audience = audience_for(ctx, scope)
    # Far from the project's folder, on a server, files can only be noted.
    anchored = {"anchors": anchors_at(ctx, files)} if ctx.place else {"files": list(files)}
    data = {"tags": sorted(set(tags)), "branch": ctx.branch, **anchored}
    data = {name: value for name, value in data.items() if value}
    meta = {} if importance is None else {"importance": importance}
    return store_memories(
        ctx, [draft(ctx, text, kind, audience=audience, meta=meta, data=data) for text in texts]
    )


def refuse_special(kind: str) -> None:
    if kind in OWN_COMMAND:
        raise Invalid(f"A {kind} is written with `{OWN_COMMAND[kind]}`.")


def draft(ctx: Context, text: str, kind: str, *, trust: str | None = None, **fields: Any) -> Memory:
    """A memory by the caller, not yet stored. `fields` are any of a record's.

    Only code that has checked the evidence passes `trust`. One derived from something that can
    be read again passes an `id` derived from that, so that it is stored, and forgotten, once.
    """
    if kind not in KINDS:
        raise Invalid(f"There is no kind {kind!r}. Kinds: {', '.join(KINDS)}.")
    if not isinstance(text, str) or not text.strip():
        raise Invalid("There is nothing to remember: give some text.")
    if len(text) > MAX_TEXT:
        raise Invalid(f"A memory holds up to {MAX_TEXT:,} characters. Use `quoth ingest` for more.")
    trust = trust or ("approved" if ctx.caller.is_person else "inferred")
    defaults: dict[str, Any] = {
        "id": new_id(),
        "time": time.time(),
        "author": ctx.caller.id,
        "audience": [ctx.private],
        "project": ctx.project,
        "session": ctx.session,
    }
    fields["meta"] = {**fields.get("meta", {}), "trust": trust}
    fields["data"] = dict(fields.get("data", {}))
    return Memory(kind=kind, text=redact(text).strip(), **(defaults | fields))


def store_memories(
    ctx: Context,
    drafts: Sequence[Memory],
    *,
    merge: bool = True,
    anchored: bool = False,
    kept_for: str = "",
) -> list[Memory]:
    """Store drafts under the review policy, and return each as it now stands.

    With `merge`, a draft whose text is already there gives that memory instead of a second one.
    `anchored` says that `attach_anchors` has seen them, as it should before a lock is taken.
    An import passes `kept_for`, the pair that its drafts already had: keeping it widens nothing.
    """
    if not ctx.remembering:
        raise Forbidden("This project is not remembered. The user can run `quoth project on`.")
    if not anchored:
        attach_anchors(ctx, drafts)
    fresh: dict[object, Memory] = {}
    with ctx.db:
        readable = ctx.readable
        stored = []
        for memory in drafts:
            require_keys(ctx, memory)
            wanted = memory.audience
            _hold_for_review(ctx, readable, memory, kept_for)
            duplicate = _duplicate(ctx, readable, memory, wanted) if merge else None
            if not duplicate:
                key = (memory.kind, wanted, memory.subject, *memory.text.split())
                duplicate = fresh.setdefault(key if merge else memory.id, memory)
            elif ctx.caller.is_person or ctx.owns(duplicate.readers):
                add_anchors(ctx, duplicate, memory.data.get("anchors", []))
                note_repeat(ctx, duplicate, memory)
            stored.append(duplicate)
        added = writes.append(ctx.db, fresh.values())
        for memory in added:
            if memory.status == "live":
                take_effect(ctx, memory)
        # One that was there already, or that a tombstone awaited, is not as it was drafted.
        standing = {memory.id: memory for memory in _reread(ctx, list(fresh.values()))}
    if added:
        ctx.wake_worker()
    return [standing.get(memory.id, memory) for memory in stored]


def note_repeat(ctx: Context, memory: Memory, again: Memory) -> None:
    """Record that another session says the same, so that it outlasts the undoing of the first."""
    if memory.session in (None, again.session) or memory.status != "live":
        return
    if not is_root(ctx.db, ctx.person or ctx.guild.person, memory.author):
        return  # a colleague's is not this person's to annotate
    # Whoever reads the memory reads the event, so a shared one is given no private quote.
    kept = ("evidence", "branch") if ctx.owns(memory.readers) else ()
    own = {name: value for name, value in again.data.items() if name in kept}
    repeat = Event(
        id=derive_id("repeated", memory.id, again.session),
        kind="noted",
        time=again.time,
        author=again.author,
        session=again.session,
        subject=memory.id,
        sources=again.sources,
        meta={"target": "repeated", "trust": again.stored_trust},
        data=own,  # type: ignore[arg-type]
    )
    writes.append(ctx.db, [repeat])


def take_effect(ctx: Context, memory: Memory) -> None:
    """What follows from a memory going live, whether at once or on approval."""
    author, session = ctx.caller.id, memory.session
    for old in memory.replaced_ids:
        if memory.id not in successors(writes.events_on(ctx.db, old)):
            writes.add_event(ctx.db, old, "superseded", author, session=session, by=memory.id)
    for target in memory.meta.get("shares", ()):
        writes.add_event(ctx.db, memory.id, "shared", author, target=target)
    if memory.meta.get("keeps_pin"):
        writes.add_event(ctx.db, memory.id, "pinned", author, session=session)


def _hold_for_review(ctx: Context, readable: list[int], memory: Memory, kept_for: str) -> None:
    if ctx.caller.is_person and memory.stored_trust == "approved" and "proposes" not in memory.meta:
        return
    wider = [pair for pair in memory.audience if pair != kept_for and not ctx.owns([pair])]
    ids = memory.replaced_ids
    replaced = reads.by_ids(ctx.db, readable, ids) if ids else []
    old = [record for record in replaced if isinstance(record, Memory)]
    old = [m for m in old if m.readers != (kept_for,) or m.is_persons_words]
    if needs_review(ctx, memory, old, widens=bool(wider)):
        # Until it is approved, a proposal reaches no further than its author.
        memory.meta["pending"] = True
        if wider:
            memory.meta["shares"] = wider
        memory.status = "pending"
        memory.audience = memory.readers = (kept_for or ctx.private,)


def _duplicate(
    ctx: Context, readable: list[int], memory: Memory, wanted: Audience
) -> Memory | None:
    """The same statement for the same readers. A rejected proposal counts, so it stays rejected."""
    by_person = memory.is_persons_words
    statuses = ("live", "pending", "rejected") if memory.status == "pending" else ("live",)
    for other in stored_memories.same_text(ctx.db, readable, memory.text):
        reaches = {*other.readers, *other.meta.get("shares", ())}
        if (
            (other.kind, other.meta.get("proposes")) == (memory.kind, memory.meta.get("proposes"))
            and other.data.get("label") == memory.data.get("label")
            and memory.subject in (None, other.subject)
            and reaches >= _as_known(ctx, wanted, reaches)
            and other.status in statuses
            and (other.is_persons_words or not by_person)
        ):
            return other
    return None


def _as_known(ctx: Context, wanted: Audience, known: set[str]) -> set[str]:
    """The wanted pairs, each spelled with the aliases that `known` uses for it."""

    def spelled(wish: str) -> str:
        keys, compartments = (roster.aliases(ctx.db, [part]) for part in unpair(wish))
        return min(known & {pair(k, c) for k in keys for c in compartments}, default=wish)

    return {wish if wish in known else spelled(wish) for wish in wanted}


def _reread(ctx: Context, memories: list[Memory]) -> list[Memory]:
    readable, found = ctx.readable, []
    for some in batches(memories, 100):
        ids = [memory.id for memory in some]
        found += [r for r in reads.by_ids(ctx.db, readable, ids) if isinstance(r, Memory)]
    return found
