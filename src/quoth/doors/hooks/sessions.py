"""What the hooks keep about a running session: where it began, and whose hooks speak for it."""

from __future__ import annotations

import os
import time

from quoth.hosts.dialect import START
from quoth.ledger.store import local, session_state
from quoth.system.processes import parent_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.dialect import HookEvent
    from quoth.ledger.store.database import Database

_SAME_START_SECONDS = 20
_KEPT_SECONDS = 30 * 86_400
_PRUNE_EVERY_SECONDS = 86_400


def folder_of(db: Database, event: HookEvent) -> str:
    """Where the session began, so that `cd` does not change whose memory it is."""
    if event.kind == START and event.source != "compact":
        return event.folder
    return str(session_state.get(db, event.session, session_state.FOLDER) or event.folder)


def has_begun(db: Database, event: HookEvent) -> bool:
    return bool(session_state.get(db, event.session, session_state.FOLDER))


def is_echo(db: Database, event: HookEvent, route: str) -> bool:
    """Whether the host runs two files of hooks, and the other one reached this session first."""
    first = session_state.get(db, event.session, session_state.HOOKED)
    if not first or first["route"] == route:
        return False
    return event.kind != START or abs(time.time() - first["time"]) < _SAME_START_SECONDS


def begin(db: Database, event: HookEvent, route: str, parent: int) -> bool:
    """Note a session's start. False if it is the echo of one that is noted already."""
    now = time.time()
    with db:
        if is_echo(db, event, route):
            return False
        session_state.put(db, event.session, session_state.FOLDER, folder_of(db, event))
        session_state.put(db, event.session, session_state.HOOKED, {"route": route, "time": now})
        if process := _host_process(event, parent):
            local.put(db, f"process:{process}", {"session": event.session, "time": now})
        local.put(db, f"started:{event.host}", now)
        if abs(now - local.get(db, "sessions-pruned", 0)) > _PRUNE_EVERY_SECONDS:
            _prune(db, now)
    return True


def session_in(db: Database, process: int, since: float) -> str | None:
    """The session that a host's process began last. Its MCP server is not told of a new one."""
    noted = local.get(db, f"process:{process}")
    is_its_own = noted and noted["time"] > since - _SAME_START_SECONDS  # ids are used again
    return str(noted["session"]) if is_its_own else None


def _host_process(event: HookEvent, parent: int) -> str | None:
    """Some hosts tell their id. The others are the parent of the shell that ran this hook."""
    return event.process or os.environ.get("CLAUDE_PID") or parent_of(parent)


def _prune(db: Database, now: float) -> None:
    for process, noted in local.under(db, "process:").items():
        if now - noted["time"] > _KEPT_SECONDS:
            local.delete(db, f"process:{process}")
    session_state.prune(db, now - _KEPT_SECONDS)
    local.put(db, "sessions-pruned", now)


def last_start(db: Database, host: str) -> float | None:
    started: float | None = local.get(db, f"started:{host}")
    return started
