"""Small logs that tool hooks keep about a memory. They hold no text and may be lost.

They lie beside the store because a commit there waits for the disk, and a tool hook must not.
"""

from __future__ import annotations

import json
import os

from quoth.system.home import owner_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = "tallies"


def add(home: str, id: str, entry: Any) -> None:
    try:
        os.makedirs(os.path.join(home, _FOLDER), mode=0o700, exist_ok=True)
        with open(_path(home, id), "a", encoding="utf-8", opener=owner_only) as file:
            file.write(json.dumps(entry) + "\n")
    except OSError:
        pass  # what the hook has to say matters more


def entries(home: str, id: str) -> list[Any]:
    """Oldest first."""
    try:
        with open(_path(home, id), encoding="utf-8") as file:
            return [json.loads(line) for line in file if line.endswith("\n")]
    except (OSError, ValueError):
        return []


def _path(home: str, id: str) -> str:
    return os.path.join(home, _FOLDER, "".join(filter(str.isalnum, id)))
