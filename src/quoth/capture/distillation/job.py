"""The worker's job: one chunk of a session, so that captures and queries get their turn between."""

import time

from quoth.access.context import Context
from quoth.access.projects import Place
from quoth.capture.distillation.asking import CapReached
from quoth.capture.distillation.queueing import CAPPED, FAILURE, JOB
from quoth.capture.distillation.sessions import distil_chunk
from quoth.model.errors import QuothError
from quoth.store import jobs, local

_CAP_RETRY_SECONDS = 1800


def distil_job(ctx: Context, job: jobs.Job) -> None:
    given = job.arguments
    place = Place(given["folder"]) if given["folder"] else None
    ctx = ctx.again(project=given["project"], agent=given["agent"], place=place)
    if ctx.config["distil.backend"] == "off" or not ctx.remembering:
        return
    try:
        chunk, _ = distil_chunk(ctx, given["session"], failures=job.attempts - 1)
    except QuothError as error:
        local.put(ctx.db, FAILURE, {"time": time.time(), "message": str(error)})
        if not isinstance(error, CapReached):
            raise
        jobs.add(ctx.db, JOB, job.key, given | {CAPPED: True}, _CAP_RETRY_SECONDS)
        return
    if chunk and not chunk.is_last:
        jobs.add(ctx.db, JOB, job.key, given)
    if chunk and chunk.is_worth_asking:
        recovered(ctx, job.id)


def recovered(ctx: Context, running: int | None = None) -> None:
    """The back end works again: sessions that failed get fresh attempts, though only once."""
    if not local.get(ctx.db, FAILURE):
        return
    with ctx.db:
        local.delete(ctx.db, FAILURE)
        for job in jobs.queued(ctx.db):
            if job.kind == JOB and job.error and job.id != running and "again" not in job.arguments:
                jobs.remove(ctx.db, job)
                jobs.add(ctx.db, JOB, job.key, job.arguments | {"again": True})
