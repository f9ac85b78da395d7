"""`doctor`, which gives each fault with its fix, and `heal`, which tries again."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from quoth.access.context import Context
from quoth.access.gate import AGENT, PROGRAM
from quoth.capture.queue import is_capturing
from quoth.capture.status import unread_files, unread_rows
from quoth.capture.sweep import retry_failures
from quoth.doors.health.status import (
    FAULT,
    NOTE,
    OK,
    Finding,
    search_check,
    status,
    unread_findings,
    unreadable,
)
from quoth.doors.hooks.sessions import last_start
from quoth.doors.setup.connect import chosen_hosts, launcher_for, state_of
from quoth.errors import Invalid, QuothError, explain
from quoth.hosts import has_hooks
from quoth.hosts.hermes.profiles import profile_of
from quoth.hosts.wiring import Wiring
from quoth.learning.distill.queue import resume_capped
from quoth.ledger.hook_faults import clear_faults
from quoth.ledger.store import choices, failures, jobs, local
from quoth.ledger.store.salvage import Salvaged, damage_in, salvage
from quoth.ledger.store.sqlite import FILE, open_store
from quoth.ledger.times import ago
from quoth.sharing.sync.client import sync
from quoth.sharing.sync.kept_home import unmatched
from quoth.system import worker_client
from quoth.system.home import switched_on
from quoth.system.registry import load
from quoth.worker import ROUTINES, drain

_LEAST_FREE_MB = 50

_SIDE_FILES = ("", "-wal", "-shm")


def examine(home: str, open_context: Callable[[], Context]) -> list[Finding]:
    """The store is opened only once its file is known to be sound."""
    if damaged := check_file(home):
        return [damaged]
    try:
        ctx = open_context()
    except QuothError as error:
        return unreadable(home, error).problems
    findings: list[Finding] = []
    with ctx:
        for check in (store, environment, hosts, transcripts, search_check):
            try:
                findings += check(ctx)
            except Exception as error:  # one check that breaks must not hide the others
                findings.append(Finding(FAULT, check.__name__, explain(error)))
        return findings + status(ctx).problems


def store(ctx: Context) -> Iterator[Finding]:
    if ctx.db.dialect != "sqlite":
        return
    path = os.path.join(ctx.home, FILE)
    yield Finding(OK, "store", f"{path} checks clean")
    if not (os.access(ctx.home, os.W_OK) and os.access(path, os.W_OK)):
        yield Finding(FAULT, "store", "It is read-only.", f"Run `chmod -R u+w {ctx.home}`.")
    others = stat.S_IRWXG | stat.S_IRWXO
    if os.name == "posix" and os.stat(path).st_mode & others and os.stat(ctx.home).st_mode & others:
        fix = f"Run `chmod -R go-rwx {ctx.home}`."
        yield Finding(FAULT, "store", "Other accounts can open it.", fix)
    if (free := shutil.disk_usage(ctx.home).free >> 20) < _LEAST_FREE_MB:
        yield Finding(FAULT, "disk", f"Only {free} MB is free.", "Free some space.")
    for name in sorted(os.listdir(ctx.home)):
        if name.startswith(("damaged-", "salvaged-")) and name.endswith(".db"):
            fix = "Delete it once nothing is missing: `forget` does not reach into it."
            yield Finding(NOTE, "store", f"{os.path.join(ctx.home, name)} is still kept.", fix)


def environment(ctx: Context) -> Iterator[Finding]:
    if switched_on("QUOTH_DISABLE"):
        message = "QUOTH_DISABLE is set, so hosts started from here have no memory."
        yield Finding(NOTE, "environment", message, "Unset it.")
    if not ctx.remembering:
        yield Finding(NOTE, "project", "It is not remembered.", "`quoth project on` changes that.")
    for name in unmatched(ctx) if ctx.role != AGENT else ():
        message = f"sync.skip_projects names {name!r}, which is no project's folder here."
        fix = "If it was renamed, it is not skipped: take its name from `quoth project list`."
        yield Finding(FAULT if ctx.config["sync.url"] else NOTE, "sync", message, fix)


def hosts(ctx: Context) -> Iterator[Finding]:
    findings: list[Finding] = []
    only = ["hermes"] if profile_of(ctx.home) else []  # no other host uses a profile's store
    for wiring in chosen_hosts(only, even_absent=True):
        try:
            findings += _check(ctx, wiring)
        except QuothError as error:
            findings.append(Finding(FAULT, wiring.name, str(error)))
    yield from findings or [Finding(NOTE, "hosts", "None was found.", "See `quoth hosts`.")]


def transcripts(ctx: Context) -> Iterator[Finding]:
    yield from unread_findings(unread_rows(ctx))
    if is_capturing(ctx):
        yield from unread_findings(unread_files(ctx))


def _check(ctx: Context, wiring: Wiring) -> Iterator[Finding]:
    name, state = wiring.name, state_of(wiring, ctx.home)
    set_up = f"Run `quoth setup --host {name}`."
    if wrong_settings := wiring.wrong_settings():
        yield Finding(FAULT, name, *wrong_settings)
    elif state == "not wired":
        # Unless setup was run for it, that is the user's choice.
        lost = local.get(ctx.db, local.WIRED + name)
        message = "Its wiring has gone from its settings." if lost else "It is not wired."
        yield Finding(FAULT if lost else NOTE, name, message, set_up)
    elif state == "outdated":
        for part in wiring.parts(launcher_for(wiring, ctx.home)):
            if part.state != "wired":
                why = (
                    "missing"
                    if part.state == "absent"
                    else "incomplete, or for another quoth or store"
                )
                yield Finding(FAULT, name, f"{part.what} in {part.path}: {why}.", set_up)
    elif state == "not found":
        return
    elif obstacle := wiring.obstacle():
        yield Finding(FAULT, name, *obstacle)
    elif step := wiring.left_to_do():
        yield Finding(NOTE, name, "It is wired, but one step is left.", step)
    else:
        started = last_start(ctx.db, name)
        seen = f"; a session last started {ago(started, time.time())}" if started else ""
        how = "wired by the plugin" if state == "plugin" else "wired"
        yield Finding(OK, name, how + (seen if has_hooks(name) else ""))


@dataclass
class Healed:
    mended: int
    cleared: int  # faults of hooks, which are past and cannot be tried again
    problems: list[Finding]

    def to_json(self) -> dict[str, object]:
        problems = [problem.to_json() for problem in self.problems]
        return {"mended": self.mended, "cleared": self.cleared, "failures": problems}


def heal(ctx: Context, *, force: bool = False) -> Healed:
    """Runs in this process, so that the answer is the outcome. `force`: jobs that gave up too."""
    # What is retried was queued by others, so it runs as the worker would run it.
    worker = ctx.replace(role=PROGRAM, agent=None, project=None, place=None, session=None)
    before = _failing(worker)
    jobs.retry_failed(ctx.db, force=force)
    captures = len(failures.listed(ctx.db, failures.CAPTURE))
    before -= captures - sum(retry_failures(worker, give_up=force))  # what is let go is not mended
    resume_capped(worker)
    drain(worker)
    for name in (*ROUTINES, failures.SYNC):
        if failures.get(ctx.db, name):
            try:
                retry = load(ROUTINES[name]) if name in ROUTINES else sync
                retry(worker.replace())
            except Exception:
                continue  # it stays in the status
            failures.clear(ctx.db, name)
    return Healed(max(before - _failing(worker), 0), clear_faults(ctx.home), status(ctx).problems)


def _failing(ctx: Context) -> int:
    return len(jobs.failed(ctx.db)) + len(failures.listed(ctx.db))


# A damaged store: what is readable is copied beside it, and a person may put that in its place.


def check_file(home: str) -> Finding | None:
    """None when it is sound. The damaged file is never written to."""
    path = os.path.join(home, FILE)
    if not (damage := damage_in(path)):
        return None
    message = f"{path} is damaged ({damage})."
    try:
        saved, copy = _salvage(home)
    except (OSError, QuothError) as error:
        return Finding(FAULT, "store", message, f"Nothing could be copied out of it: {error}")
    fix = (
        f"{saved.memories:,} memories and {saved.turns:,} turns were copied to "
        f"{copy}. `quoth doctor --use-salvage` puts that in its place "
        "and keeps the damaged file. Then `quoth sync` brings back what a server holds. "
        "Or go back to a backup: `quoth restore FILE`."
    )
    return Finding(FAULT, "store", message, fix)


def use_salvage(home: str) -> tuple[Salvaged, str]:
    """Returns what the store now holds, and where the damaged file is kept."""
    path = os.path.join(home, FILE)
    if not damage_in(path):
        raise Invalid("The store is not damaged, so it was left as it is.")
    with suppress(worker_client.NoWorker):
        worker_client.call(home, "stop", {}, timeout=2)
    saved, copy = _salvage(home)  # afresh, for whatever was written since
    kept = os.path.join(home, time.strftime(f"damaged-%Y%m%d-%H%M%S-{os.getpid()}.db"))
    for side in _SIDE_FILES:
        with suppress(FileNotFoundError):
            os.rename(path + side, kept + side)
    os.replace(copy, path)
    clear_faults(home)
    return saved, kept


def _salvage(home: str) -> tuple[Salvaged, Path]:
    """Named for the damaged file's state, so that an earlier, better copy is never replaced."""
    path = Path(home, FILE)
    copy = Path(home, f"salvaged-{path.stat().st_mtime_ns:x}.db")
    with TemporaryDirectory(dir=home) as folder:
        with closing(open_store(folder)) as db:
            saved = salvage(str(path), db)
            choices.apply(db, os.path.join(home, choices.FILE))
        Path(folder, FILE).replace(copy)
    return saved, copy
