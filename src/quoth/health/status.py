"""Status: where things stand, and what is failing. It answers even when the store does not."""

from __future__ import annotations

import time

from quoth import __version__
from quoth.access.entities import name_of
from quoth.health.report import FAULT, NOTE, Report
from quoth.health.table import STATS, STATUS
from quoth.model.errors import QuothError
from quoth.model.times import DAY, ago
from quoth.store import jobs, local
from quoth.system import link
from quoth.system.faults import hook_faults
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context

_FAILED_JOBS_SHOWN = 5


def status(ctx: Context) -> Report:
    return _report(ctx, STATUS)


def stats(ctx: Context) -> Report:
    return _report(ctx, STATS)


def unreadable(home: str, error: QuothError) -> Report:
    """The status of a store that will not open."""
    report = Report()
    report.data |= {"agent": None, "project": None, "version": __version__}
    report.add("store", home, home)
    report.problem("store", str(error))
    _hook_faults(home, report)
    return report


def _report(ctx: Context, parts: list[str]) -> Report:
    report = Report()
    for part in parts:
        try:
            load(part)(ctx, report)
        except QuothError as error:
            report.problem(part.rpartition(":")[2], str(error))
    return report


def identity(ctx: Context, report: Report) -> None:
    agent, project = (id and name_of(ctx.db, id) for id in (ctx.agent, ctx.project))
    off = "" if ctx.remembering else ", not remembered (`quoth project on`)"
    where = f" ({ctx.place.root})" if ctx.place else ""
    report.add("project", project, f"{project}{where}{off}" if project else "none")
    report.add("agent", agent, agent or "none")
    report.add("store", ctx.home, ctx.home)
    report.data |= {"project_id": ctx.project, "agent_id": ctx.agent, "caller": ctx.role}
    report.data |= {"remembering": ctx.remembering, "version": __version__}


def queue(ctx: Context, report: Report) -> None:
    queued = [job for job in jobs.queued(ctx.db) if ctx.concerns(job.arguments.get("project"))]
    failed = [job for job in queued if job.error or job.given_up]
    counts = {
        "waiting": len(queued) - len(failed),
        "failed": sum(not job.given_up for job in failed),
        "given_up": sum(job.given_up for job in failed),
    }
    told = [f"{count} {name.replace('_', ' ')}" for name, count in counts.items() if count]
    report.add("queue", counts, ", ".join(told) or "empty")
    for job in failed[:_FAILED_JOBS_SHOWN]:
        fix = f"`quoth heal{' --force' * job.given_up}` tries it again."
        report.problem(f"{job.kind} {job.key}", job.error or "Its process died each time.", fix)
    try:
        pid = link.call(ctx.home, "ping", {}, timeout=0.2)
        report.add("worker", pid, f"running (process {pid})")
    except link.NoWorker:
        rest = "starts when there is work" if ctx.config["worker.enabled"] else "switched off"
        report.add("worker", None, f"not running ({rest})")


def failures(ctx: Context, report: Report) -> None:
    for name, failure in local.under(ctx.db, "failure:").items():
        if ctx.concerns(failure.get("project")):
            what = name.removeprefix("quoth.").partition(":")[0]
            subject = f"{what}, {ago(failure['time'], time.time())}"
            fix = "" if "`quoth " in failure["message"] else "`quoth heal` tries it again."
            report.problem(subject, failure["message"], fix)
    _hook_faults(ctx.home, report)


def _hook_faults(home: str, report: Report) -> None:
    now = time.time()
    for name, fault in hook_faults(home).items():
        times = f"{fault['count']} times, last " if fault["count"] > 1 else ""
        level = NOTE if fault["passing"] or now - fault["time"] > DAY else FAULT
        fix = "Once that is mended, `quoth heal` clears this."
        report.problem(f"{name}, {times}{ago(fault['time'], now)}", fault["message"], fix, level)
