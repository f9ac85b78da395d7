"""Another process: what the system tells of it, and ending it."""

import os
import sys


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


def end(process: int, *words: str) -> bool:
    """Kill it, if its command ends in these words. On Linux, the id may be a container's."""
    if sys.platform == "linux":
        with open(f"/proc/{process}/cmdline", "rb") as file:
            if not file.read().endswith(os.fsencode("\0".join([*words, ""]))):
                return False
    os.kill(process, 9)  # `signal` has no SIGKILL on Windows, where any number ends it
    return True
