"""The worker's end of its socket. `worker_client` describes the exchange."""

import json
import os
import secrets
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from quoth.errors import explain
from quoth.system.home import write_private
from quoth.system.worker_client import ADDRESS_FILE, FAMILY

Request = dict[str, Any]  # `call`, `version`, `secret`, and the call's own arguments
Answer = Callable[[Request], Any]

_MAX_REQUEST = 16 << 20
_MAX_SOCKET_PATH = 100
_CALLER_SECONDS = 10
_WAITING_THREADS = 2


@contextmanager
def listening(home: str, answer: Answer) -> Iterator[None]:
    """Answer requests, each on a thread to itself, for as long as the block runs."""
    secret = secrets.token_hex(16)
    with ExitStack() as stack:
        address: Any = _address(home, stack)
        listener = stack.enter_context(socket.create_server(address, family=FAMILY, backlog=128))
        if isinstance(address, str):
            os.chmod(address, 0o600)
            stack.callback(remove, address)
        else:
            address = listener.getsockname()[1]
        stack.callback(_Threads(listener, lambda line: _take(line, secret, answer)).stop)
        path = os.path.join(home, ADDRESS_FILE)
        write_private(path, json.dumps({"address": address, "secret": secret, "pid": os.getpid()}))
        stack.callback(remove, path)
        yield


class _Threads:
    """Each waits for a caller itself. Starting one for each call costs a hook a millisecond."""

    def __init__(self, listener: socket.socket, take: Callable[[socket.socket], None]) -> None:
        self.listener = listener
        self.take = take
        self.lock = threading.Lock()
        self.waiting = 0
        self.is_stopped = False
        for _ in range(_WAITING_THREADS):
            self._add()

    def stop(self) -> None:
        self.is_stopped = True
        with suppress(OSError):  # on Linux only this ends the wait; elsewhere only closing does
            self.listener.shutdown(socket.SHUT_RDWR)

    def _add(self) -> None:
        self.waiting += 1
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while not self.is_stopped:
            try:
                line = self.listener.accept()[0]
            except OSError:  # it has been closed, or this process is out of files for now
                time.sleep(0.05)
                continue
            with self.lock:
                self.waiting -= 1
                if not self.waiting:  # or a slow call would keep the next one waiting
                    self._add()
            with line:
                self.take(line)
            with self.lock:
                if self.waiting >= _WAITING_THREADS:
                    return
                self.waiting += 1


def _take(line: socket.socket, secret: str, answer: Answer) -> None:
    line.settimeout(_CALLER_SECONDS)
    with suppress(OSError, ValueError), line.makefile("rb") as lines:  # the caller gave up waiting
        request = json.loads(lines.readline(_MAX_REQUEST))
        given = request.get("secret") if isinstance(request, dict) else None
        if secrets.compare_digest(str(given).encode(), secret.encode()):
            with suppress(OSError):  # if it has gone, the work still warms this process
                line.sendall(b" ")
            line.sendall(json.dumps(_reply(answer, request)).encode() + b"\n")


def _reply(answer: Answer, request: Request) -> dict[str, object]:
    try:
        return {"result": answer(request)}
    except Exception as error:
        return {"error": type(error).__name__, "message": explain(error)}


def _address(home: str, stack: ExitStack) -> str | tuple[str, int]:
    if FAMILY == socket.AF_INET:
        return ("127.0.0.1", 0)
    path = os.path.join(home, "worker.sock")
    if len(os.fsencode(path)) > _MAX_SOCKET_PATH:
        return os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "worker.sock")
    remove(path)
    return path


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)
