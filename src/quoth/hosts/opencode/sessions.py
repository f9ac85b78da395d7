"""OpenCode keeps all its sessions in one database. A stub file stands for each of them.

A stub holds only the database's path and a session's id. It is touched when the session grows,
so that capture can follow it as it follows any transcript.
"""

from __future__ import annotations

import json
import os
import sqlite3

from quoth.system.home import make_home, write_private

TYPE = "opencode-session"
_SQLITE = b"SQLite format 3\0"


def usual_database() -> str:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data, "opencode", os.environ.get("OPENCODE_DB") or "opencode.db")


def touch_stub(home: str, database: str, session: str, at: float | None = None) -> str:
    folder = os.path.join(os.path.realpath(home), "opencode")
    path = os.path.join(folder, "".join(c for c in session if c.isalnum() or c == "_") + ".jsonl")
    if not os.path.exists(path):
        make_home(folder)
        stub = {"type": TYPE, "database": database, "session": session}
        write_private(path, json.dumps(stub) + "\n")
    os.utime(path, (at, at) if at else None)
    return path


def stubs_of(home: str, database: str, since: float = 0) -> list[str]:
    """One for each session that has changed since then. None if it is not OpenCode's database."""
    if not os.path.isfile(database):
        return []
    try:
        with open(database, "rb") as file:
            if file.read(len(_SQLITE)) != _SQLITE:
                return []
        connection = connect(database)
    except (OSError, sqlite3.Error):
        return []
    try:
        sessions = {
            id: updated / 1000
            for table in session_tables(connection)
            for id, updated in connection.execute(
                f"""SELECT id, time_updated FROM {table}
                WHERE parent_id IS NULL AND time_updated >= ?""",
                (since * 1000,),
            )
        }
    except sqlite3.Error:
        return []
    finally:
        connection.close()
    return [touch_stub(home, database, id, updated) for id, updated in sessions.items()]


def connect(database: str) -> sqlite3.Connection:
    """Open OpenCode's database for reading only."""
    path = database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    return sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=1)


def session_tables(connection: sqlite3.Connection) -> list[str]:
    """Version 1's and then version 2's, as far as they are there."""
    listed = "SELECT name FROM sqlite_master WHERE name IN ('session', 'session_v2') ORDER BY name"
    return [name for (name,) in connection.execute(listed)]
