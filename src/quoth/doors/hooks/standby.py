"""The standby: it answers hooks one at a time, with their code loaded, while its worker lives.

It is a process apart so that it can take on each caller's environment and working folder, which
threads share, and so that no hook waits for the worker's own work.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from quoth.access.identity import inside_shell_tool
from quoth.doors.hooks.run import STEPS, answer_hook, as_text
from quoth.hosts import has_hooks
from quoth.ledger.store.sqlite import SpareConnection
from quoth.system.hook_relay import SOCKET, confinement, installation, peer_of, receive, send
from quoth.system.registry import load

if TYPE_CHECKING:
    from quoth.hosts.dialect import Answer
    from quoth.system.hook_relay import Call

assert sys.platform == "linux"  # the worker starts it nowhere else

_CALLER_SECONDS = 1.0
_EVENT_SECONDS = 8


def serve(home: str) -> None:
    """Until standard input ends, which the worker holds open."""
    loaded, own = installation(), confinement(os.getpid())
    for steps in STEPS.values():
        for step in steps:
            load(step)
    with socket.socket(socket.AF_UNIX) as listener, closing(SpareConnection(home)):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(home, SOCKET))
        os.umask(0o077)
        listener.bind(os.path.join(home, SOCKET))
        listener.listen(128)
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            # A caller that gets no answer does the work itself, and reports what goes wrong.
            with listener.accept()[0] as line, suppress(Exception):
                if installation() != loaded:
                    return
                # Or a sandbox or a container could act outside itself through this process.
                if confinement(peer_of(line)) == own:
                    _take_call(home, line, loaded)
            if threading.active_count() > 1:  # a slow sync, which must not see the next caller
                return


def _take_call(home: str, line: socket.socket, loaded: str) -> None:
    line.settimeout(_CALLER_SECONDS)
    send(line, os.getpid())
    call: Call = receive(line)
    if call["installation"] != loaded or not has_hooks(call["host"]):
        return
    is_answered = False

    def write(answer: Answer) -> None:
        nonlocal is_answered
        is_answered = True
        send(line, shown := as_text(answer))
        if shown[0]:
            receive(line)  # nothing counts as delivered until the hook has printed it

    def release() -> None:
        with suppress(OSError):  # it has gone already
            line.shutdown(socket.SHUT_WR)

    signal.alarm(_EVENT_SECONDS)  # ends this process, should the caller not be there to
    try:
        _adopt(call["environment"], call["folder"])
        if inside_shell_tool():
            return
        where = home, call["host"], call["route"]
        taken = answer_hook(*where, lambda: call["payload"], write, call["parent"], release)
        if taken and not is_answered:
            write({})
    finally:
        signal.alarm(0)
        os.chdir(os.sep)  # or it would pin the caller's folder


def _adopt(environment: dict[bytes, bytes], folder: str) -> None:
    for name in os.environb.keys() - environment.keys():
        del os.environb[name]
    os.environb.update(environment.items() - os.environb.items())
    time.tzset()
    os.chdir(folder)


if __name__ == "__main__":
    serve(sys.argv[1])
    os._exit(0)  # without waiting for a thread
