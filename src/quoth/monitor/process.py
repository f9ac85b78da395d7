"""The monitor's process: the relay, and a pipe to the recorder."""

import os
import pickle
import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import uvicorn

from quoth.errors import QuothError
from quoth.monitor import control, traces
from quoth.monitor.relay import Call, Relay
from quoth.system.settings import load_config

_BACKLOG = 64
_CHECK_SECONDS = 5
_GRACE_SECONDS = 5
_EXPIRE_SECONDS = 600
_KEEP_ALIVE_SECONDS = 120  # longer than clients keep theirs, so that they are the ones to close


class Outbox:
    """Hands calls to a process of their own, so that redacting one never delays the next."""

    def __init__(self, home: str) -> None:
        self.command = [sys.executable, "-P", "-m", "quoth.monitor.recorder", home]
        self.calls: queue.Queue[Call | None] = queue.Queue(_BACKLOG)
        self.missed = 0
        self.thread = threading.Thread(target=self._deliver, daemon=True)
        self.thread.start()

    def put(self, call: Call) -> None:
        call.missed, self.missed = self.missed, self.missed + 1
        with suppress(queue.Full):
            self.calls.put_nowait(call)
            self.missed = 0

    def close(self) -> None:
        with suppress(queue.Full):
            self.calls.put(None, timeout=_GRACE_SECONDS)
        self.thread.join(_GRACE_SECONDS)

    def _deliver(self) -> None:
        call = self.calls.get()
        while call:  # a recorder that died is replaced at the next call
            with suppress(OSError), subprocess.Popen(self.command, stdin=subprocess.PIPE) as child:
                while call and child.stdin and child.poll() is None:
                    pickle.dump(call, child.stdin)
                    child.stdin.flush()
                    call = self.calls.get()
                continue
            call = call and self.calls.get()


def run(home: str) -> None:
    """Serve until told to stop, or until the settings no longer ask for this monitor."""
    wanted = control.wanted(load_config(home))
    if not wanted[0]:
        return

    async def check() -> None:
        with suppress(QuothError):  # a slip in the settings file must not cut the client off
            server.should_exit |= control.wanted(load_config(home)) != wanted

    outbox = Outbox(home)
    config = uvicorn.Config(
        Relay(wanted[0], outbox.put),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        callback_notify=check,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_notify=_CHECK_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, and the outbox must still be emptied.
    signal.signal(signal.SIGTERM, server.handle_exit)
    with control.claimed(home), control.listen(wanted[1]) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config.load()
        control.announce(home)
        threading.Thread(target=_expire, args=(home,), daemon=True).start()
        server.run([listener])
        outbox.close()


def _expire(home: str) -> None:
    while True:
        with suppress(OSError):
            traces.prune(home)
        time.sleep(_EXPIRE_SECONDS)


if __name__ == "__main__":
    os.chdir(os.path.abspath(os.sep))  # or it would pin the folder it was started in
    run(sys.argv[1])
