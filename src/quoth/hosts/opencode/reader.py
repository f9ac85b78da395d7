"""One session of OpenCode 1 or 2, read from its database by way of a stub (`sessions`)."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
from functools import cached_property
from glob import escape, glob

from quoth.errors import Invalid
from quoth.hosts.opencode import sessions
from quoth.hosts.transcripts.messages import aside, question_and_answer, rewind, suffixed
from quoth.hosts.transcripts.reader import Message, Reader, note_prompt, text_of
from quoth.hosts.transcripts.templates import command_for, template_at, text_in
from quoth.hosts.transcripts.tool_steps import outcome_of, patched_paths, task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row

    class _State(ReaderState, total=False):
        read: dict[str, int]  # how far each session has been read


_EDITS = ("edit", "multiedit", "write")
# Version 2's rows, and both versions' parts, that hold nothing of the conversation.
_BOOKKEEPING = frozenset(
    """agent agent-switched compaction file idle location-switched model-switched patch reasoning
    retry skill snapshot step-finish step-start subtask synthetic system""".split()  # noqa: SIM905
)
_QUERIES = {
    "session": "SELECT id, '', time_created, data FROM message",
    "session_v2": "SELECT id, type, time_created, data FROM session_message",
}

_IN_SETTINGS = r'"([^"\n]+)"\s*:\s*\{[^{}]*?"template"\s*:\s*("(?:[^"\\\n]|\\.)*")'
_FILES = ("command/**/*.md", "commands/**/*.md", "skill/*/SKILL.md", "skills/*/SKILL.md")
# How those that come with OpenCode begin.
_BUILT_IN = (
    ("init", "Create or update `AGENTS.md` for this repository."),
    ("init", "Please analyze this codebase and create an AGENTS.md file"),
    ("review", "You are a code reviewer. Your job is to review code changes"),
)


class OpenCode(Reader):
    host = "opencode"
    version = 1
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
        state = self.state
        read = state.setdefault("read", {})
        if not state["subagent"]:
            yield from self._rewound(db, table, session)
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
            if role == "user" and not state["subagent"]:
                note_prompt(state, id, created / 1000)
                if "files" in row:  # version 2, whose `opencode run` alone lists no agents
                    state["automated"] = "agents" not in row
            counts = state.get("unread", {})
            for number, part in enumerate(_parts(db, table, id, role, row)):
                position: Position = {"id": f"{id}.{number}", "time": created / 1000}
                yield from self._part(role, part, position, is_summary=row.get("summary") is True)
            if created == read.get(session):  # each read begins with the last row of the one before
                state["unread"] = counts
            read[session] = created

    def _rewound(self, db: sqlite3.Connection, table: str, session: str) -> Iterator[Message]:
        """What `/undo` took back is deleted once the next prompt is sent."""
        prompts = self.state.get("prompts", {})
        listed = f"SELECT id, time_created FROM ({_QUERIES[table]} WHERE session_id = ?)"
        left = {id: created / 1000 for id, created in db.execute(listed, (session,))}
        self.state["prompts"] = {id: since for id, since in prompts.items() if id in left}
        for id, since in prompts.items():
            if id not in left:
                later = [created for created in left.values() if created > since]
                yield rewind(since, min(later, default=time.time()))

    def _part(
        self, role: str, part: Row, position: Position, *, is_summary: bool
    ) -> Iterator[Message]:
        type, text = part.get("type", "text"), part.get("text", "")
        if type == "tool":
            yield from _step(part, position)
            yield from self._questions(part, position)
        elif type == "shell":  # the user's `!command`
            outcome = outcome_of(part.get("exit"))
            output = (part.get("output") or {}).get("output", "")
            yield from tool_step(
                "shell", command=part["command"], outcome=outcome, output=output, **position
            )
        elif type == "compaction" and isinstance(part.get("summary"), str):
            yield aside("summary", part["summary"], position)
        elif type != "text":
            if type not in _BOOKKEEPING:
                self.unread(f"part {type}")
        elif is_summary:
            yield aside("summary", text, position)
        elif role == "assistant":
            yield Message(role, text, **position)
        elif part.get("synthetic") or self._answerer == "program":
            yield Message("program", text, **position)
        elif command := self._commands.typed_for(text):
            yield Message("user", command, data={"slash": True}, **suffixed(position, "command"))
            yield Message("program", text, data={"notice": True}, **position)
        else:
            yield Message("user", text, **position)

    def _questions(self, part: Row, position: Position) -> Iterator[Message]:
        state = part["state"]
        if "question" in (part.get("tool"), part.get("name")) and state["status"] == "completed":
            answers = (state.get("metadata") or {}).get("answers") or []
            for number, question in enumerate(state["input"]["questions"]):
                said = answers[number] if number < len(answers) else []
                at = suffixed(position, f"q{number}")
                yield from question_and_answer(question, said, at, self._answerer)

    @property
    def _answerer(self) -> str:
        """Who speaks in the user's role."""
        return "program" if self.state["subagent"] or self.state["automated"] else "user"

    @cached_property
    def _commands(self) -> Commands:
        return Commands(self.state["folder"] or "")


def _parts(db: sqlite3.Connection, table: str, message: str, role: str, row: Row) -> list[Row]:
    if table == "session_v2":
        type = "text" if role == "user" else role
        return list(row["content"]) if role == "assistant" else [{**row, "type": type}]
    rows = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
    return [json.loads(data) for (data,) in rows]


def _step(part: Row, position: Position) -> list[Message]:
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
        **position,
    )


# OpenCode's custom commands. It stores what one expands to exactly as if it had been typed.
#
# So a prompt is compared with the templates in the project's and the user's settings.


class Commands:
    """The templates that apply in a folder."""

    def __init__(self, folder: str) -> None:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        places = [os.path.join(config, "opencode")]
        self.templates: list[tuple[str, str]] = []
        while folder != os.path.dirname(folder):
            self._read_settings(folder)
            places += [os.path.join(folder, name) for name in (".opencode", ".claude", ".agents")]
            folder = os.path.dirname(folder)
        for place in filter(os.path.isdir, places):
            self._read_settings(place)
            for pattern in _FILES:
                paths = glob(os.path.join(escape(place), pattern), recursive=True)
                self.templates += map(template_at, paths)

    def typed_for(self, prompt: str) -> str | None:
        """The command that expands to this prompt, with its arguments, or None if none does."""
        if command := command_for(prompt, self.templates):
            return command
        return next((f"/{name}" for name, start in _BUILT_IN if prompt.startswith(start)), None)

    def _read_settings(self, folder: str) -> None:
        for name in ("opencode.json", "opencode.jsonc"):
            for command, quoted in re.findall(_IN_SETTINGS, text_in(os.path.join(folder, name))):
                self.templates.append((command, json.loads(quoted, strict=False)))
