"""Forgetting: tombstones for what a plan names, and then no trace of it in any file."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Unpack

from quoth.access.context import Context
from quoth.access.policy import is_root
from quoth.errors import Invalid, NotFound
from quoth.ledger import hook_faults, state
from quoth.ledger.payloads import Meta
from quoth.ledger.records import Event, new_id, pair
from quoth.ledger.store import (
    erasure,
    failures,
    hints,
    jobs,
    local,
    rescreening,
    roster,
    ungated,
    withheld,
    writes,
)
from quoth.ledger.store.sqlite import FILE, WAIT_SECONDS
from quoth.memories.forget.plan import Plan
from quoth.memories.forget.planner import preview
from quoth.memories.forget.survivors import add_survivors, kept_by_teams
from quoth.memories.letters import board_folder
from quoth.system import home

__all__ = ["Plan", "allow", "erase", "forget", "out_of_reach", "preview", "scrub", "scrub_if_due"]

# Folders of the home that may hold anything that was said.
_EXPENDABLE = ("traces", "checks", "results")
_SLICE = 1500
_LOCK = "scrub.lock"


def forget(ctx: Context, *, seal: str | None = None, **what: Any) -> dict[str, Any]:
    """Preview and erase in one step. `seal` is that of the preview which the person saw."""
    return erase(ctx, preview(ctx, **what), seal=seal)


def erase(
    ctx: Context, plan: Plan, *, seal: str | None = None, hurry: bool = False
) -> dict[str, Any]:
    """Carry a plan out, outside any transaction. Returns what went, and what is out of reach.

    A large one is stored a slice at a time, so that other writers get their turn. If it is cut
    off, the same request finishes it.
    A hook is in a `hurry`, and leaves the rewriting of the files to the worker if there is one.
    """
    ctx.caller.require_person("forget")
    if seal is not None and seal != plan.seal:
        raise Invalid("What would be erased has changed since the preview. Look at it again.")
    if hurry and ctx.config["worker.enabled"]:
        _store(ctx, plan)
        clean = True
    else:
        with _scrubbing(ctx):  # already, or the worker would see the tombstones and scrub as well
            _store(ctx, plan)
            clean = _scrub(ctx)
    ctx.wake_worker()
    busy = ["The store's files, until a long read ends. `quoth forget --scrub` tries again."]
    return plan.to_json() | {
        "memories": [memory.id for memory in plan.memories],
        "places": [place for place in plan.places if place["fate"] == "stays"],
        "out_of_reach": out_of_reach(ctx, plan) + ([] if clean else busy),
    }


def _store(ctx: Context, plan: Plan) -> None:
    from quoth.capture.after_forgetting import mend_capture  # which sync's hooks need not load

    waiting = tombstones(ctx, plan)
    with ctx.db:
        writes.append(ctx.db, [*plan.added, *_session_marks(ctx, plan), *waiting[:_SLICE]])
        for scope, text, whole in plan.withheld:
            withheld.add(ctx.db, scope, [text], whole=whole)
        withheld.drop_sessions(ctx.db, [session for _, session in plan.sessions])
        _clear_bookkeeping(ctx, plan)
    for start in range(_SLICE, len(waiting), _SLICE):
        time.sleep(erasure.PAUSE_SECONDS)
        writes.append(ctx.db, waiting[start : start + _SLICE])
    mend_capture(ctx, plan)  # a derived table needs no such step: `ledger.store.derived` tells it
    if waiting[_SLICE:]:
        time.sleep(erasure.PAUSE_SECONDS)


def allow(ctx: Context, text: str) -> None:
    """Stop keeping out a text that was forgotten. What was erased stays erased."""
    ctx.caller.require_person("forget")
    with ctx.db:
        if not withheld.remove(ctx.db, roster.aliases(ctx.db, [ctx.caller.id]), text):
            raise NotFound("That text is not being kept out. Give it as it was forgotten.")


def keep_survivors(ctx: Context, chosen: Sequence[Event]) -> None:
    """Before a backup is given the choices made since: store what those left standing."""
    plan = Plan()
    gone = ungated.by_ids(ctx.db, [e.subject or "" for e in chosen if state.is_tombstone(e)])
    for record in gone.values():
        if not record.forgotten:
            (plan.voided if record.type == "event" else plan.records)[record.id] = record
    undone = {event.meta["target"] for event in chosen if event.kind == "set"}
    add_survivors(ctx, plan, lambda memory: f"{roster.FORGOT}{memory.session}" in undone)
    plan.records = {}
    plan.voided = {id: event for id, event in plan.voided.items() if id not in gone}
    writes.append(ctx.db, [*plan.added, *tombstones(ctx, plan)])


def scrub(ctx: Context) -> bool:
    """Once tombstones are stored, remove what they erased from the files. Not in a transaction.

    If another process stands in the way, this returns False and the worker finishes later.
    """
    with _scrubbing(ctx):
        return _scrub(ctx)


@contextmanager
def _scrubbing(ctx: Context) -> Iterator[None]:
    """Two scrubs at once keep each other from finishing, and each rewrites the whole store."""
    with ExitStack() as held:
        if ctx.db.dialect == "sqlite":
            with suppress(OSError):  # it only saves work, so one that is stuck is not waited for
                held.enter_context(home.lock(ctx.home, _LOCK, WAIT_SECONDS))
        yield


def _scrub(ctx: Context) -> bool:
    local.put(ctx.db, writes.SCRUB_DUE, mark := new_id())
    board_folder.remove_forgotten(ctx)
    for name in _EXPENDABLE:
        shutil.rmtree(os.path.join(ctx.home, name), ignore_errors=True)
    if clean := erasure.purge(ctx.db):
        with ctx.db:
            if local.get(ctx.db, writes.SCRUB_DUE) == mark:  # or more was erased meanwhile
                local.delete(ctx.db, writes.SCRUB_DUE)
    return clean


def redact_earlier(ctx: Context) -> bool:
    """The worker's routine: give a slice of what an earlier version stored today's redaction."""
    return rescreening.redact_earlier(ctx.db)


def finish_redacting(ctx: Context) -> None:
    """Do all of that now, and leave none of those secrets in the files."""
    while redact_earlier(ctx) and local.get(ctx.db, rescreening.DUE):
        time.sleep(erasure.PAUSE_SECONDS)
    scrub_if_due(ctx)


def scrub_if_due(ctx: Context) -> bool:
    """The worker's routine: finish a scrub that was blocked or cut off."""
    if not local.get(ctx.db, writes.SCRUB_DUE):
        return False
    with _scrubbing(ctx):
        return bool(local.get(ctx.db, writes.SCRUB_DUE)) and _scrub(ctx)


def out_of_reach(ctx: Context, plan: Plan) -> list[str]:
    """Where the text may still be afterwards."""
    sessions = sorted({record.session for record in plan.records.values() if record.session})
    named = f" (session {', '.join(sessions)})" if 0 < len(sessions) <= 3 else ""
    places = [f"The host's own transcripts{named}, and any file that you exported."]
    if local.get(ctx.db, local.GUILD)["id"] == ctx.guild.id:
        places += [f"The backup {path}" for path in _copies(ctx)]
    if ctx.db.dialect != "sqlite":
        places.append("The database server's own log and backups.")
    if ctx.config["sync.url"]:
        places.append("Copies that have yet to sync, and turns that never left another machine.")
    if kept_by_teams(ctx, plan):
        places.append("The copies of a team that you have left, which only its admins can forget.")
    if plan.in_names:
        places.append("A name or description that you gave something. `quoth log` shows it.")
    if plan.spared:
        places.append(plan.spared_in_words)
    if plan.left:
        places.append(f"{plan.left} more that only their author or an admin can forget.")
    return places


def _copies(ctx: Context) -> list[str]:
    """The backups that quoth made, and the stores that it set aside as damaged."""
    folder = Path(ctx.home)
    beside = [str(path) for path in (*folder.glob("*.db"), *folder.glob("backups/*.db"))]
    found = {*local.get(ctx.db, local.BACKUPS, []), *beside} - {str(folder / FILE)}
    return sorted(filter(os.path.exists, found))


def tombstones(ctx: Context, plan: Plan) -> list[Event]:
    """The events that erase what a plan names.

    Each has an audience of its own, so that it travels even where its subject does not.
    """
    now = time.time()
    named = [*plan.records.values(), *ungated.by_ids(ctx.db, sorted(plan.blanked)).values()]
    authored = {record.id: int(record.time) for record in named if record.type == "commit"}

    def tombstone(subject: str, audience: tuple[str, ...], **meta: Unpack[Meta]) -> Event:
        if subject in authored:
            meta["authored"] = authored[subject]
        return Event(
            id=new_id(),
            kind="forgotten",
            time=now,
            author=ctx.caller.id,
            audience=audience,
            subject=subject,
            meta=meta,
        )

    whole = plan.voided | plan.records
    blanked = sorted(plan.blanked - whole.keys())
    # Memories go first: once a turn has gone, a second try could not tell what they left standing.
    in_order = sorted(whole.values(), key=lambda record: record.type == "turn")
    return [
        *(tombstone(record.id, record.readers) for record in in_order),
        *(
            tombstone(id, plan.audiences[id], span=list(span))
            for id in blanked
            for span in sorted(plan.spans.get(id, ()))
        ),
        *(
            tombstone(id, plan.audiences[id], span=[0, 0], field=name, within=list(span))
            for id in blanked
            for name, span in sorted(plan.fields.get(id, ()))
        ),
    ]


def _session_marks(ctx: Context, plan: Plan) -> list[Event]:
    """The facts by which nothing more of these sessions is captured."""
    marks: list[Event] = []
    for project in {project for project, _ in plan.sessions}:
        if is_root(ctx.db, ctx.caller.id, project):
            facts = roster.facts(ctx.db, project)
            marks += [
                Event(
                    id=new_id(),
                    kind="set",
                    time=time.time(),
                    author=ctx.caller.id,
                    audience=[pair(facts["guild"], project)],
                    subject=project,
                    meta={"target": roster.FORGOT + session},
                    text="yes",
                )
                for of, session in sorted(plan.sessions)
                if of == project and roster.FORGOT + session not in facts
            ]
    return marks


def _clear_bookkeeping(ctx: Context, plan: Plan) -> None:
    """Jobs on what is gone, and error messages and cues of hints that quote it."""
    gone = {*plan.records, *(session for _, session in plan.sessions)}

    def quotes(message: str | None) -> bool:
        return any(wording.spans(message or "") for wording in plan.wordings)

    if plan.wordings:
        hints.forget_cues(ctx.db, quotes)
    for job in jobs.queued(ctx.db):
        named = {job.key, *(value for value in job.arguments.values() if isinstance(value, str))}
        if named & gone or quotes(job.error):
            jobs.remove(ctx.db, job)
        if quotes(job.error) and not named & gone:
            jobs.add(ctx.db, job.kind, job.key, job.arguments)
    for name, failure in failures.listed(ctx.db).items():
        if quotes(failure.get("message")):
            failures.clear(ctx.db, name)
    if any(quotes(fault["message"]) for fault in hook_faults.hook_faults(ctx.home).values()):
        hook_faults.clear_faults(ctx.home)
