"""One session of OpenCode 1 or 2, read from its database by way of a stub (`sessions`)."""

from __future__ import annotations

import json
import os
import sqlite3

from quoth.errors import Invalid
from quoth.hosts.opencode import sessions
from quoth.hosts.transcripts.reader import Message, Reader, text_of
from quoth.hosts.transcripts.tool_steps import patched_paths, task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import ReaderState, Row

    class _State(ReaderState, total=False):
        read: dict[str, int]  # how far each session has been read


_EDITS = ("edit", "multiedit", "write")
_QUERIES = {
    "session": "SELECT id, '', time_created, data FROM message",
    "session_v2": "SELECT id, type, time_created, data FROM session_message",
}


class OpenCode(Reader):
    host = "opencode"
    state: _State

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return len(rows) == 1 and rows[0].get("type") == sessions.TYPE

    def messages(self) -> Iterator[Message]:
        stub = json.loads(self.whole_text())
        self.state["session"] = stub["session"]
        if not os.path.exists(stub["database"]):
            raise Invalid(f"OpenCode's database {stub['database']} is missing. Set OPENCODE_DB.")
        try:
            db = sessions.connect(stub["database"])
            try:
                yield from self._read(db)
            finally:
                db.close()
        except sqlite3.Error as error:
            raise Invalid(f"OpenCode's database says: {error}. Run `quoth update`.") from error

    def _read(self, db: sqlite3.Connection) -> Iterator[Message]:
        state, tables = self.state, sessions.session_tables(db)
        if not tables:
            raise sqlite3.Error("no table of sessions")
        for table in reversed(tables):
            family = db.execute(
                f"""SELECT id, parent_id, directory, permission FROM {table}
                WHERE id = :id OR parent_id = :id ORDER BY parent_id IS NULL""",
                {"id": state["session"]},
            ).fetchall()
            for id, parent, _, permission in family:
                state.update({"subagent": parent and id, "folder": family[-1][2]})
                # `opencode run` forbids questions, since no one is there to answer them.
                state["automated"] = '"plan_exit"' in (permission or "") and not parent
                yield from self._session(db, table, id)
            if family:
                return

    def _session(self, db: sqlite3.Connection, table: str, session: str) -> Iterator[Message]:
        read = self.state.setdefault("read", {})
        rows = db.execute(
            f"""{_QUERIES[table]} WHERE session_id = ? AND time_created >= ?
            ORDER BY time_created, id""",
            (session, read.get(session, 0)),
        ).fetchall()
        for id, role, created, data in rows:
            row = json.loads(data)
            role = role or row["role"]
            if role == "assistant" and "completed" not in row["time"] and id == rows[-1][0]:
                return  # still being written
            if role in ("user", "assistant") and row.get("summary") is not True:
                for number, part in enumerate(_parts(db, table, id, role, row)):
                    yield from self._part(role, part, f"{id}.{number}", created / 1000)
            read[session] = created

    def _part(self, role: str, part: Row, id: str, time: float) -> list[Message]:
        if part.get("type") == "tool":
            return _step(part, id, time)
        if part.get("type", "text") != "text":
            return []
        by_program = role == "user" and (part.get("synthetic") or self.state["subagent"])
        return [Message("program" if by_program else role, part.get("text", ""), id=id, time=time)]


def _parts(db: sqlite3.Connection, table: str, message: str, role: str, row: Row) -> list[Row]:
    if table == "session_v2":
        return [row] if role == "user" else list(row["content"])
    rows = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
    return [json.loads(data) for (data,) in rows]


def _step(part: Row, id: str, time: float) -> list[Message]:
    name, state = part.get("tool") or part["name"], part["state"]
    given = state["input"] if isinstance(state.get("input"), dict) else {}
    path = given.get("filePath") or given.get("path")
    failed = state["status"] == "error" or (state.get("metadata") or {}).get("exit")
    error = state.get("error") or ""
    return tool_step(
        name,
        outcome="failed" if failed else "ok" if state["status"] == "completed" else "",
        command=given.get("command"),
        path=path,
        arguments=given,
        output=text_of(state.get("output") or state.get("content"))
        or (error if isinstance(error, str) else error.get("message", "")),
        changed=[path] if path and name in _EDITS else patched_paths(given.get("patchText", "")),
        tasks=task_list(given.get("todos"), "content"),
        id=id,
        time=time,
    )
