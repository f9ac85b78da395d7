"""Capture that nobody waits for: the hooks' jobs, and sessions whose hooks never fired."""

from __future__ import annotations

import os
import time

from quoth.access.gate import AGENT, PROGRAM
from quoth.access.projects import Place
from quoth.capture import folders, health
from quoth.capture.queue import IDLE_SECONDS, SWEEP, is_behind, placed
from quoth.capture.retention import horizon
from quoth.capture.routing import Routing
from quoth.capture.run import Run
from quoth.capture.stubs import stubs_of, usual_database
from quoth.model.times import DAY
from quoth.store import jobs, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from quoth.access.context import Context
    from quoth.store.jobs import Job

_SWEPT = "capture:swept"
_FAILURES_LAST = 14 * DAY


def capture_job(ctx: Context, job: Job) -> None:
    """Read the transcript that a hook named, and at its `moment` checkpoint the session."""
    moment = job.arguments.get("moment")
    if not moment and horizon(ctx) > time.time():
        return  # with no turns to store, there is nothing to do until the checkpoint
    routing, run = _routing(ctx, job.arguments), Run(moment, asked=False)
    for path in [*(folders.companions(job.key) if moment else ()), job.key]:
        run.read(routing, path)
    run.flush()


def read_behind(ctx: Context, paths: list[str], watched: Container[str], deadline: float) -> bool:
    """For `queue.catch_up`: newest first, leaving half the time for storing and checkpoints."""
    ctx = ctx.again(role=PROGRAM)
    own, found = Routing(ctx, fixed=True), Routing(ctx, found=True)
    reading_ends = (time.monotonic() + deadline) / 2
    run, left = Run("catch-up", asked=False, deadline=reading_ends), []
    for path in sorted(paths, key=_modified, reverse=True):
        routing = own if path in watched else found
        for file in [path, *folders.companions(path)]:
            if time.monotonic() > reading_ends or not run.read(routing, file):
                left.append(path)
                break
    run.flush()
    if left:
        with ctx.db:
            for path in left:
                where = placed(ctx) if path in watched else {}
                jobs.add(ctx.db, "checkpoint", path, {**where, "moment": "catch-up"})
        ctx.wake_worker()
    return not left


def sweep(ctx: Context) -> bool:
    """Now and then, queue every transcript in the hosts' folders that is ahead of the store."""
    setting, last, now = local.get(ctx.db, SWEEP), local.get(ctx.db, _SWEPT, 0), time.time()
    if not setting or not setting["on"] or 0 <= now - last < IDLE_SECONDS:
        return False
    since = max(setting["since"], min(last, now) - 2 * IDLE_SECONDS)
    roots = [root for some in folders.host_folders(ctx).values() for root in some]
    changed = [path for root in roots for path in folders.changed_since(root, since)]
    changed += stubs_of(ctx.home, usual_database(), since)
    queued = {job.key for job in jobs.queued(ctx.db)}
    behind = [path for path in changed if path not in queued and is_behind(ctx, path)]
    with ctx.db:
        for path in sorted(behind, key=_modified):
            jobs.add(ctx.db, "checkpoint", path, {"moment": "sweep"})
        for name, failure in local.under(ctx.db, health.FAILURES).items():
            if now - failure["time"] > _FAILURES_LAST:
                local.delete(ctx.db, health.FAILURES + name)
        local.put(ctx.db, _SWEPT, now)
    return bool(behind)


def retry_failures(ctx: Context) -> tuple[int, int]:
    """Read again each file that failed. Returns how many were mended and how many still fail."""
    mended = failing = 0
    for name, failure in local.under(ctx.db, health.FAILURES).items():
        local.delete(ctx.db, health.FAILURES + name)
        run = Run("ingest", asked=True)
        if os.path.exists(failure.get("path", "")):
            run.read(_routing(ctx, failure), failure["path"])
            run.flush()
        failing += bool(run.report.failed)
        mended += not run.report.failed
    return mended, failing


def _routing(ctx: Context, where: dict[str, Any]) -> Routing:
    ctx = ctx.again(role=PROGRAM if where.get("trusted", True) else AGENT)
    if not where.get("agent"):
        return Routing(ctx, found=True)
    place = Place(where["folder"]) if where["folder"] else None
    ctx = ctx.again(project=where["project"], agent=where["agent"], place=place)
    return Routing(ctx, fixed=where.get("fixed", True))


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
