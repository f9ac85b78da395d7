"""When a file was made, and a fingerprint that knows a folder again after it is renamed."""

from __future__ import annotations

import os
import sys

_AT_FDCWD = -100
_STATX_BTIME = 0x800


def birth(path: str) -> int | None:
    """When a file was made.

    In nanoseconds since 1970. None if it is missing, or its file system does not tell.
    """
    try:
        if sys.platform == "linux":
            return _statx_birth(path)
        found = os.stat(path)
        return int(getattr(found, "st_birthtime", found.st_ctime if os.name == "nt" else 0) * 1e9)
    except (OSError, ValueError, AttributeError, ImportError):
        return None


def folder_fingerprint(path: str) -> str:
    """`inode:birth`, or empty if unknown. An inode alone is given to the very next folder."""
    born = birth(path)
    return f"{inode(path)}:{born}" if born and born > 0 else ""


def inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except (OSError, ValueError):
        return 0


if sys.platform == "linux":

    def _statx_birth(path: str) -> int | None:
        """`os.stat` lacks it on Linux. `ctypes` is slow to import, so this uses its C half."""
        import _ctypes

        class Library:
            _handle = _ctypes.dlopen(None)  # type: ignore[arg-type]

        class Function(_ctypes.CFuncPtr):
            _flags_ = _ctypes.FUNCFLAG_CDECL

        class Word(_ctypes._SimpleCData):  # type: ignore[type-arg]
            _type_ = "I"

        found = (Word * 64)()  # a `struct statx`: its mask is at byte 0, and `stx_btime` at 80
        statx = Function(("statx", Library))  # type: ignore[arg-type]
        if (
            statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found)
            or not found[0] & _STATX_BTIME
        ):
            return None
        return int.from_bytes(bytes(found)[80:88], sys.byteorder) * 10**9 + int(found[22])
