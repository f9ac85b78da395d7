"""What the hooks keep about a running session: where it began, and whose hooks speak for it."""

from __future__ import annotations

import time

from quoth.hosts.moment import START
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.moment import Moment
    from quoth.store.database import Database

_SAME_START_SECONDS = 20
_KEPT_SECONDS = 30 * 86_400
_PRUNE_EVERY_SECONDS = 86_400


def folder_of(db: Database, moment: Moment) -> str:
    """Where the session began, so that `cd` does not change whose memory it is."""
    if moment.kind == START and moment.source != "compact":
        return moment.folder
    return str(local.get(db, f"session:{moment.session}") or moment.folder)


def has_begun(db: Database, moment: Moment) -> bool:
    return bool(local.get(db, f"session:{moment.session}"))


def is_echo(db: Database, moment: Moment, route: str) -> bool:
    """Whether the host runs two files of hooks, and the other one reached this session first."""
    first = local.get(db, f"hooked:{moment.session}")
    if not first or first["route"] == route:
        return False
    return moment.kind != START or abs(time.time() - first["time"]) < _SAME_START_SECONDS


def begin(db: Database, moment: Moment, route: str) -> bool:
    """Note a session's start. False if it is the echo of one that is noted already."""
    now = time.time()
    with db:
        if is_echo(db, moment, route):
            return False
        local.put(db, f"session:{moment.session}", folder_of(db, moment))
        local.put(db, f"hooked:{moment.session}", {"route": route, "time": now})
        local.put(db, f"started:{moment.host}", now)
        if abs(now - local.get(db, "sessions-pruned", 0)) > _PRUNE_EVERY_SECONDS:
            _prune(db, now)
    return True


def _prune(db: Database, now: float) -> None:
    for session, noted in local.under(db, "hooked:").items():
        if now - noted["time"] > _KEPT_SECONDS:
            for prefix in (
                "session",
                "hooked",
                "compacted",
                "shown",
                "chat-commands",
                "chat-commands-done",
            ):
                local.delete(db, f"{prefix}:{session}")
    local.put(db, "sessions-pruned", now)
