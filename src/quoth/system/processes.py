"""What the system tells of another process."""

import os
import sys

_MARKS = ("Uid:", "Gid:", "Groups:", "CapEff:", "NoNewPrivs:", "Seccomp")
_VIEWS = ("root", "ns/mnt", "ns/net", "ns/pid", "ns/user")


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


def confinement(process: int) -> list[str]:
    """On Linux: its account, its view of the machine, and the marks that a sandbox leaves."""
    with open(f"/proc/{process}/status", encoding="latin-1") as file:
        marks = [line for line in file if line.startswith(_MARKS)]
    return marks + [os.readlink(f"/proc/{process}/{link}") for link in _VIEWS]
