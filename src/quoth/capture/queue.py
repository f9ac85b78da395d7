"""Queueing transcripts for the worker, and finding them in the hosts' folders."""

from __future__ import annotations

import os
import time

from quoth.hosts import all_hosts, host_of
from quoth.ledger.store import jobs, local
from quoth.ledger.times import DAY
from quoth.system.home import make_home, owner_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.hosts.transcripts.reader import ReaderState

    class Cursor(TypedDict, total=False):
        """How far a transcript has been read."""

        format: str | None
        version: int  # of the reader
        state: ReaderState
        stamp: list[int] | None  # its size and time, once read to the end
        project: str | None
        unsettled: list[str]  # sessions that lack a checkpoint
        partial: bool  # something was passed over, which one who asks gets after all
        unplaced: bool  # it waits for a hook to name its project

    class Sweep(TypedDict):
        on: bool
        since: float  # earlier sessions wait for `quoth backfill`


CURSOR = "transcript:"  # + path: how far a file has been read
SWEEP = "capture:sweep"
IDLE_SECONDS = 300
_FEW = 20
_SKIPPED = "skipped"
_FORGOTTEN_AFTER = 2 * DAY

_MOVED = "capture:folders"
# Beside their transcripts, hosts keep notes and saved tool output.
_NOT_TRANSCRIPTS = ("memory", "tool-results", "tool-outputs", "checkpoints", "bin", "plans")

DISTIL = "distil"
# A session that only went quiet may go on. If it does not, it ended without telling.
_DISTIL_AFTER_SECONDS = 3600


def queue_capture(ctx: Context, transcript: str, trigger: str = "turn") -> None:
    """Have the worker read a transcript. `trigger` is `turn`, `compaction` or `end`."""
    if not transcript or not ctx.remembering:
        return
    path = os.path.realpath(transcript)
    with ctx.db:
        _watch(ctx, path)
        if trigger == "turn":  # the checkpoint waits until the session goes quiet
            jobs.add(ctx.db, "capture", path, ctx.job_arguments())
            jobs.add(
                ctx.db, "checkpoint", path, {**ctx.job_arguments(), "moment": "idle"}, IDLE_SECONDS
            )
        else:
            jobs.add(ctx.db, "checkpoint", path, {**ctx.job_arguments(), "moment": trigger})
    ctx.wake_worker()


def read_pending(ctx: Context, deadline: float, transcript: str | None = None) -> bool:
    """Read and checkpoint this project's sessions that are ahead of the store.

    `deadline` is on the clock of `time.monotonic`; what does not fit is left to the worker,
    and the answer is then False. `transcript` is the calling session's own.
    """
    if not ctx.remembering:
        return True
    now, looked = time.time(), f"capture:looked:{ctx.project}"
    sweep = local.get(ctx.db, SWEEP) or set_sweeping(ctx, True, since=now - DAY)
    note_moved_folders(ctx)
    if transcript:
        _watch(ctx, os.path.realpath(transcript))
    watched = local.under(ctx.db, _watching(ctx))
    since = max(sweep["since"], local.get(ctx.db, looked, 0))
    nearby = list(changed_nearby(ctx, since)) if sweep["on"] else []
    behind = [path for path in dict.fromkeys([*watched, *nearby]) if is_behind(ctx, path)]
    done = True
    if behind:
        from quoth.capture.sweep import read_behind

        done = read_behind(ctx, behind, watched, deadline)
    quiet = [path for path, seen in watched.items() if now - seen > _FORGOTTEN_AFTER]
    if done and (behind or quiet or len(nearby) > _FEW):
        with ctx.db:
            local.put(ctx.db, looked, now - 5)  # some file systems round their times
            for path in quiet:
                local.delete(ctx.db, _watching(ctx) + path)
    return done


def is_capturing(ctx: Context) -> bool:
    """Whether a host is wired here. Until one is, nothing looks in the hosts' folders."""
    return bool(local.get(ctx.db, SWEEP) or local.under(ctx.db, _watching(ctx)))


def cursor_of(ctx: Context, path: str) -> Cursor:
    cursor: Cursor = local.get(ctx.db, CURSOR + path, {})
    return cursor


def is_behind(ctx: Context, path: str) -> bool:
    """Whether a file has changed since it was last read, or its session lacks a checkpoint."""
    stat = size_and_mtime(path)
    cursor = cursor_of(ctx, path)
    return bool(cursor.get("unsettled") or (stat and stat[0] and stat != cursor.get("stamp")))


def size_and_mtime(path: str) -> list[int] | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return [found.st_size, found.st_mtime_ns]


def set_sweeping(ctx: Context, on: bool, since: float | None = None) -> Sweep:
    """Start or stop looking for sessions whose hooks never fired, from now on."""
    sweep: Sweep | None = local.get(ctx.db, SWEEP)
    if not sweep or sweep["on"] != on:
        sweep = {"on": on, "since": since or time.time()}
        local.put(ctx.db, SWEEP, sweep)
    note_moved_folders(ctx)
    return sweep


def skip_session(home: str, session: str) -> None:
    """Keep a session that ran with QUOTH_DISABLE from the sweep and from backfill."""
    make_home(home)
    make_home(os.path.join(home, _SKIPPED))
    os.close(owner_only(_skip_marker(home, session), os.O_CREAT | os.O_WRONLY))


def is_skipped(home: str, session: str) -> bool:
    return os.path.exists(_skip_marker(home, session))


def _watch(ctx: Context, path: str) -> None:
    name, now = _watching(ctx) + path, time.time()
    if now - local.get(ctx.db, name, 0) > DAY / 24:
        local.put(ctx.db, name, now)


def _watching(ctx: Context) -> str:
    return f"capture:open:{ctx.project}:"


def _skip_marker(home: str, session: str) -> str:
    return os.path.join(home, _SKIPPED, "".join(filter(str.isalnum, session))[:100] or "-")


def host_folders(ctx: Context) -> dict[str, list[str]]:
    """Each host's usual folder, and any other that a hook or `quoth setup` has seen it use.

    This process's own variables do not count: a model could set them to vouch for any file.
    """
    moved = local.get(ctx.db, _MOVED, {})
    found = {}
    for name, host in all_hosts().items():
        if host.transcripts:
            roots = [_folder(*host.transcripts[1:]), *moved.get(name, ())]
            if host.archive:
                roots += [_folder(os.path.dirname(root), host.archive) for root in roots]
            found[name] = list(dict.fromkeys(roots))
    return found


def note_moved_folders(ctx: Context) -> None:
    """Remember where this process's environment says the hosts live."""
    for name, host in all_hosts().items():
        variable, _, below = host.transcripts or ("", "", "")
        if home := os.environ.get(variable):
            moved = local.get(ctx.db, _MOVED, {})
            if (folder := _folder(home, below)) not in moved.setdefault(name, []):
                moved[name].append(folder)
                local.put(ctx.db, _MOVED, moved)


def is_inside(path: str, folders: dict[str, list[str]]) -> bool:
    return path.startswith(tuple(f + os.sep for some in folders.values() for f in some))


def changed_since(folder: str, since: float, *, deep: bool = True) -> Iterator[str]:
    """The transcripts under a host's folder that were written to at or after `since`."""
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return
    for entry in entries:
        try:
            if is_transcript(folder, entry.name):
                if entry.stat().st_mtime >= since:
                    yield entry.path
            elif deep and entry.is_dir(follow_symlinks=False) and not is_clutter(entry.name):
                yield from changed_since(entry.path, since)
        except OSError:
            continue  # the host has just deleted it


def is_transcript(folder: str, name: str) -> bool:
    """Whether a file in a host's folder is a transcript, going by its name."""
    in_chats = f"{os.sep}chats" in folder
    return name.endswith((".jsonl", ".jsonl.zst")) or (in_chats and name.endswith(".json"))


def is_clutter(name: str) -> bool:
    return name in _NOT_TRANSCRIPTS


def changed_nearby(ctx: Context, since: float) -> Iterator[str]:
    """Changed transcripts that may be this project's, found without walking every folder."""
    if not ctx.place:
        return
    here = {ctx.place.root, ctx.place.folder}
    for name, roots in host_folders(ctx).items():
        for root in roots:
            for folder, deep in host_of(name).recent_folders(root, here, since):
                yield from changed_since(folder, since, deep=deep)


def companions(path: str) -> list[str]:
    """The files of a session's subagents, which fire no hooks of their own."""
    return sorted(changed_since(os.path.join(path.removesuffix(".jsonl"), "subagents"), 0))


def _folder(home: str, below: str) -> str:
    return os.path.realpath(os.path.join(os.path.expanduser(home), below))


def queue_distillation(ctx: Context, session: str, trigger: str) -> None:
    # What a person ingests may be years of sessions: `backfill distil` gives the cost first.
    if ctx.config["distil.backend"] != "off" and trigger != "ingest":
        delay = 0 if trigger in ("end", "compaction") else _DISTIL_AFTER_SECONDS
        jobs.add(
            ctx.db,
            DISTIL,
            f"{ctx.estate} {session}",
            ctx.job_arguments() | {"session": session},
            delay,
        )
