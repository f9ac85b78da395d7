"""The transcripts that hosts wrote before quoth was listening, and their projects."""

from __future__ import annotations

import os

from quoth.access.context import Context
from quoth.access.gate import AGENT
from quoth.access.off import is_off
from quoth.access.projects import Place, known_project
from quoth.access.roster.agents import require_manager
from quoth.capture import queue
from quoth.capture.ingest import read_files
from quoth.capture.queue import is_behind
from quoth.capture.read_files import format_of
from quoth.capture.routing import Routing
from quoth.errors import Forbidden
from quoth.hosts import reader_of, stubs_of
from quoth.hosts.transcripts.reader import MISSHAPEN
from quoth.ledger.store import roster
from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.capture.ingest import Progress
    from quoth.capture.read_files import IngestReport
    from quoth.hosts.transcripts.reader import ReaderState

    class Discovered(TypedDict):
        name: str
        folder: str
        id: str | None
        state: str  # `new`, `on` or `off`
        hosts: list[str]
        sessions: int
        last: str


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
