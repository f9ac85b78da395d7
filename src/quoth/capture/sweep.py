"""Capture that nobody waits for: the hooks' jobs, and sessions whose hooks never fired."""

from __future__ import annotations

import os
import time

from quoth.access.gate import AGENT, PROGRAM
from quoth.access.projects import Place, known_project
from quoth.access.recognition import slot
from quoth.capture import queue
from quoth.capture.queue import IDLE_SECONDS, SWEEP, is_behind
from quoth.capture.read_files import Run
from quoth.capture.routing import Routing
from quoth.capture.store_turns import horizon
from quoth.hosts import stubs_of
from quoth.ledger.store import failures, jobs, local, roster
from quoth.ledger.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from quoth.access.context import Context
    from quoth.ledger.store.jobs import Job, JobArguments

_SWEPT = "capture:swept"
_FAILURES_LAST = 14 * DAY
_MISSING = "{} is missing. Put it back and run `quoth heal`, or give up with `quoth heal --force`."


def capture_job(ctx: Context, job: Job) -> None:
    """Read the transcript that a hook named, and at its `trigger` checkpoint the session."""
    trigger = job.arguments.get("moment")
    if not trigger and horizon(ctx) > time.time():
        return  # with no turns to store, there is nothing to do until the checkpoint
    routing, run = _routing(ctx, job.arguments), Run(trigger, asked=False)
    for path in [*(queue.companions(job.key) if trigger else ()), job.key]:
        run.read(routing, path)
    run.flush()


def read_now(ctx: Context, path: str, where: JobArguments, deadline: float) -> None:
    """Store a session's latest turns, for a hint that cannot wait for the hook's job."""
    run = Run(None, asked=False, deadline=deadline)
    if horizon(ctx) <= time.time():
        run.read(_routing(ctx, where), path)
        run.flush()


def read_behind(ctx: Context, paths: list[str], watched: Container[str], deadline: float) -> bool:
    """Read the transcripts that are behind, until the deadline.

    For `queue.read_pending`: newest first, leaving half the time for storing and checkpoints.
    """
    ctx = ctx.replace(role=PROGRAM)
    own, found = Routing(ctx, fixed=True), Routing(ctx, found=True)
    ours = {path for path in paths if path in watched and not _has_parted(ctx, path)}
    reading_ends = (time.monotonic() + deadline) / 2
    run, left = Run("catch-up", asked=False, deadline=reading_ends), []
    for path in sorted(paths, key=_modified, reverse=True):
        routing = own if path in ours else found
        for file in [path, *queue.companions(path)]:
            if time.monotonic() > reading_ends or not run.read(routing, file):
                left.append(path)
                break
    run.flush()
    if left:
        with ctx.db:
            for path in left:
                where = ctx.job_arguments() if path in ours else {}
                jobs.add(ctx.db, "checkpoint", path, {**where, "moment": "catch-up"})
        ctx.wake_worker()
    return not left


def sweep(ctx: Context) -> bool:
    """Now and then, queue every transcript in the hosts' folders that is ahead of the store."""
    setting, last, now = local.get(ctx.db, SWEEP), local.get(ctx.db, _SWEPT, 0), time.time()
    if not setting or not setting["on"] or 0 <= now - last < IDLE_SECONDS:
        return False
    since = max(setting["since"], min(last, now) - 2 * IDLE_SECONDS)
    roots = [root for some in queue.host_folders(ctx).values() for root in some]
    changed = [path for root in roots for path in queue.changed_since(root, since)]
    changed += stubs_of(ctx.home, since=since)
    queued = {job.key for job in jobs.queued(ctx.db)}
    behind = [path for path in changed if path not in queued and is_behind(ctx, path)]
    with ctx.db:
        for path in sorted(behind, key=_modified):
            jobs.add(ctx.db, "checkpoint", path, {"moment": "sweep"})
        for name, failure in failures.listed(ctx.db, failures.CAPTURE).items():
            if now - failure["time"] > _FAILURES_LAST:
                failures.clear(ctx.db, name)
        local.put(ctx.db, _SWEPT, now)
    return bool(behind)


def retry_failures(ctx: Context, *, give_up: bool = False) -> tuple[int, int]:
    """Read again each file that failed. Returns how many were mended and how many still fail.

    A missing file still fails, so that it is read when it turns up, unless we `give_up` on it.
    """
    mended = failing = 0
    for name, failure in failures.listed(ctx.db, failures.CAPTURE).items():
        failures.clear(ctx.db, name)
        if not os.path.exists(path := failure.get("path", "")):
            if not give_up:
                failures.note(ctx.db, name, _MISSING.format(path), failure)
                failing += 1
            continue
        run = Run("ingest", asked=True)
        run.read(_routing(ctx, failure), path)
        run.flush()
        failing += bool(run.report.failed)
        mended += not run.report.failed
    return mended, failing


def _routing(ctx: Context, where: JobArguments) -> Routing:
    ctx = ctx.replace(role=PROGRAM if where.get("trusted", True) else AGENT)
    if not where.get("agent"):
        return Routing(ctx, found=True)
    place = Place(where["folder"]) if where["folder"] else None
    ctx = ctx.replace(project=where["project"], agent=where["agent"], place=place)
    return Routing(ctx, fixed=where.get("fixed", True))


def _has_parted(ctx: Context, path: str) -> bool:
    """Whether the folder of a session that began in this project has become one of its own."""
    left = roster.targets(roster.facts(ctx.db, ctx.project or ""), slot("left", ctx.guild))
    if not left:
        return False
    from quoth.capture.ingest import header_of  # too much for each start of a session

    if not (folder := header_of(path).get("folder")):
        return False
    place = Place(folder)
    return place.path in left and known_project(ctx.db, ctx.guild, place) != ctx.project


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
