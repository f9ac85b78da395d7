"""A network and process namespace: nothing gets out of it, and nothing in it outlives the test.

Run as a script, this file is the namespace's first process.
"""

import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress

_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


def available():
    with suppress(OSError):
        return subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0
    return False


class Namespace:
    def __init__(self):
        self._line, theirs = socket.socketpair()
        with theirs:
            self._holder = subprocess.Popen([*_UNSHARE, sys.executable, __file__], stdin=theirs)
        self._pid = self._line.recv(32) and self._holder.pid
        self._listeners = []

    def command(self, *words):
        """The words that run a command inside, in the caller's working folder."""
        of = f"/proc/{self._pid}/ns"
        spaces = [f"--user={of}/user", f"--net={of}/net", f"--mount={of}/mnt"]
        spaces.append(f"--pid={of}/pid_for_children")
        enter = f'exec nsenter {" ".join(spaces)} --preserve-credentials env -C "$PWD" "$@"'
        return ["/bin/sh", "-c", enter, "sh", *map(str, words)]

    def admit(self, port):
        """Let what is inside reach one of the test's own loopback ports, by the same number."""
        self._line.sendall(str(port).encode())
        listener = socket.socket(fileno=socket.recv_fds(self._line, 1, 1)[1][0])
        self._listeners.append(listener)
        _in_background(_relay, listener, port)

    def close(self):
        self._line.close()
        self._holder.wait()
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()


def _in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _relay(listener, port):
    with suppress(OSError):
        while True:
            _in_background(_join, listener.accept()[0], port)


def _join(inner, port):
    with suppress(OSError), inner, socket.create_connection(("127.0.0.1", port)) as outer:
        back = _in_background(_pump, outer, inner)
        _pump(inner, outer)
        back.join()


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _hold():
    import fcntl

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # reaps the orphans that it inherits
    set_flags, up = 0x8914, 0x1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))
    with socket.socket(fileno=0) as line:
        line.sendall(b"ready")
        while port := line.recv(32):
            with socket.create_server(("127.0.0.1", int(port))) as listener:
                socket.send_fds(line, [b"."], [listener.fileno()])


if __name__ == "__main__":
    _hold()
