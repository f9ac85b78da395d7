"""One pass over some transcripts: choose each one's reader, and store what is new."""

from __future__ import annotations

import json
import os
import time

from quoth.access.off import overlaps, registered_at
from quoth.capture import status
from quoth.capture.checkpoint.write import checkpoint_sessions
from quoth.capture.queue import CURSOR, cursor_of, is_inside, is_skipped, size_and_mtime
from quoth.capture.reconcile import (
    Originals,
    look_ahead,
    note_rewind,
    reconcile,
    undo_rewind,
    withdraw_rewound,
)
from quoth.capture.status import note_unread
from quoth.capture.store_turns import label, store_turns, to_turns
from quoth.errors import Invalid
from quoth.hosts import reader_formats, reader_of
from quoth.hosts.transcripts.reader import MISSHAPEN, open_rows
from quoth.ledger.records import derive_id
from quoth.ledger.store import failures, local
from quoth.ledger.store.screening import withhold_in
from quoth.system.birth import birth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from quoth.access.context import Context
    from quoth.capture.queue import Cursor
    from quoth.capture.routing import Routing
    from quoth.hosts.transcripts.reader import Reader, Row
    from quoth.ledger.records import Turn
    from quoth.ledger.store.jobs import JobArguments


_BATCH_TURNS = 2000
_BATCH_CHARACTERS = 4 << 20
_BATCH_FILES = 500
_BLANK = 8  # bytes
_HURRY = 0.1  # before a deadline, batches are this much smaller
_STORED_ELSEWHERE = (
    "A turn is stored once, and these are in another project. See `quoth project link`."
)

_ROWS = 12
_LINE = 16 << 20


class IngestReport:
    """What a pass did. `failed` and `skipped` give the reason for each path."""

    def __init__(self) -> None:
        self.files = 0
        self.bytes = 0
        self.turns = 0
        self.memories = 0
        self.sessions: set[tuple[str | None, str]] = set()  # (project, session) that gained turns
        self.failed: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "sessions": len(self.sessions)}

    def __repr__(self) -> str:
        return f"<ingested {self.to_json()}>"


class Run:
    """Call `read` for each file, then `flush`. Turns and cursors are committed together.

    `trigger` is why sessions are checkpointed, or None to store turns only. Unless `asked`, by
    someone naming the files, what was said before a project was registered is left alone.
    """

    def __init__(self, trigger: str | None, *, asked: bool, deadline: float | None = None) -> None:
        self.trigger = trigger
        self.asked = asked
        self.deadline = deadline
        self.report = IngestReport()
        self.on_progress: Callable[[int], None] = lambda done: None
        self._turns: dict[Context, list[Turn]] = {}
        self._rewinds: dict[Context, list[tuple[str, bool, float, float]]] = {}
        self._settle: dict[Context, dict[str, None]] = {}
        self._cursors: dict[str, Cursor] = {}
        self._problems: dict[str, tuple[str, JobArguments] | None] = {}
        self._originals = Originals()
        self._held = self._characters = 0
        self._ctx: Context | None = None

    def read(self, routing: Routing, path: str, *, named: bool = True) -> bool:
        """Read one file. False if time ran out. Unless `named`, it need not be a transcript."""
        self._ctx = routing.ctx
        if not path.isascii() and "?" in label(path.replace("?", "")):
            self.report.failed[label(path)] = "Its name is not UTF-8. Rename it."
            return True
        stat, cursor, finished = size_and_mtime(path), self._cursor(routing, path), True
        changed = stat != cursor.get("stamp") and (stat or self.asked)
        try:
            if changed:
                finished = self._read(routing, path, cursor)
        except (*MISSHAPEN, OSError) as error:
            cursor["partial"] = True
            if isinstance(error, NotATranscript) and not named:
                self.report.skipped[path] = "It is not a transcript."
            else:
                reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
                self._fail(routing, path, reason)
        due = self.trigger and cursor.get("unsettled")
        if due and (ctx := self._place(routing, path, cursor)):
            self._settle.setdefault(ctx, {}).update(dict.fromkeys(cursor["unsettled"]))
        # A model's reading of a file must not make the real one seem done.
        if (changed or due) and routing.trusts(path):
            self._cursors[path] = cursor | {"stamp": stat if finished else None}
        self.report.files += bool(stat) and path not in self.report.skipped
        self.report.bytes += stat[0] if stat else 0
        self.on_progress(self.report.bytes)
        if len(self._cursors) >= _BATCH_FILES:
            self.flush()
        return finished

    def flush(self) -> None:
        """Commit what has been read."""
        if not self._ctx or not (self._turns or self._settle or self._cursors or self._problems):
            return
        db, before = self._ctx.db, self.report.turns
        for ctx, turns in self._turns.items():
            look_ahead(ctx, turns, self._originals)
        with db:
            for ctx in {**self._turns, **self._settle}:
                self._store(ctx)
            for path, cursor in self._cursors.items():
                branch = cursor.get("state", {}).get("branch")
                if branch and withhold_in(db, self._ctx.estate, branch) != branch:
                    cursor["state"]["branch"] = None
                local.put(db, CURSOR + path, cursor)
                note_unread(self._ctx, path, cursor)
            for path, problem in self._problems.items():
                failures.clear(db, failures.of_file(path))
                if problem:
                    failures.note(db, failures.of_file(path), *problem)
                    status.note_capture(self._ctx, os.path.basename(path), "", 0, "failed")
        self._turns, self._settle, self._cursors, self._problems = {}, {}, {}, {}
        self._held = self._characters = 0
        if self.report.turns > before:
            self._ctx.wake_worker()

    def _cursor(self, routing: Routing, path: str) -> Cursor:
        """Where to go on from."""
        cursor = cursor_of(routing.ctx, path)
        moved = cursor.get("project") not in (None, routing.ctx.project)
        if self.asked and moved and (routing.fixed or not routing.folder_of(cursor["state"])):
            if reader_of(cursor["format"]).lasting_ids:
                self.report.skipped[path] = _STORED_ELSEWHERE
            return {}
        again = (self.asked and cursor.get("partial")) or (
            cursor.get("unplaced") and not routing.found
        )
        if is_outdated(cursor) and os.path.exists(path):  # a better reader starts over
            cursor = {**cursor, "state": {}, "stamp": None}
        return {} if again else cursor

    def _read(self, routing: Routing, path: str, cursor: Cursor) -> bool:
        cursor["format"] = cursor.get("format") or format_of(path)
        if not cursor["format"]:
            if os.path.getsize(path) > _BLANK:
                self.report.skipped[path] = "It holds no whole row of JSON."
            return True
        state = cursor.setdefault("state", {})
        reader = reader_of(cursor["format"])(path, state)
        cursor["version"] = reader.version
        trusted = routing.trusts(path)
        options = {"lasting_ids": reader.lasting_ids, "trusted": trusted}
        modified, session, finished = os.path.getmtime(path), None, True
        unread_since = self._unread_since(routing, path, cursor, modified)
        for message in reader.messages():
            if session != state["session"]:
                if not (ctx := self._place(routing, path, cursor)):
                    return True
                is_second = reader.has_twin and trusted and not _is_first_source(ctx, cursor)
                session, into = state["session"], ctx
                since = float("-inf") if self.asked else registered_at(ctx.db, ctx.project)
                off = routing.off_stretches(ctx, path, state, asked=self.asked)
                cursor["unsettled"] = sorted({*cursor.get("unsettled", ()), label(session)})
            state["time"] = state.get("time") or modified
            if is_second:
                message.time = reader.time_in_twin(message)
            if is_second and not message.time:
                pass  # it is read from the session's other file
            elif message.rewinds and not trusted:
                pass  # a model may have written the file, to undo what a real session said
            elif message.rewinds:
                self._turns.setdefault(into, [])
                change = (label(session), message.restores, *message.rewinds)
                self._rewinds.setdefault(into, []).append(change)
            elif overlaps(off, message.time or unread_since, message.time or modified):
                self.report.skipped[path] = "What was said while its project was off is left out."
            elif (message.time or modified) < since:
                cursor["partial"] = True
            else:
                turns = to_turns(into, message, state, reader.host, **options)
                for turn in turns if is_second else ():
                    turn.meta["late"] = True
                if self._hold(into, turns):
                    self.on_progress(self.report.bytes + state.get("offset", 0))
            if self.deadline and time.monotonic() > self.deadline:
                finished = False
                break
        cursor["state"] = reader.bookmark()
        if reader.problem:
            cursor["partial"] = True
            self._fail(routing, path, f"{reader.problem} {_advice(reader)}")
        elif not cursor.get("partial"):
            self._problems[path] = None
        return finished

    def _unread_since(self, routing: Routing, path: str, cursor: Cursor, modified: float) -> float:
        """The earliest that a host can have added a new row, for rows that give no time."""
        if self.asked and not is_inside(path, routing.host_folders):
            return modified
        last_read = (cursor.get("stamp") or [0, 0])[1] or birth(path)
        return min(modified, last_read / 1e9) if last_read else modified

    def _hold(self, ctx: Context, turns: list[Turn]) -> bool:
        """Add turns to the batch. True if that filled it, so that it was stored."""
        self._turns.setdefault(ctx, []).extend(turns)
        self._held += len(turns)
        self._characters += sum(len(turn.text) for turn in turns)
        share = _HURRY if self.deadline else 1
        if self._held < _BATCH_TURNS * share and self._characters < _BATCH_CHARACTERS * share:
            return False
        self.flush()
        return True

    def _place(self, routing: Routing, path: str, cursor: Cursor) -> Context | None:
        """The context that a file's session is stored in, if it may be stored."""
        state = cursor["state"]
        ctx = routing.context_for(path, state)
        if not ctx or not ctx.remembering:
            why = "Its project is not remembered." if ctx else "Its project is not known."
        elif ctx.forgot(label(state["session"])):
            why = "Its session was forgotten."
        elif is_skipped(ctx.home, label(state["session"])):
            why = "It ran with QUOTH_DISABLE."
        else:
            cursor["project"] = ctx.project
            return ctx
        self.report.skipped[path] = why
        for key in list(cursor):  # it starts over
            del cursor[key]  # type: ignore[misc]
        cursor.update({"partial": True, "unplaced": not ctx})
        return None

    def _store(self, ctx: Context) -> None:
        turns = reconcile(ctx, self._turns.get(ctx, ()), self._originals)
        added, passing = store_turns(ctx, turns)
        rewinds = self._rewinds.pop(ctx, [])
        for session, restores, since, until in rewinds:
            (undo_rewind if restores else note_rewind)(ctx, session, since, until)
        for session in {*(one[0] for one in rewinds), *(t.session or "" for t in added + passing)}:
            taken_back = withdraw_rewound(ctx, session, passing)
            passing = [turn for turn in passing if turn not in taken_back]
        self.report.turns += len(added)
        self.report.sessions.update((ctx.project, t.session or "") for t in (*added, *passing))
        if taken := added or passing:
            status.note_capture(ctx, taken[-1].session or "", taken[-1].meta["host"], len(taken))
        sessions = self._settle.get(ctx, {})
        self.report.memories += checkpoint_sessions(ctx, sessions, self.trigger or "idle", passing)
        for cursor in self._cursors.values():
            if cursor.get("project") == ctx.project:
                cursor["unsettled"] = [s for s in cursor.get("unsettled", ()) if s not in sessions]

    def _fail(self, routing: Routing, path: str, reason: str) -> None:
        self.report.failed[path] = reason
        if os.path.exists(path):
            retry: JobArguments = {"path": path, "trusted": routing.trusts(path)}
            retry["fixed"] = routing.fixed
            if routing.fixed or not routing.found:
                retry |= routing.ctx.job_arguments()
            self._problems[path] = (f"Cannot read {path}: {reason}", retry)


def _is_first_source(ctx: Context, cursor: Cursor) -> bool:
    """A session that is kept in two formats, with other ids in each, stays with the first read."""
    name = f"capture:source:{derive_id(ctx.project, label(cursor['state']['session']))}"
    if not local.get(ctx.db, name):
        local.put(ctx.db, name, cursor["format"])
    return bool(local.get(ctx.db, name) == cursor["format"])


def _advice(reader: Reader) -> str:
    if reader.lasting_ids:
        return "The host's format may have changed: run `quoth update`, then `quoth heal`."
    return "The other rows are stored. Mend the file and ingest it again."


def is_outdated(cursor: Cursor) -> bool:
    """Whether the file was read by an older version of its reader."""
    format = cursor.get("format")
    return bool(format and cursor.get("state")) and (
        cursor.get("version", 0) < reader_of(str(format)).version
    )


class NotATranscript(Invalid):
    """No reader knows the file, and nothing in it looks like a conversation."""


def format_of(path: str) -> str | None:
    """The name of a file's format, or None while it holds nothing. Raises Invalid if unknown."""
    rows: list[Row] = []
    with open_rows(path) as file:
        lines = [file.readline(_LINE) for _ in range(_ROWS)]
        while lines[-1] and not any(map(bytes.strip, lines)):
            lines = [file.readline(_LINE) for _ in range(_ROWS)]
    if lines[0].startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Invalid("It is saved as UTF-16. Save it as UTF-8.")
    if b"}\r{" in lines[0]:
        raise Invalid("Its lines end in a carriage return alone. Save it with LF or CRLF.")
    lines = [line for line in lines if line.strip(b"\xef\xbb\xbf \t\r\n")]
    for line in lines:
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            continue
        rows += [row] if isinstance(row, dict) else []
    for name in reader_formats() if lines else ():
        if reader_of(name).recognises(path, rows):
            return name
    if not lines or (not rows and lines[0].startswith(b"{") and not lines[0].endswith(b"\n")):
        return None  # empty, or its first row is still being written
    conversational = any(row.keys() & {"type", "role", "message", "payload"} for row in rows)
    raise (Invalid if conversational and path.endswith("l") else NotATranscript)(
        "It is in no format that quoth reads. Chat files need one JSON object a line, with "
        "`role` and `content`; if a host wrote it, its format has changed: run `quoth update`."
    )
