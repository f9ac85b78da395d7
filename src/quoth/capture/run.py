"""One pass over some transcripts: read what is new in each, and store it in batches."""

from __future__ import annotations

import os
import time

from quoth.capture import health
from quoth.capture.checkpoint import checkpoint_sessions
from quoth.capture.formats import NotATranscript, format_of
from quoth.capture.intake import label, store_turns, to_turns
from quoth.capture.queue import CURSOR, is_skipped, placed, stamp_of
from quoth.capture.readers.base import MISSHAPEN
from quoth.capture.readers.table import READERS
from quoth.capture.routing import switched_on_at
from quoth.store import local
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from quoth.access.context import Context
    from quoth.capture.readers.base import Reader
    from quoth.capture.routing import Routing
    from quoth.model.records import Turn

_BATCH_TURNS = 2000
_BATCH_CHARACTERS = 4 << 20
_BATCH_FILES = 500
_BLANK = 8  # bytes
_HURRY = 0.1  # before a deadline, batches are this much smaller
_STORED_ELSEWHERE = (
    "A turn is stored once, and these are in another project. See `quoth project link`."
)


class Report:
    """What a pass did. `failed` and `skipped` give the reason for each path."""

    def __init__(self) -> None:
        self.files = 0
        self.bytes = 0
        self.turns = 0
        self.memories = 0
        self.sessions: set[tuple[str | None, str]] = set()  # (project, session) that gained turns
        self.failed: dict[str, str] = {}
        self.skipped: dict[str, str] = {}

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "sessions": len(self.sessions)}

    def __repr__(self) -> str:
        return f"<ingested {self.to_json()}>"


class Run:
    """Call `read` for each file, then `flush`. Turns and cursors are committed together.

    `moment` is why sessions are checkpointed, or None to store turns only. Unless `asked`, by
    someone naming the files, sessions that ran while quoth was off are left alone.
    """

    def __init__(self, moment: str | None, *, asked: bool, deadline: float | None = None) -> None:
        self.moment = moment
        self.asked = asked
        self.deadline = deadline
        self.report = Report()
        self.on_progress: Callable[[int], None] = lambda done: None
        self._turns: dict[Context, list[Turn]] = {}
        self._settle: dict[Context, dict[str, None]] = {}
        self._cursors: dict[str, dict[str, Any]] = {}
        self._problems: dict[str, dict[str, Any] | None] = {}
        self._held = self._characters = 0
        self._ctx: Context | None = None

    def read(self, routing: Routing, path: str, *, named: bool = True) -> bool:
        """Read one file. False if time ran out. Unless `named`, it need not be a transcript."""
        self._ctx = routing.ctx
        if not path.isascii() and "?" in label(path.replace("?", "")):
            self.report.failed[label(path)] = "Its name is not UTF-8. Rename it."
            return True
        stamp, cursor, finished = stamp_of(path), self._cursor(routing, path), True
        changed = stamp != cursor.get("stamp") and (stamp or self.asked)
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
        due = self.moment and cursor.get("unsettled")
        if due and (ctx := self._place(routing, path, cursor)):
            self._settle.setdefault(ctx, {}).update(dict.fromkeys(cursor["unsettled"]))
        # A model's reading of a file must not make the real one seem done.
        if (changed or due) and routing.trusts(path):
            self._cursors[path] = cursor | {"stamp": stamp if finished else None}
        self.report.files += bool(stamp) and path not in self.report.skipped
        self.report.bytes += stamp[0] if stamp else 0
        self.on_progress(self.report.bytes)
        if len(self._cursors) >= _BATCH_FILES:
            self.flush()
        return finished

    def flush(self) -> None:
        """Commit what has been read."""
        if not self._ctx or not (self._turns or self._settle or self._cursors or self._problems):
            return
        db, before = self._ctx.db, self.report.turns
        with db:
            for ctx in {**self._turns, **self._settle}:
                self._store(ctx)
            for path, cursor in self._cursors.items():
                local.put(db, CURSOR + path, cursor)
            for path, problem in self._problems.items():
                health.clear_failure(db, path)
                if problem:
                    health.note_failure(db, path, **problem)
                    health.note_capture(self._ctx, os.path.basename(path), "", 0, "failed")
        self._turns, self._settle, self._cursors, self._problems = {}, {}, {}, {}
        self._held = self._characters = 0
        if self.report.turns > before:
            self._ctx.wake_worker()

    def _cursor(self, routing: Routing, path: str) -> dict[str, Any]:
        """Where to go on from: `{format, state, stamp, project, unsettled, partial, unplaced}`.

        `unsettled` are sessions that lack a checkpoint. A `partial` reading passed over something,
        which one who asks gets after all. An `unplaced` file waits for a hook to name its project.
        """
        cursor: dict[str, Any] = local.get(routing.ctx.db, CURSOR + path, {})
        moved = cursor.get("project") not in (None, routing.ctx.project)
        if self.asked and moved and (routing.fixed or not routing.folder_of(cursor["state"])):
            if load(READERS[cursor["format"]]).lasting_ids:
                self.report.skipped[path] = _STORED_ELSEWHERE
            return {}
        again = (self.asked and cursor.get("partial")) or (
            cursor.get("unplaced") and not routing.found
        )
        return {} if again else cursor

    def _read(self, routing: Routing, path: str, cursor: dict[str, Any]) -> bool:
        cursor["format"] = cursor.get("format") or format_of(path)
        if not cursor["format"]:
            if os.path.getsize(path) > _BLANK:
                self.report.skipped[path] = "It holds no whole row of JSON."
            return True
        state = cursor.setdefault("state", {})
        reader: Reader = load(READERS[cursor["format"]])(path, state)
        options = {"lasting_ids": reader.lasting_ids, "trusted": routing.trusts(path)}
        modified, session, finished = os.path.getmtime(path), None, True
        for message in reader.messages():
            if session != state["session"]:
                if not (ctx := self._place(routing, path, cursor)):
                    return True
                session, into = state["session"], ctx
                since = float("-inf") if self.asked else switched_on_at(ctx)
                cursor["unsettled"] = sorted({*cursor.get("unsettled", ()), label(session)})
            state["time"] = state.get("time") or modified
            if (message.time or modified) < since:
                cursor["partial"] = True
            elif self._hold(into, to_turns(into, message, state, reader.host, **options)):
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

    def _place(self, routing: Routing, path: str, cursor: dict[str, Any]) -> Context | None:
        """The context that a file's session is stored in, if it may be stored."""
        state = cursor["state"]
        ctx = routing.context_for(path, state)
        if not ctx or not ctx.remembering:
            why = "Its project is not remembered." if ctx else "Its project is not known."
        elif ctx.forgot(label(state["session"])):
            why = "Its session was forgotten."
        elif (routing.found or not self.asked) and is_skipped(ctx.home, label(state["session"])):
            why = "It ran with QUOTH_DISABLE."
        else:
            cursor["project"] = ctx.project
            return ctx
        self.report.skipped[path] = why
        cursor.clear()
        cursor.update(partial=True, unplaced=not ctx)
        return None

    def _store(self, ctx: Context) -> None:
        added, passing = store_turns(ctx, self._turns.get(ctx, ()))
        self.report.turns += len(added)
        self.report.sessions.update((ctx.project, t.session or "") for t in (*added, *passing))
        if taken := added or passing:
            health.note_capture(ctx, taken[-1].session or "", taken[-1].meta["host"], len(taken))
        sessions = self._settle.get(ctx, {})
        self.report.memories += checkpoint_sessions(ctx, sessions, self.moment or "idle", passing)
        for cursor in self._cursors.values():
            if cursor.get("project") == ctx.project:
                cursor["unsettled"] = [s for s in cursor.get("unsettled", ()) if s not in sessions]

    def _fail(self, routing: Routing, path: str, reason: str) -> None:
        self.report.failed[path] = reason
        if os.path.exists(path):
            where = placed(routing.ctx) if routing.fixed or not routing.found else {}
            details = {"path": path, "trusted": routing.trusts(path), "fixed": routing.fixed}
            self._problems[path] = {"message": f"Cannot read {path}: {reason}", **details, **where}


def _advice(reader: Reader) -> str:
    if reader.lasting_ids:
        return "The host's format may have changed: run `quoth update`, then `quoth heal`."
    return "The other rows are stored. Mend the file and ingest it again."
