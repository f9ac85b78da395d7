"""A hook's line to the standby, the process that has the hooks' code loaded already.

    standby: its process id, once it is free     hook: the call
    standby: what to print                       hook: that it has printed it
    standby: hangs up, once it has noted the delivery

The standby refuses by hanging up early. Every hook loads this, so it imports next to nothing.
"""

import _socket  # `socket` builds enums at import, which takes longer than the whole exchange
import marshal  # `json` imports `re`. Both ends are one installation, run by one account.
import os
import sys

from quoth import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypedDict

    class Call(TypedDict):
        installation: str
        host: str
        route: str
        payload: bytes
        environment: dict[bytes, bytes]
        folder: str
        parent: int


SOCKET = "hooks.sock"
AVAILABLE = sys.platform == "linux"  # elsewhere the standby cannot see how a caller is confined
_TURN_SECONDS = 0.05  # about what a hook takes by itself
_ANSWER_SECONDS = 5.0  # which leaves the hook time to answer by itself after all
_KILL = 9


def relay(
    home: str, host: str, route: str, payload: bytes, show: "Callable[[str, bool], None]"
) -> bool:
    """Have the standby answer an event, and `show` that. If False, it no longer runs it."""
    if sys.platform != "linux":
        return False
    line, standby = _socket.socket(_socket.AF_UNIX), None
    try:
        try:
            call: Call = {
                "installation": installation(),
                "host": host,
                "route": route,
                "payload": payload,
                "environment": dict(os.environb),
                "folder": os.getcwd(),
                "parent": os.getppid(),
            }
            line.settimeout(_TURN_SECONDS)
            line.connect(os.path.join(home, SOCKET))
            standby = receive(line)
            line.settimeout(_ANSWER_SECONDS)
            send(line, call)
            text, refuses = receive(line)
        except OSError as error:
            if standby and isinstance(error, TimeoutError):
                _end(standby)
            return False
        show(text, refuses)
        try:  # the next hook must find this one's work done
            send(line, True)
            line.recv(1)
        except OSError:
            pass
        return True
    finally:
        line.close()


def installation() -> str:
    """Differs between two copies of quoth, and once one is installed over another."""
    changed = os.stat(__file__).st_ctime_ns
    return f"{__version__} {sys.version} {sys.getfilesystemencoding()} {__file__} {changed}"


def send(line: _socket.socket, message: "Any") -> None:
    body = marshal.dumps(message)
    line.sendall(len(body).to_bytes(8) + body)


def receive(line: _socket.socket) -> "Any":
    return marshal.loads(_exactly(line, int.from_bytes(_exactly(line, 8))))


def _exactly(line: _socket.socket, size: int) -> bytearray:
    got = bytearray()
    while len(got) < size:
        if not (part := line.recv(min(size - len(got), 1 << 16))):
            raise BrokenPipeError("the other end hung up")
        got += part
    return got


def _end(process: int) -> None:
    try:
        os.kill(process, _KILL)
    except ProcessLookupError:
        pass
