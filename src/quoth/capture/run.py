"""One pass over some transcripts: read what is new in each, and store it in batches."""

from __future__ import annotations

import os
import time

from quoth.capture import health
from quoth.capture.checkpoint import checkpoint_sessions
from quoth.capture.formats import NotATranscript, format_of
from quoth.capture.intake import store_turns, to_turns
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
_HURRIED_TURNS = 200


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
        stamp, finished = stamp_of(path), True
        cursor = self._cursor(routing, path)
        try:
            if stamp != cursor.get("stamp") and (stamp or self.asked):
                finished = self._read(routing, path, cursor)
                self.report.files += 1
                cursor["stamp"] = stamp if finished else None
            elif cursor.get("unsettled"):
                self._place(routing, path, cursor, cursor["state"])
            else:
                self.report.files += bool(stamp)
                return True
        except (*MISSHAPEN, OSError) as error:
            reason = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            if isinstance(error, NotATranscript) and not named:
                self.report.skipped[path] = "It is not a transcript."
            else:
                self._fail(routing, path, reason)
            cursor = {**cursor, "stamp": stamp, "partial": True}
        if routing.trusts(path):  # or a model could make the real reading seem done
            self._cursors[path] = cursor
        self.on_progress(self.report.bytes + (stamp or [0])[0])
        self.report.bytes += (stamp or [0])[0]
        if len(self._cursors) >= _BATCH_TURNS // 4:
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
        """Where to go on from. One who asks gets whatever an earlier reading passed over."""
        cursor: dict[str, Any] = local.get(routing.ctx.db, CURSOR + path, {})
        elsewhere = cursor.get("project") != routing.ctx.project and (
            routing.fixed or not cursor.get("state", {}).get("folder")
        )
        again = self.asked and (cursor.get("partial") or elsewhere)
        return {} if again or (cursor.get("unplaced") and not routing.found) else cursor

    def _read(self, routing: Routing, path: str, cursor: dict[str, Any]) -> bool:
        cursor["format"] = cursor.get("format") or format_of(path)
        if not cursor["format"]:
            return True
        state = cursor.setdefault("state", {})
        reader: Reader = load(READERS[cursor["format"]])(path, state)
        options = {"lasting_ids": reader.lasting_ids, "trusted": routing.trusts(path)}
        modified, session, finished = os.path.getmtime(path), None, True
        ctx, since = None, float("-inf")
        batch = _HURRIED_TURNS if self.deadline else _BATCH_TURNS
        for message in reader.messages():
            if session != state["session"]:
                session = state["session"]
                if not (ctx := self._place(routing, path, cursor, state)):
                    return True
                since = since if self.asked else switched_on_at(ctx)
            state["time"] = state.get("time") or modified
            if not ctx or (message.time or modified) < since:
                cursor["partial"] = True
                continue
            self._turns.setdefault(ctx, []).extend(
                to_turns(ctx, message, state, reader.host, **options)
            )
            self._held += 1
            self._characters += len(message.text)
            if self._held >= batch or self._characters >= _BATCH_CHARACTERS:
                later = self._settle.pop(ctx, {})  # checkpoints wait for the end of the file
                self._settle[ctx] = {s: None for s in later if s not in cursor["unsettled"]}
                self.flush()
                self._settle[ctx] = dict.fromkeys(cursor["unsettled"] if self.moment else ())
                self.on_progress(self.report.bytes + state.get("offset", 0))
                if self.deadline and time.monotonic() > self.deadline:
                    finished = False
                    break
        if not ctx and cursor.get("unsettled"):
            self._place(routing, path, cursor, state)
        cursor["state"] = reader.bookmark()
        if reader.problem:
            cursor["partial"] = True
            self._fail(routing, path, f"{reader.problem} {_advice(reader)}")
        elif not cursor.get("partial"):
            self._problems[path] = None
        return finished

    def _place(
        self, routing: Routing, path: str, cursor: dict[str, Any], state: dict[str, Any]
    ) -> Context | None:
        """The context that a file's session is stored in, if it may be. Plans its checkpoint."""
        ctx = routing.context_for(path, state)
        if not ctx or not ctx.remembering:
            why = "Its project is not remembered." if ctx else "Its project is not known."
        elif ctx.forgot(state["session"]):
            why = "Its session was forgotten."
        elif (routing.found or not self.asked) and is_skipped(ctx.home, state["session"]):
            why = "It ran with QUOTH_DISABLE."
        else:
            cursor["project"] = ctx.project
            sessions = list({*cursor.get("unsettled", ()), state["session"]})
            cursor["unsettled"] = sessions
            if self.moment:
                self._settle.setdefault(ctx, {}).update(dict.fromkeys(sessions))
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
