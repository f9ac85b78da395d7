"""Forgetting: tombstones for what a plan names, and then no trace of it in any file."""

from __future__ import annotations

import os
import shutil
import time
from pathlib import Path
from typing import Any, Unpack

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.policy import is_root
from quoth.errors import Invalid
from quoth.ledger import hook_faults
from quoth.ledger.payloads import Meta
from quoth.ledger.records import Event, new_id
from quoth.ledger.store import erasure, failures, jobs, local, writes
from quoth.ledger.store.sqlite import FILE
from quoth.memories.forget.plan import Plan
from quoth.memories.forget.planner import preview
from quoth.memories.forget.team_copies import kept_by_teams
from quoth.memories.letters import board_folder

__all__ = ["Plan", "erase", "forget", "out_of_reach", "preview", "scrub", "scrub_if_due"]

_EXPENDABLE = ("traces", "checks")  # folders of the home that may hold anything that was said


def forget(ctx: Context, *, seal: str | None = None, **what: Any) -> dict[str, Any]:
    """Preview and erase in one step. `seal` is that of the preview which the person saw."""
    plan = preview(ctx, **what)
    if seal is not None and seal != plan.seal:
        raise Invalid("What would be erased has changed since the preview. Look at it again.")
    return erase(ctx, plan)


def erase(ctx: Context, plan: Plan, *, hurry: bool = False) -> dict[str, Any]:
    """Carry a plan out, outside any transaction. Returns what went, and what is out of reach.

    A hook is in a `hurry`, and leaves the rewriting of the files to the worker if there is one.
    """
    ctx.caller.require_person("forget")
    with ctx.db:
        writes.append(ctx.db, tombstones(ctx, plan))
        for project, session in sorted(plan.sessions):
            if is_root(ctx.db, ctx.caller.id, project):
                entities.set_fact(ctx.db, project, f"forgot:{session}", "yes", ctx.caller.id)
        _clear_bookkeeping(ctx, plan)
    clean = (hurry and ctx.config["worker.enabled"]) or scrub(ctx)
    ctx.wake_worker()
    busy = ["The store's files, until a long read ends. `quoth forget --scrub` tries again."]
    return plan.to_json() | {
        "memories": [memory.id for memory in plan.memories],
        "out_of_reach": out_of_reach(ctx, plan) + ([] if clean else busy),
    }


def scrub(ctx: Context) -> bool:
    """Once tombstones are stored, remove what they erased from the files. Not in a transaction.

    If another process stands in the way, this returns False and the worker finishes later.
    """
    board_folder.remove_forgotten(ctx)
    for name in _EXPENDABLE:
        shutil.rmtree(os.path.join(ctx.home, name), ignore_errors=True)
    clean = erasure.purge(ctx.db)
    if clean:
        local.delete(ctx.db, writes.SCRUB_DUE)
    else:
        local.put(ctx.db, writes.SCRUB_DUE, True)
    return clean


def scrub_if_due(ctx: Context) -> bool:
    """The worker's chore: finish a scrub that was blocked or cut off."""
    return bool(local.get(ctx.db, writes.SCRUB_DUE)) and scrub(ctx)


def out_of_reach(ctx: Context, plan: Plan) -> list[str]:
    """Where the text may still be afterwards."""
    sessions = sorted({record.session for record in plan.records.values() if record.session})
    named = f" (session {', '.join(sessions)})" if 0 < len(sessions) <= 3 else ""
    places = [f"The host's own transcripts{named}, and any file that you exported."]
    if local.get(ctx.db, "guild")["id"] == ctx.guild.id:
        places += [f"The backup {path}" for path in _copies(ctx)]
    if ctx.db.dialect != "sqlite":
        places.append("The database server's own log and backups.")
    if ctx.config["sync.url"]:
        places.append("Copies that have yet to sync, and turns that never left another machine.")
    if kept_by_teams(ctx, plan):
        places.append("The copies of a team that you have left, which only its admins can forget.")
    if plan.in_names:
        places.append("A name or the charter, in the guild's history. `quoth log` shows it.")
    if plan.spared:
        places.append(plan.spared_in_words)
    if plan.left:
        places.append(f"{plan.left} more that only their author or an admin can forget.")
    return places


def _copies(ctx: Context) -> list[str]:
    """The backups that quoth made, and the stores that it set aside as damaged."""
    home = Path(ctx.home)
    beside = [str(path) for path in (*home.glob("*.db"), *home.glob("backups/*.db"))]
    found = {*local.get(ctx.db, "backups", []), *beside} - {str(home / FILE)}
    return sorted(filter(os.path.exists, found))


def tombstones(ctx: Context, plan: Plan) -> list[Event]:
    """Each has an audience of its own, so that it travels even where its subject does not."""
    now = time.time()

    def tombstone(subject: str, audience: tuple[str, ...], **meta: Unpack[Meta]) -> Event:
        return Event(
            id=new_id(),
            kind="forgotten",
            time=now,
            author=ctx.caller.id,
            audience=audience,
            subject=subject,
            meta=meta,
        )

    whole = plan.records | plan.voided
    return [tombstone(id, record.readers) for id, record in whole.items()] + [
        tombstone(id, plan.audiences[id], span=list(span))
        for id, spans in plan.spans.items()
        for span in sorted(spans)
        if id not in whole
    ]


def _clear_bookkeeping(ctx: Context, plan: Plan) -> None:
    """Jobs on what is gone, and error messages that quote it."""
    gone = {*plan.records, *(session for _, session in plan.sessions)}

    def quotes(message: str | None) -> bool:
        return any(pattern.search(message or "") for pattern in plan.patterns)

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
