"""`quoth backfill`: the transcripts that the hosts wrote before quoth was listening."""

from __future__ import annotations

import os

from quoth.access.gate import AGENT
from quoth.access.projects import Place, known_project
from quoth.capture import folders
from quoth.capture.formats import format_of
from quoth.capture.ingest import read_files
from quoth.capture.queue import CURSOR, is_behind
from quoth.capture.readers.base import MISSHAPEN
from quoth.capture.readers.table import READERS
from quoth.capture.routing import Routing
from quoth.capture.stubs import stubs_of, usual_database
from quoth.model.errors import Forbidden
from quoth.store import local, roster
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.capture.ingest import Progress
    from quoth.capture.run import Report


def find_past(ctx: Context, everywhere: bool = False, *, unread: bool = False) -> list[str]:
    """This project's transcripts in every host's folders, or with `everywhere`, any project's.

    With `unread`, only those that are not yet stored and checkpointed.
    """
    if ctx.role != AGENT:
        folders.note_moved_folders(ctx)
    elif everywhere:
        raise Forbidden("An agent backfills its own project only. Ask the user to run this.")
    roots = [root for some in folders.host_folders(ctx).values() for root in some]
    paths = [path for root in roots for path in folders.changed_since(root, 0)]
    paths = [path for path in paths if os.path.getsize(path)]
    paths += stubs_of(ctx.home, usual_database()) if ctx.role != AGENT else []
    if unread:
        paths = [p for p in paths if is_behind(ctx, p) or _cursor(ctx, p).get("partial")]
    if everywhere:
        return paths
    routing, ours = Routing(ctx), roster.aliases(ctx.db, [ctx.project or ""])
    projects: dict[tuple[str, str | None], str | None] = {}

    def is_ours(path: str) -> bool:
        state = _cursor(ctx, path).get("state") or header_of(path)
        if not (folder := routing.folder_of(state)):
            return False
        if (key := (folder, state.get("origin"))) not in projects:
            projects[key] = known_project(ctx.db, ctx.guild, Place(*key))
        return projects[key] in ours

    return list(filter(is_ours, paths))


def backfill(
    ctx: Context, paths: list[str], *, summaries: bool = True, progress: Progress | None = None
) -> Report:
    """Store the turns of what `find_past` found, and with `summaries` checkpoint each session."""
    moment = "ingest" if summaries else None
    return read_files(Routing(ctx, found=True), dict.fromkeys(paths, False), moment, progress)


def _cursor(ctx: Context, path: str) -> dict[str, Any]:
    cursor: dict[str, Any] = local.get(ctx.db, CURSOR + path, {})
    return cursor


def header_of(path: str) -> dict[str, Any]:
    """What a file says about its session by the time of its first message."""
    state: dict[str, Any] = {}
    try:
        if name := format_of(path):
            next(load(READERS[name])(path, state).messages(), None)
    except (*MISSHAPEN, OSError):
        pass  # it names no project, so it is not this one's
    return state
