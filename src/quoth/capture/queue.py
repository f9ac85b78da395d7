"""What hooks call. It imports no reader until there is something to read."""

from __future__ import annotations

import os
import time

from quoth.capture import folders
from quoth.model.times import DAY
from quoth.store import jobs, local
from quoth.system.home import make_home, owner_only
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context

CURSOR = "transcript:"  # + path: how far a file has been read
SWEEP = "capture:sweep"  # {on, since}: sessions from before `since` wait for `quoth backfill`
IDLE_SECONDS = 300
_FEW = 20
_SKIPPED = "skipped"
_FORGOTTEN_AFTER = 2 * DAY


def queue_capture(ctx: Context, transcript: str, moment: str = "turn") -> None:
    """Have the worker read a transcript. `moment` is `turn`, `compaction` or `end`."""
    if not transcript or not ctx.remembering:
        return
    path = os.path.realpath(transcript)
    with ctx.db:
        _watch(ctx, path)
        if moment == "turn":  # the checkpoint waits until the session goes quiet
            jobs.add(ctx.db, "capture", path, placed(ctx))
            jobs.add(ctx.db, "checkpoint", path, {**placed(ctx), "moment": "idle"}, IDLE_SECONDS)
        else:
            jobs.add(ctx.db, "checkpoint", path, {**placed(ctx), "moment": moment})
    ctx.wake_worker()


def catch_up(ctx: Context, deadline: float, transcript: str | None = None) -> bool:
    """Read and checkpoint this project's sessions that are ahead of the store.

    `deadline` is on the clock of `time.monotonic`; what does not fit is left to the worker,
    and the answer is then False. `transcript` is the calling session's own.
    """
    if not ctx.remembering:
        return True
    now, looked = time.time(), f"capture:looked:{ctx.project}"
    sweep = local.get(ctx.db, SWEEP) or set_sweeping(ctx, True, since=now - DAY)
    folders.note_moved_folders(ctx)
    if transcript:
        _watch(ctx, os.path.realpath(transcript))
    watched = local.under(ctx.db, _watching(ctx))
    since = max(sweep["since"], local.get(ctx.db, looked, 0))
    nearby = list(folders.changed_nearby(ctx, since)) if sweep["on"] else []
    behind = [path for path in dict.fromkeys([*watched, *nearby]) if is_behind(ctx, path)]
    done = not behind or load("quoth.capture.sweep:read_behind")(ctx, behind, watched, deadline)
    quiet = [path for path, seen in watched.items() if now - seen > _FORGOTTEN_AFTER]
    if done and (behind or quiet or len(nearby) > _FEW):
        with ctx.db:
            local.put(ctx.db, looked, now - 5)  # some file systems round their times
            for path in quiet:
                local.delete(ctx.db, _watching(ctx) + path)
    return bool(done)


def is_capturing(ctx: Context) -> bool:
    """Whether a host is wired here. Until one is, nothing looks in the hosts' folders."""
    return bool(local.get(ctx.db, SWEEP) or local.under(ctx.db, _watching(ctx)))


def is_behind(ctx: Context, path: str) -> bool:
    """Whether a file has changed since it was last read, or its session lacks a checkpoint."""
    stamp = stamp_of(path)
    cursor = local.get(ctx.db, CURSOR + path, {})
    return bool(cursor.get("unsettled") or (stamp and stamp[0] and stamp != cursor.get("stamp")))


def stamp_of(path: str) -> list[int] | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return [found.st_size, found.st_mtime_ns]


def set_sweeping(ctx: Context, on: bool, since: float | None = None) -> dict[str, Any]:
    """Start or stop looking for sessions whose hooks never fired, from now on."""
    sweep: dict[str, Any] = local.get(ctx.db, SWEEP, {})
    if sweep.get("on") != on:
        sweep = {"on": on, "since": since or time.time()}
        local.put(ctx.db, SWEEP, sweep)
    folders.note_moved_folders(ctx)
    return sweep


def skip_session(home: str, session: str) -> None:
    """Keep a session that ran with QUOTH_DISABLE from the sweep and from backfill."""
    make_home(home)
    make_home(os.path.join(home, _SKIPPED))
    os.close(owner_only(_skip_marker(home, session), os.O_CREAT | os.O_WRONLY))


def is_skipped(home: str, session: str) -> bool:
    return os.path.exists(_skip_marker(home, session))


def placed(ctx: Context) -> dict[str, Any]:
    """What a job needs in order to store where this context would."""
    return {"project": ctx.project, "agent": ctx.agent, "folder": ctx.place and ctx.place.folder}


def _watch(ctx: Context, path: str) -> None:
    name, now = _watching(ctx) + path, time.time()
    if now - local.get(ctx.db, name, 0) > DAY / 24:
        local.put(ctx.db, name, now)


def _watching(ctx: Context) -> str:
    return f"capture:open:{ctx.project}:"


def _skip_marker(home: str, session: str) -> str:
    return os.path.join(home, _SKIPPED, "".join(filter(str.isalnum, session))[:100] or "-")
