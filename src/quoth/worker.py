"""The worker: one background process for each store, started on demand and gone when idle.

It is only an accelerator. All that it must do is in the store, so it may be killed at any time.
"""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any

from filelock import Timeout

from quoth import __version__
from quoth.access.context import Context, open_home
from quoth.access.gate import PROGRAM
from quoth.access.identity import HOST_MARKERS
from quoth.errors import QuothError, explain
from quoth.ledger.store import failures, jobs
from quoth.ledger.store.sqlite import FILE, SpareConnection
from quoth.system import home as system_home
from quoth.system import hook_relay, processes
from quoth.system.registry import load
from quoth.system.worker_client import (
    LATE_FILE,
    LOCK_FILE,
    STARTING_FILE,
    NoWorker,
)
from quoth.system.worker_server import Request, listening, remove

# kind: function(ctx, job). A job that raises is retried, and shows in `quoth status`.
JOBS: dict[str, str] = {
    "capture": "quoth.capture.sweep:capture_job",
    "checkpoint": "quoth.capture.sweep:capture_job",
    "distil": "quoth.learning.distill.run:distil_job",
    "load hints": "quoth.delivery.hints.engine:load_job",
}

# name: function(ctx, request) -> JSON. Asked for through `system.worker_client.call`.
CALLS: dict[str, str] = {
    "search": "quoth.recall.engine:answer",
    "hint": "quoth.delivery.hints.engine:answer",
}

# function(ctx) -> whether it did anything. Run in order, a short slice at a time, when no job
# is due. One that works from the ledger itself needs no job, so no door can forget to queue it.
# A failure is filed under the routine's name, which a server's `/health` shows.
ROUTINES: dict[str, str] = {
    "redact_earlier": "quoth.memories.forget.erase:redact_earlier",
    "scrub_if_due": "quoth.memories.forget.erase:scrub_if_due",
    "sync_when_due": "quoth.sharing.sync.background:sync_when_due",
    "sweep": "quoth.capture.sweep:sweep",
    "tally_earlier": "quoth.capture.store_turns:tally_earlier",
    "reread_some": "quoth.capture.reread:reread_some",
    "expire_turns": "quoth.capture.store_turns:expire_turns",
    "revive": "quoth.monitor.control:revive",
    "follow_git": "quoth.capture.commits.follow:follow_git",
    "learn_some": "quoth.learning.habits.learn:learn_some",
    "digest_some": "quoth.recall.hints.backlog:digest_some",  # from here on, maybe hours of work
    "embed_some": "quoth.recall.embed_backlog:embed_some",
    "read_old_commits": "quoth.capture.commits.follow:read_old_commits",
}

_RETRY_SECONDS = 60
_POLL_SECONDS = 5
_HANDOVER_SECONDS = 2


def run_next_job(ctx: Context, kinds: Iterable[str] = JOBS) -> bool:
    """Run the job of these kinds that is due, if there is one."""
    job = jobs.claim(ctx.db, list(kinds))
    if not job:
        return False
    try:
        load(JOBS[job.kind])(ctx.replace(), job)
    except Exception as error:
        jobs.fail(ctx.db, job, explain(error))
    else:
        jobs.finish(ctx.db, job)
    return True


def finish_capture(ctx: Context) -> None:
    """For `index`: read the transcripts that hooks have queued, in this process."""
    while run_next_job(ctx, ("capture", "checkpoint")):
        pass


def finish_learning(ctx: Context) -> None:
    """For `index`: the routines that hints and habits need, in this process and to their end."""
    from quoth.learning.habits.learn import learn_all
    from quoth.recall.hints.backlog import digest_all

    digest_all(ctx)
    learn_all(ctx)


def drain(ctx: Context) -> int:
    """Run every job that is due. Returns how many ran."""
    count = 0
    while run_next_job(ctx):
        count += 1
    return count


class Routines:
    def __init__(self, routines: dict[str, str]) -> None:
        self.routines = routines
        self.resting: dict[str, float] = {}  # a routine that failed, and until when

    def run_some(self, ctx: Context) -> bool:
        """Run a slice of the first routine that has anything to do, if there is one."""
        return any(self._run(ctx.replace(), routine) for routine in self.routines)

    def _run(self, ctx: Context, routine: str) -> bool:
        if self.resting.get(routine, 0) > time.monotonic():
            return False
        try:
            worked = bool(load(self.routines[routine])(ctx))
        except Exception as error:
            self.resting[routine] = time.monotonic() + _RETRY_SECONDS
            failures.note(ctx.db, routine, explain(error))
            return False
        failures.clear(ctx.db, routine)
        return worked


class Standby:
    """The process that answers hooks. It ends when its input does, so with this one."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.process: subprocess.Popen[bytes] | None = None

    def keep_running(self) -> None:
        """One that failed by itself, as where no socket can be made, would only fail again."""
        code = self.process.poll() if self.process else 0
        if sys.platform == "linux" and self.process and code is None:
            # Its alarm cannot end one that is suspended, and it may hold the store's lock.
            changes = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
            if os.waitid(os.P_PID, self.process.pid, changes):
                self.process.kill()
                code = self.process.wait()
        if hook_relay.AVAILABLE and code is not None and code <= 0:
            self.close()
            command = [sys.executable, "-P", "-m", "quoth.doors.hooks.standby", self.home]
            with suppress(OSError):
                self.process = subprocess.Popen(command, stdin=subprocess.PIPE)

    def close(self) -> None:
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.process.communicate(timeout=0.5)
            remove(os.path.join(self.home, hook_relay.SOCKET))
            self.process = None


class Worker:
    def __init__(self, home: str) -> None:
        self.home = home
        self.last_used = time.monotonic()
        self.stopping = False
        self.woken = threading.Event()
        self.calls: list[str] = []  # the ones being answered
        self.routines = Routines(ROUTINES)
        self.standby = Standby(home)

    def answer(self, request: Request) -> Any:
        self.last_used = time.monotonic()
        name = request["call"]
        if name == "stop" or request["version"] != __version__:
            self.stopping = True
        if self.stopping or name == "wake":
            self.woken.set()
            if self.stopping and name != "stop":
                raise NoWorker("The worker is making way for another. Try again.")
            return os.getpid()
        if name == "ping":
            return os.getpid()
        self.calls.append(name)
        try:
            with open_home(self.home, role=PROGRAM) as ctx:
                return load(CALLS[name])(ctx, request)
        finally:
            self.calls.remove(name)
            remove(os.path.join(self.home, LATE_FILE.format(name)))
            self.last_used = time.monotonic()

    def work(self) -> None:
        """Work until there has been nothing to do for the idle time, or the store is gone."""
        while not self.stopping and os.path.exists(os.path.join(self.home, FILE)):
            self.woken.clear()
            with open_home(self.home, role=PROGRAM) as ctx:  # anew, for changed settings
                while not self.stopping and self._step(ctx):
                    self.last_used = time.monotonic()
                    while self.calls:  # queries go first
                        time.sleep(0.005)
                left = ctx.config["worker.idle_seconds"] - (time.monotonic() - self.last_used)
                if left <= 0 and not self.calls and not self.woken.is_set():
                    return
                if not self.woken.wait(min(max(left, 0.05), _POLL_SECONDS)) and not self.calls:
                    processes.release_memory()

    def _step(self, ctx: Context) -> bool:
        self.standby.keep_running()
        return run_next_job(ctx) or self.routines.run_some(ctx)


def run(home: str) -> None:
    os.chdir(os.path.abspath(os.sep))  # or it would pin the folder it was started in
    os.umask(0o077)
    # Settings come from the store, never from whoever happened to start the worker.
    for name in list(os.environ):
        if name in HOST_MARKERS or name.startswith("QUOTH_"):
            del os.environ[name]
    os.environ["QUOTH_HOME"] = home
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy would start a spinning thread for each core
    if not os.path.exists(os.path.join(home, FILE)):
        return
    processes.keep_one_heap()
    worker = Worker(home)
    lock = system_home.lock(home, LOCK_FILE, _HANDOVER_SECONDS)
    # A store that will not open is reported by the hooks and commands that meet it too.
    with suppress(Timeout, QuothError), lock, listening(home, worker.answer):
        for name in (STARTING_FILE, *map(LATE_FILE.format, CALLS)):
            remove(os.path.join(home, name))
        with open_home(home, role=PROGRAM) as ctx:
            jobs.release_all(ctx.db)
        with closing(SpareConnection(home)), closing(worker.standby):
            worker.work()


if __name__ == "__main__":
    run(sys.argv[1])
