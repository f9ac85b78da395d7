"""`quoth ingest`: transcripts that someone hands in, stored and checkpointed before it returns."""

from __future__ import annotations

import os

from quoth.access.gate import AGENT
from quoth.access.projects import Place
from quoth.capture import queue
from quoth.capture.read_files import IngestReport, Run
from quoth.capture.routing import Routing
from quoth.capture.store_turns import expire_turns
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.hosts import stubs_of
from quoth.hosts.transcripts.text import SUFFIXES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from quoth.access.context import Context

    Path = str | os.PathLike[str]
    Progress = Callable[[float, float], None]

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
