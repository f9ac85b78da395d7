"""Whether a path that someone asks for names a stored one."""

from __future__ import annotations

import json
import posixpath

from quoth.ledger.store import entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.ledger.records import Record
    from quoth.ledger.store.database import Database


def normal(path: str) -> str:
    return posixpath.normpath(path.partition("::")[0].replace("\\", "/"))


def is_among(path: str, stored: Iterable[str]) -> bool:
    """Paths are stored whole or from the project's root, and a folder stands for its files."""
    path = normal(path)
    wanted = f"/{path.strip('/')}/"
    owns = (f"/{normal(str(own)).strip('/')}/" for own in stored)
    return any(wanted in own or (path[0] == "/" and wanted.endswith(own)) for own in owns)


def mentioning(db: Database, circles: Sequence[int], type: str, text: str) -> list[Record]:
    """The records of a type whose data may hold a path or a tag. The caller looks closer."""
    # Only a plain end of the text is sure to be spelled the same in the stored JSON.
    tail = json.dumps(text.rpartition("/")[2])[1:-1]
    return entries.mentioning(db, circles, type, "" if "\\" in tail else tail)
