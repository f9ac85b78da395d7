"""`status` and `stats`. Status answers even when the store does not."""

from __future__ import annotations

import os
import time

from quoth import __version__
from quoth.access.entities import name_of
from quoth.access.roster.projects import related
from quoth.capture.status import last_capture, unread_rows
from quoth.errors import QuothError
from quoth.learning.distill.queue import spending
from quoth.ledger.hook_faults import hook_faults
from quoth.ledger.store import failures, jobs, local, memories, tallies
from quoth.ledger.store.sqlite import FILE
from quoth.ledger.times import DAY, ago, to_iso
from quoth.recall import language
from quoth.recall.profiles import index_state
from quoth.system import worker_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from quoth.access.context import Context
    from quoth.recall.profiles import IndexState


_FAILED_JOBS_SHOWN = 5

OK, NOTE, FAULT = "ok", "note", "fault"


def status(ctx: Context) -> HealthReport:
    """An everyday command, so its parts keep their imports and queries small."""
    parts = [identity, last, queue, recall_status, distillation_status, sync_status, monitor]
    return _report(ctx, [*parts, unread, faults])


def stats(ctx: Context) -> HealthReport:
    """Counts of what the caller may search."""
    return _report(ctx, [records, hint_totals, distillation_stats])


def unreadable(home: str, error: QuothError) -> HealthReport:
    """The status of a store that will not open."""
    report = HealthReport()
    report.data |= {"agent": None, "project": None, "version": __version__}
    report.add("store", home, home)
    report.problem("store", str(error))
    _hook_faults(home, report)
    return report


def _report(ctx: Context, parts: list[Callable[[Context, HealthReport], None]]) -> HealthReport:
    report = HealthReport()
    for part in parts:
        try:
            part(ctx, report)
        except QuothError as error:
            report.problem(part.__name__.removesuffix("_status"), str(error))
    return report


def identity(ctx: Context, report: HealthReport) -> None:
    agent, project = (id and name_of(ctx.db, id) for id in (ctx.agent, ctx.project))
    off = "" if ctx.remembering else ", not remembered (`quoth project on`)"
    where = f" ({ctx.place.root})" if ctx.place else ""
    report.add("project", project, f"{project}{where}{off}" if project else "none")
    if pointer := related(ctx):
        report.add("related", pointer, pointer)
    report.add("agent", agent, "" if agent == project else agent or "none")
    report.add("store", ctx.home, ctx.home)
    report.data |= {"project_id": ctx.project, "agent_id": ctx.agent, "caller": ctx.role}
    report.data |= {"remembering": ctx.remembering, "version": __version__}


def queue(ctx: Context, report: HealthReport) -> None:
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
        fix = f"`{job.retry_command}` tries it again."
        report.problem(f"{job.kind} {job.key}", job.error or "Its process died each time.", fix)
    try:
        pid = worker_client.call(ctx.home, "ping", {}, timeout=0.2)
        report.add("worker", pid, f"running (process {pid})")
    except worker_client.SlowWorker:
        report.add("worker", None, "running, but not answering")
        late = worker_client.LATE_FILE.format("")
        if any(name.startswith(late) for name in os.listdir(ctx.home)):
            fix = "If that lasts a minute, the next hook restarts it."
            report.problem("worker", "It does not answer, so hooks give fewer hints.", fix, NOTE)
    except worker_client.NoWorker:
        rest = "starts when there is work" if ctx.config["worker.enabled"] else "switched off"
        report.add("worker", None, f"not running ({rest})")


def unread(ctx: Context, report: HealthReport) -> None:
    found = unread_rows(ctx)
    report.add("unread", found, "; ".join(f"{host}: {_listed(found[host])}" for host in found))


def unread_findings(found: dict[str, dict[str, int]]) -> list[Finding]:
    fix = "Its format may have changed. After `quoth update`, its transcripts are read again."
    return [
        Finding(NOTE, host, f"Some of what it wrote is unread: {_listed(kinds)}.", fix)
        for host, kinds in found.items()
    ]


def faults(ctx: Context, report: HealthReport) -> None:
    for name, failure in failures.listed(ctx.db).items():
        if ctx.concerns(failure.get("project")):
            what = name.partition(":")[0]
            subject = f"{what}, {ago(failure['time'], time.time())}"
            fix = "" if "`quoth " in failure["message"] else "`quoth heal` tries it again."
            report.problem(subject, failure["message"], fix)
    _hook_faults(ctx.home, report)


def _hook_faults(home: str, report: HealthReport) -> None:
    now = time.time()
    for name, fault in hook_faults(home).items():
        times = f"{fault['count']} times, last " if fault["count"] > 1 else ""
        level = NOTE if fault["passing"] or now - fault["time"] > DAY else FAULT
        first = "That passes by itself, and" if fault["passing"] else "Once that is mended,"
        fix = f"{first} `quoth heal` clears this."
        report.problem(f"{name}, {times}{ago(fault['time'], now)}", fault["message"], fix, level)


class Finding:
    """One line of `doctor`. Any FAULT makes it exit 1; a NOTE is only worth knowing."""

    def __init__(self, level: str, subject: str, message: str, fix: str = "") -> None:
        self.level = level
        self.subject = subject
        self.message = message
        self.fix = fix

    def to_json(self) -> dict[str, str]:
        return dict(vars(self))


class HealthReport:
    """`status` or `stats`: the same facts as JSON and as labelled lines."""

    def __init__(self) -> None:
        self.data: dict[str, Any] = {}
        self.lines: list[tuple[str, str]] = []
        self.problems: list[Finding] = []

    def add(self, key: str, value: Any, line: str = "") -> None:
        """`value` goes in the JSON under `key`. With no `line`, the text leaves it out."""
        self.data[key] = value
        if line:
            self.lines.append((key.replace("_", " "), line))

    def problem(self, subject: str, message: str, fix: str = "", level: str = FAULT) -> None:
        """Something is failing. `doctor` reports it too."""
        self.problems.append(Finding(level, subject, message, fix))

    def to_json(self) -> dict[str, Any]:
        problems = [problem.to_json() for problem in self.problems]
        return {**self.data, "ok": not problems, "failures": problems}


def last(ctx: Context, report: HealthReport) -> None:
    if not (found := last_capture(ctx)):
        return report.add("last_capture", None, "none yet (`quoth hosts` shows what is wired)")
    now = time.time()
    data = {**found, "time": to_iso(found["time"]), "age_seconds": round(now - found["time"])}
    turns = (
        f"{found['turns']} new {'turn' if found['turns'] == 1 else 'turns'} from {found['host']}"
    )
    outcome = f"ok, {turns}" if found["outcome"] == "ok" else found["outcome"]
    return report.add("last_capture", data, f"{ago(found['time'], now)}, {outcome}")


def records(ctx: Context, report: HealthReport) -> None:
    view = ctx.searchable
    kinds = memories.count_memories(ctx.db, view)
    report.add("memories", sum(kinds.values()), f"{sum(kinds.values()):,} live")
    report.add("kinds", kinds, _listed(kinds))
    for name, found in memories.memories_by(ctx.db, view).items():
        report.add(name, found, _listed(found))
    speakers, sessions = tallies.speakers(ctx.db, view), len(tallies.every_session(ctx.db, view))
    report.add("sessions", sessions, f"{sessions:,}")
    report.add("turns", sum(speakers.values()), f"{sum(speakers.values()):,}")
    report.add("speakers", speakers, _listed(speakers))
    if ctx.caller.is_person and ctx.db.dialect == "sqlite":  # it is every project's
        size = os.path.getsize(os.path.join(ctx.home, FILE))
        report.add("store_bytes", size)
        report.lines.append(("store", f"{size / 1e6:,.1f} MB"))


def hint_totals(ctx: Context, report: HealthReport) -> None:
    from quoth.delivery.hints.log import hint_stats  # `status` does without it

    found = hint_stats(ctx)
    line = f"{found['given']:,} given, about {found['tokens']:,} tokens"
    report.add(
        "hints", found, f"{line} ({_listed(found['by_trigger'])})" if found["given"] else line
    )
    for habit in found["habits"]:
        before = f"{habit['before']} of {habit['sessions_before']} sessions before it was shown"
        since = f"{habit['after']} of {habit['sessions_after']} since"
        report.lines.append(("habit", f'"{habit["text"]}": asked in {before}, {since}'))


def _listed(found: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {name}" for name, n in sorted(found.items(), key=lambda i: -i[1]))


def distillation_status(ctx: Context, report: HealthReport) -> None:
    backend = ctx.config["distil.backend"]
    line = "off; `quoth configure` turns it on" if backend == "off" else f"through {backend}"
    report.add("distillation", backend, line)


def distillation_stats(ctx: Context, report: HealthReport) -> None:
    spent = spending(ctx)
    line = f"{spent['today']:,} today, of at most {spent['cap']:,}; {spent['total']:,} in all"
    report.add("tokens_spent", spent, line)


def monitor(ctx: Context, report: HealthReport) -> None:
    if not ctx.config["monitor.endpoint"]:
        return
    from quoth.monitor.control import is_running

    if not is_running(ctx.home):
        message = "The monitor is on but not running, so calls to it fail."
        report.problem("monitor", message, "Run `quoth monitor enable`.")


def recall_status(ctx: Context, report: HealthReport) -> None:
    state = index_state(ctx, quick=True)
    report.add("index", state, _line(state))
    notice = language.notice(ctx, ctx.searchable)
    report.add("language", notice, notice or "")


def search_check(ctx: Context) -> list[Finding]:
    state = index_state(ctx)
    return [Finding(NOTE if state["note"] else OK, "search", _line(state))]


def _line(state: IndexState) -> str:
    if state["note"] or not state["model"]:
        return str(state["note"] or "by keyword only")
    count = "all" if state["embedded"] is None else f"{state['embedded']:,}"
    return f"{count} embedded with the profile {state['profile']}"


def sync_status(ctx: Context, report: HealthReport) -> None:
    if not (url := ctx.config["sync.url"]):
        return
    last, refused = local.get(ctx.db, local.LAST_SYNC), local.under(ctx.db, local.REFUSED)
    line = f"{url}, last synced {ago(last, time.time())}" if last else f"{url}, never synced"
    report.add("sync", {"url": url, "time": last, "refused": len(refused)}, line)
    if refused:
        message = f"The server refused {len(refused):,} records, which stay on this machine."
        report.problem("sync", message, "`quoth sync` says why, and tries them again.", NOTE)
