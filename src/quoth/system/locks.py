"""Locks between a store's processes. The system lets go of one however its holder ends."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from filelock import BaseFileLock


def lock(home: str, name: str, wait: float = 2) -> BaseFileLock:
    """For a `with` block. Raises TimeoutError if another keeps it; a `wait` of -1 never does."""
    from filelock import FileLock  # slow to import, and most callers never get this far

    return FileLock(os.path.join(home, name), timeout=wait, mode=0o600)


def is_held(home: str, name: str) -> bool:
    try:
        with lock(home, name, wait=0.1):  # long enough for another process that only looks
            return False
    except TimeoutError:
        return True
