"""Whether a path that someone asks for names a stored one."""

from __future__ import annotations

import json
import posixpath

from quoth.ledger.store import entries, tallies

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


def sessions_with_path(db: Database, circles: Sequence[int], field: str, path: str) -> set[str]:
    """The sessions whose tallies have this file, or one in this folder."""
    found = tallies.holding(db, circles, field, normal(path).rpartition("/")[2])
    paths = {own for own in {own for own, _ in found} if is_among(path, [own])}
    return {session for own, session in found if own in paths}


def mentioning(db: Database, circles: Sequence[int], type: str, text: str) -> list[Record]:
    """The records of a type whose data may hold a path or a tag. The caller looks closer."""
    return entries.mentioning(db, circles, type, plain_end(text))


def plain_end(text: str) -> str:
    """As much of the end of a path or a tag as is sure to be spelled the same in stored JSON."""
    tail = json.dumps(text.rpartition("/")[2])[1:-1]
    return "" if "\\" in tail else tail
