"""The worker: one for each store, started on demand and gone when idle.

It is only an accelerator. All that it must do is in the store, so it may be killed at any time.
"""

import os
import threading
import time
from contextlib import suppress
from typing import Any

from filelock import Timeout

from quoth import __version__
from quoth.access.context import Context, open_home
from quoth.access.gate import PROGRAM
from quoth.access.identity import HOST_MARKERS
from quoth.model.errors import QuothError
from quoth.store import jobs
from quoth.store.sqlite import FILE
from quoth.system import locks
from quoth.system.link import STARTING_FILE, NoWorker
from quoth.system.tables import load
from quoth.worker.chores import Chores
from quoth.worker.drain import run_next_job
from quoth.worker.listener import listening
from quoth.worker.table import CALLS, CHORES

_POLL_SECONDS = 5
_HANDOVER_SECONDS = 2


class Worker:
    def __init__(self, home: str) -> None:
        self.home = home
        self.last_used = time.monotonic()
        self.stopping = False
        self.woken = threading.Event()
        self.calls: list[str] = []  # the ones being answered
        self.chores = Chores(CHORES)

    def answer(self, request: dict[str, Any]) -> Any:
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
                self.woken.wait(min(max(left, 0.05), _POLL_SECONDS))

    def _step(self, ctx: Context) -> bool:
        return run_next_job(ctx) or self.chores.run_some(ctx)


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
    worker = Worker(home)
    lock = locks.lock(home, "worker.lock", _HANDOVER_SECONDS)
    # A store that will not open is reported by the hooks and commands that meet it too.
    with suppress(Timeout, QuothError), lock, listening(home, worker.answer):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(home, STARTING_FILE))
        with open_home(home, role=PROGRAM) as ctx:
            jobs.release_all(ctx.db)
        worker.work()
