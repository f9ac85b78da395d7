"""Processes: what the system tells of another, ending it, and this one's memory."""

import os
import sys

_M_ARENA_MAX = -8


def parent_of(process: int) -> str | None:
    """The id of a process's parent. None on Windows, and for a process that has ended."""
    if os.name == "nt":
        return None
    if not sys.platform.startswith("linux"):  # macOS and the BSDs have no /proc
        with os.popen(f"/bin/ps -o ppid= -p {process:d}") as listing:
            return listing.read().strip() or None
    try:
        with open(f"/proc/{process}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()[1].decode()
    except OSError:
        return None


def keep_one_heap() -> None:
    """Call it before starting threads, or each gets a heap that `release_memory` cannot shrink."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    """Give freed memory back to the system, which glibc otherwise keeps for this process."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if function := getattr(ctypes.CDLL(None), name, None):  # musl has neither
            function(*arguments)


def end(process: int, *words: str) -> bool:
    """Kill it, if its command ends in these words. On Linux, the id may be a container's."""
    if sys.platform == "linux":
        with open(f"/proc/{process}/cmdline", "rb") as file:
            if not file.read().endswith(os.fsencode("\0".join([*words, ""]))):
                return False
    os.kill(process, 9)  # `signal` has no SIGKILL on Windows, where any number ends it
    return True
