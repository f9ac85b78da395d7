"""What the hooks keep about a running session: where it began, and whose hooks speak for it."""

from __future__ import annotations

import os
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
        if process := _host_process():
            local.put(db, f"process:{process}", {"session": moment.session, "time": now})
        local.put(db, f"started:{moment.host}", now)
        if abs(now - local.get(db, "sessions-pruned", 0)) > _PRUNE_EVERY_SECONDS:
            _prune(db, now)
    return True


def session_in(db: Database, process: int, since: float) -> str | None:
    """The session that a host's process began last. Its MCP server is not told of a new one."""
    noted = local.get(db, f"process:{process}")
    is_its_own = noted and noted["time"] > since - _SAME_START_SECONDS  # ids are used again
    return str(noted["session"]) if is_its_own else None


def _host_process() -> str | None:
    """Claude Code tells its id. Other hosts are the parent of the shell that ran this hook."""
    try:
        with open(f"/proc/{os.getppid()}/stat", "rb") as file:
            above = file.read().rpartition(b")")[2].split()[1].decode()
    except OSError:
        above = None
    return os.environ.get("CLAUDE_PID") or above


def _prune(db: Database, now: float) -> None:
    for process, noted in local.under(db, "process:").items():
        if now - noted["time"] > _KEPT_SECONDS:
            local.delete(db, f"process:{process}")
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
