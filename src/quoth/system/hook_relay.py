"""Passing a hook's event to the standby, the process that has the hooks' code loaded already.

    standby: its process id, once it is free     hook: the call
    standby: what to print                       hook: that it has printed it, if it was anything
    standby: hangs up, once it has noted the delivery

Each end first checks that the other is confined as it is, and refuses by hanging up early. Every
hook loads this, so it imports next to nothing.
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
_MARKS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")
_VIEWS = ("root", "ns/mnt", "ns/net", "ns/pid", "ns/user")


class Stalled(Exception):
    """The standby took a call and gave no answer, so it has been ended."""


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
            # Or whatever can write in the home could read this environment and speak for quoth.
            if confinement(peer_of(line)) != confinement(os.getpid()):
                return False
            standby = receive(line)
            line.settimeout(_ANSWER_SECONDS)
            send(line, call)
            text, refuses = receive(line)
        except (OSError, ValueError, EOFError, TypeError) as error:  # the last three are marshal's
            if standby and isinstance(error, TimeoutError):
                _end(standby)
                raise Stalled from error
            return False
        show(text, refuses)
        try:
            if text:  # the next hook must find the delivery noted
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


def peer_of(line: _socket.socket) -> int:
    """The id of the process at the other end, as the kernel tells it."""
    if sys.platform != "linux":
        raise OSError("Only Linux tells who is at the other end of a socket.")
    credentials = line.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[:4], sys.byteorder)


def confinement(process: int) -> list[bytes | str]:
    """A process's account, its view of the machine, and the marks that a sandbox leaves."""
    marks = [line for line in _read(process, "status").splitlines() if line.startswith(_MARKS)]
    try:
        marks.append(_read(process, "attr/current"))  # its AppArmor or SELinux label
    except OSError:
        pass  # the kernel has neither
    return [*marks, *(os.readlink(f"/proc/{process}/{link}") for link in _VIEWS)]


def _read(process: int, name: str) -> bytes:
    with open(f"/proc/{process}/{name}", "rb", buffering=0) as file:
        return file.readall()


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
