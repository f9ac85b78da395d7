"""Transcripts that a person asks to have read: those handed in, and those from before setup."""

from __future__ import annotations

import os

from quoth.access.context import Context
from quoth.access.gate import AGENT
from quoth.access.off import is_off
from quoth.access.projects import Place, known_project
from quoth.access.roster.agents import require_manager
from quoth.capture import queue
from quoth.capture.queue import is_behind
from quoth.capture.read_files import IngestReport, Run, format_of
from quoth.capture.routing import Routing
from quoth.capture.store_turns import expire_turns
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.hosts import reader_of, stubs_of
from quoth.hosts.transcripts.formats import SUFFIXES
from quoth.hosts.transcripts.reader import MISSHAPEN
from quoth.ledger.store import roster
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import TypedDict

    from quoth.hosts.transcripts.reader import ReaderState

    Path = str | os.PathLike[str]

    Progress = Callable[[float, float], None]

    class Discovered(TypedDict):
        name: str
        folder: str
        id: str | None
        state: str  # `new`, `on` or `off`
        hosts: list[str]
        sessions: int
        last: str


_JSON = (".jsonl", ".jsonl.zst", ".ndjson", ".json")


def ingest(
    ctx: Context,
    paths: Iterable[Path] | Path,
    project: Path | None = None,
    progress: Progress | None = None,
) -> IngestReport:
    """Read files and folders. Each goes to `project`, else the one it recorded, else this one.

    A file that cannot be read is in the report's `failed`, and does not stop the others.
    """
    if project:
        there = ctx.at(Place(project))
        if ctx.role == AGENT and there.project != ctx.project:
            raise Forbidden("An agent cannot ingest into another project. Ask the user to.")
        ctx = ctx if there.project == ctx.project else there
    routing = Routing(ctx, fixed=bool(project))
    files: dict[str, bool] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.path.realpath(os.path.expanduser(given))
        if os.path.isdir(path):
            files = dict.fromkeys(_walk(path, routing), False) | files
        elif ctx.role != AGENT and (sessions := stubs_of(ctx.home, path)):
            files |= dict.fromkeys(sessions, True)
        elif os.path.isfile(path):
            files[path] = True
        elif os.path.exists(path):
            raise Invalid(f"{given} is not a file or a folder. Save it to a file first.")
        else:
            raise NotFound(f"There is no file or folder {given}. Check the path.")
    return read_files(routing, files, "ingest", progress)


def read_files(
    routing: Routing, files: dict[str, bool], trigger: str | None, progress: Progress | None = None
) -> IngestReport:
    """`files` says for each path whether it was named, and so must be a transcript."""
    run, total = Run(trigger, asked=True), sum(map(os.path.getsize, files))
    if progress:
        run.on_progress = lambda done: progress(done, total)
    for path in sorted(files, key=_in_order):
        run.read(routing, path, named=files[path])
    run.flush()
    while expire_turns(routing.ctx):
        pass
    return run.report


def _in_order(path: str) -> tuple[float, str]:
    """Oldest first, so that a fork's copied rows stay with the session that had them first."""
    return os.path.getmtime(path), path


def _walk(top: str, routing: Routing) -> Iterator[str]:
    for folder, below, names in os.walk(top):
        a_hosts = queue.is_inside(folder + os.sep, routing.host_folders)
        below[:] = [
            name
            for name in below
            if name not in (".git", ".venv", "node_modules", "tool-results")
            and not (a_hosts and queue.is_clutter(name))
        ]
        for name in names:
            path = os.path.join(folder, name)
            path = os.path.realpath(path) if os.path.islink(path) else path
            if name.lower().endswith(_JSON if a_hosts else _JSON + SUFFIXES) and os.path.isfile(
                path
            ):
                yield path


# The transcripts that hosts wrote before quoth was listening, and their projects.


def find_past(ctx: Context, everywhere: bool = False, *, unread: bool = False) -> list[str]:
    """This project's transcripts in every host's folders, or with `everywhere`, any project's.

    With `unread`, only those that are not yet stored and checkpointed.
    """
    if ctx.role != AGENT:
        queue.note_moved_folders(ctx)
    elif everywhere:
        raise Forbidden("An agent backfills its own project only. Ask the user to run this.")
    roots = [root for some in queue.host_folders(ctx).values() for root in some]
    paths = [path for root in roots for path in queue.changed_since(root, 0)]
    paths = [path for path in paths if os.path.getsize(path)]
    paths += stubs_of(ctx.home) if ctx.role != AGENT else []
    if unread:
        paths = [p for p in paths if is_behind(ctx, p) or queue.cursor_of(ctx, p).get("partial")]
    if everywhere:
        return paths
    routing, ours = Routing(ctx), roster.aliases(ctx.db, [ctx.project or ""])
    places: dict[tuple[str, str | None], tuple[Place, str | None]] = {}

    def is_ours(path: str) -> bool:
        state = queue.cursor_of(ctx, path).get("state") or header_of(path)
        if not (folder := routing.folder_of(state)):
            return False
        if (key := (folder, state.get("origin"))) not in places:
            places[key] = (place := Place(*key), known_project(ctx.db, ctx.guild, place))
        place, project = places[key]
        return (routing.former_project(place, path) or project) in ours

    return list(filter(is_ours, paths))


def backfill(
    ctx: Context, paths: list[str], *, summaries: bool = True, progress: Progress | None = None
) -> IngestReport:
    """Store the turns of what `find_past` found, and with `summaries` checkpoint each session."""
    trigger = "ingest" if summaries else None
    return read_files(Routing(ctx, found=True), dict.fromkeys(paths, False), trigger, progress)


def header_of(path: str) -> ReaderState:
    """What a file says about its session by the time of its first message."""
    state: ReaderState = {}
    try:
        if name := format_of(path):
            next(reader_of(name)(path, state).messages(), None)
    except (*MISSHAPEN, OSError):
        pass  # it names no project, so it is not this one's
    return state


def discover(ctx: Context) -> list[Discovered]:
    """Each project that still exists, the latest used first. Nothing is registered or read in."""
    require_manager(ctx, "discover projects")
    routing = Routing(ctx)
    found: dict[str, Discovered] = {}
    for host, roots in queue.host_folders(ctx).items():
        for path in (path for root in roots for path in queue.changed_since(root, 0)):
            state = header_of(path)
            folder = routing.folder_of(state)
            if state.get("subagent") or not folder or not os.path.isdir(folder):
                continue
            place = Place(folder)
            entry = found.get(place.path) or _entry(ctx, place)
            entry["hosts"] = sorted({*entry["hosts"], host})
            entry["sessions"] += 1
            entry["last"] = max(entry["last"], to_iso(int(os.path.getmtime(path))))
            found[place.path] = entry
    return sorted(found.values(), key=lambda entry: entry["last"], reverse=True)


def _entry(ctx: Context, place: Place) -> Discovered:
    project = known_project(ctx.db, ctx.guild, place)
    state = "on" if ctx.replace(project=project, place=place).remembering else "off"
    if not project:
        state = "off" if is_off(ctx.db, ctx.guild, "", place) else "new"
    return {
        "name": place.name,
        "folder": place.root,
        "id": project,
        "state": state,
        "hosts": [],
        "sessions": 0,
        "last": "",
    }
