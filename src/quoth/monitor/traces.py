"""Traces: one owner-only JSON file for each call, kept for seven days or up to 1 GiB."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress

from quoth.ledger.records import new_id
from quoth.ledger.times import DAY
from quoth.system.home import make_home, write_private

MAX_AGE = 7 * DAY
MAX_BYTES = 1 << 30


def folder(home: str) -> str:
    return os.path.join(home, "traces")


def write(home: str, trace: Mapping[str, object]) -> int:
    """Store a trace that is already redacted. Returns its size."""
    make_home(folder(home))
    path = os.path.join(folder(home), f"{time.time_ns()}-{new_id()}.json")
    write_private(path, json.dumps(trace, ensure_ascii=False))
    return os.path.getsize(path)


def prune(home: str, spare: int = 0) -> list[int]:
    """Delete the oldest until both limits hold with `spare` bytes over. Returns the sizes left."""
    files = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder(home)) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    sizes, room = [], MAX_BYTES - spare
    for written, size, path in sorted(files, reverse=True):
        room -= size
        if room >= 0 and time.time() - written < MAX_AGE:
            sizes.append(size)
        else:
            with suppress(FileNotFoundError):
                os.remove(path)
    return sizes


def clear(home: str) -> None:
    shutil.rmtree(folder(home), ignore_errors=True)
