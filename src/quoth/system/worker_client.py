"""The client of a store's worker: start it, and ask it one thing at a time.

A request and its answer are one line of JSON each, and the worker sends a space as soon as it has
the request. Its address and a secret are in an owner-only file, which also guards the loopback
port that stands in for a socket on Windows.
"""

from __future__ import annotations

import _socket  # `socket` builds enums at import, which takes longer than the whole exchange
import json
import os
import sys
import time

from quoth import __version__, errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

ADDRESS_FILE = "worker.json"
STARTING_FILE = "worker.starting"
LOCK_FILE = "worker.lock"
LATE_FILE = "worker.late.{}"  # there since a call of this name went unanswered
FAMILY: int = getattr(_socket, "AF_UNIX", _socket.AF_INET)
_START_SECONDS = 3
_CONNECT_SECONDS = 0.05


class NoWorker(errors.Unavailable):
    """The worker is not running, or did not answer in time."""


class SlowWorker(NoWorker):
    """The worker is there, and did not answer in time."""


class WorkerFault(NoWorker):
    """The worker met a bug of quoth's, and would meet it again."""


def call(
    home: str,
    name: str,
    arguments: Mapping[str, object],
    timeout: float,
    *,
    to_take: float | None = None,
) -> Any:
    """Run one of `worker.CALLS` in the running worker. Its errors are raised here.

    `to_take` is a shorter time, within which the worker must show that it has the request.
    """
    now = time.monotonic()
    deadlines = now + min(to_take or timeout, timeout), now + timeout
    try:
        worker = _worker(home)
        request = {"secret": worker["secret"], "version": __version__, "call": name}
        answer = json.loads(_exchange(worker["address"], {**request, **arguments}, *deadlines))
    except (OSError, ValueError, KeyError) as error:
        is_there = isinstance(error, TimeoutError | BlockingIOError)  # the second: a full queue
        message = f"The worker did not answer ({error}). See `quoth status`."
        raise (SlowWorker if is_there else NoWorker)(message) from error
    if "error" in answer:
        unlisted = NoWorker if answer["error"] == NoWorker.__name__ else WorkerFault
        raise getattr(errors, answer["error"], unlisted)(answer["message"])
    return answer["result"]


def wake(home: str) -> None:
    """Tell the worker that there is work, starting it if need be. Does not wait for it."""
    try:
        call(home, "wake", {}, timeout=0.05)
    except SlowWorker:
        pass
    except NoWorker:
        _start(home)


def restart(home: str) -> bool:
    """End a worker that has stalled, and start another. False if it is out of reach."""
    from quoth.system.home import is_held
    from quoth.system.processes import end

    try:
        if not is_held(home, LOCK_FILE) or not end(_worker(home)["pid"], "quoth.worker", home):
            return False
    except (OSError, ValueError, KeyError):
        return False
    _start(home)
    return True


def _worker(home: str) -> Any:
    with open(os.path.join(home, ADDRESS_FILE), "rb", buffering=0) as file:
        return json.loads(file.readall())


def _exchange(
    address: str | int, request: Mapping[str, object], taken_by: float, deadline: float
) -> bytes:
    line = _socket.socket(FAMILY if isinstance(address, str) else _socket.AF_INET)
    try:
        if isinstance(address, int):
            _connect_to_port(line, address)
        line.settimeout(max(taken_by - time.monotonic(), 0.001))
        if isinstance(address, str):
            line.connect(address)
        line.sendall(json.dumps(request).encode() + b"\n")
        answer = b""
        while not answer.endswith(b"\n") and (part := line.recv(1 << 16)):
            answer += part
            line.settimeout(max(deadline - time.monotonic(), 0.001))
        return answer
    finally:
        line.close()


def _connect_to_port(line: _socket.socket, port: int) -> None:
    """Windows takes two seconds to refuse, which would pass for a worker that is only busy."""
    line.settimeout(_CONNECT_SECONDS)
    if line.connect_ex(("127.0.0.1", port)):
        raise ConnectionRefusedError(f"nothing listens on port {port}")


def _start(home: str) -> None:
    marker = os.path.join(home, STARTING_FILE)
    # -P keeps the working folder, which may be anyone's repository, off the import path.
    command = [sys.executable, "-P", "-m", "quoth.worker", home]
    try:
        if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < _START_SECONDS:
            return
        os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(marker)
        detach(command)
    except OSError:
        pass  # the jobs stay queued, and `quoth status` shows them


def detach(command: list[str]) -> None:
    if sys.platform == "linux":  # spares a hook the import of subprocess
        closed = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
        try:
            os.posix_spawn(command[0], command, os.environ, file_actions=closed, setsid=True)
            return
        except NotImplementedError:
            pass  # a Python built against an old C library, such as conda's, has no setsid here
    import subprocess
    import threading

    null = subprocess.DEVNULL
    flags = 0
    if sys.platform == "win32":  # with no console at all, each git it ran would open one
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or Python warns that it still runs
