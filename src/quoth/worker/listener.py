"""The worker's end of `system.link`."""

import json
import os
import secrets
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from quoth.system.home import write_private
from quoth.system.link import ADDRESS_FILE, FAMILY
from quoth.worker.drain import explain

_MAX_REQUEST = 16 << 20
_MAX_SOCKET_PATH = 100

Answer = Callable[[dict[str, Any]], Any]


@contextmanager
def listening(home: str, answer: Answer) -> Iterator[None]:
    """Answer requests on threads of their own for as long as the block runs."""
    secret = secrets.token_hex(16)

    class Handler(socketserver.StreamRequestHandler):
        timeout = 10

        def handle(self) -> None:
            with suppress(OSError, ValueError):  # the caller gave up waiting
                request = json.loads(self.rfile.readline(_MAX_REQUEST))
                if secrets.compare_digest(str(request.get("secret")).encode(), secret.encode()):
                    self.wfile.write(json.dumps(_reply(answer, request)).encode() + b"\n")

    class Server(socketserver.ThreadingTCPServer):
        address_family = FAMILY
        daemon_threads = True
        request_queue_size = 128

    with ExitStack() as stack:
        address: Any = _address(home, stack)
        server = stack.enter_context(Server(address, Handler))
        if isinstance(address, str):
            os.chmod(address, 0o600)
            stack.callback(_remove, address)
        else:
            address = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        stack.callback(server.shutdown)
        path = os.path.join(home, ADDRESS_FILE)
        write_private(path, json.dumps({"address": address, "secret": secret, "pid": os.getpid()}))
        stack.callback(_remove, path)
        yield


def _reply(answer: Answer, request: dict[str, Any]) -> dict[str, Any]:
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
    _remove(path)
    return path


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(path)
