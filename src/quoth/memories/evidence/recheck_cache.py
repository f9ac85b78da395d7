"""Answers that hold for as long as some files stay as they are, kept between processes.

They lie beside the store, not in it, so that reading a memory never waits for the write lock.
"""

from __future__ import annotations

import json
import os
import time

from quoth.system.home import write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    _Entry = tuple[Any, dict[str, list[int]]]  # an answer, and its files as they were

FOLDER = "checks"
_KEPT = 600
_TICK_NS = 20_000_000  # a file written this lately could change again and keep its times


class RecheckCache:
    def __init__(self, home: str, root: str) -> None:
        self.path = os.path.join(home, FOLDER, f"{os.stat(root).st_ino:x}.json")
        self.root = root
        self._opened = time.time_ns()
        self._seen: dict[str, list[int]] = {}
        self._changed = False
        try:
            with open(self.path, encoding="utf-8") as file:
                self._entries: dict[str, _Entry] = json.load(file)[root]
        except (OSError, ValueError, KeyError, TypeError):
            self._entries = {}

    def get(self, key: str) -> Any:
        """The answer kept under a key, or None if there is none or its files have changed."""
        answer, watched = self._entries.get(key, (None, {}))
        return answer if all(self._stamp(p) == stamp for p, stamp in watched.items()) else None

    def put(self, key: str, answer: Any, paths: Sequence[str]) -> None:
        watched = {path: self._stamp(path) for path in paths}
        if not any(stamp and stamp[0] > self._opened - _TICK_NS for stamp in watched.values()):
            self._entries.pop(key, None)
            self._entries[key] = (answer, watched)
            self._changed = True

    def save(self) -> None:
        if not self._changed:
            return
        try:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            newest = dict(list(self._entries.items())[-_KEPT:])
            write_private(self.path, json.dumps({self.root: newest}))
        except OSError:
            pass  # a read-only home is only slower

    def _stamp(self, path: str) -> list[int]:
        if path not in self._seen:
            try:
                stat = os.stat(os.path.join(self.root, path))
                self._seen[path] = [stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size]
            except (OSError, ValueError):
                self._seen[path] = []
        return self._seen[path]
