"""What the system tells of another process."""

import os
import sys


def parent_of(process: int) -> str | None:
    """Its parent's id. None on Windows, and for a process that has ended."""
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
