"""Why: a file's lines beside the conversations that produced them, or what led to a commit."""

import os
from dataclasses import dataclass, field

from fastapi import Response

from quoth.access.context import Context
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.recall.why import ask
from quoth.recall.why.reasons import HOW, Reason
from quoth.recall.why.targets import Files, Target, files_to_choose, find_target
from quoth.server.web.guard import Offset, Visit, new_router
from quoth.server.web.page import WebRequest

router = new_router()

LINES = 60  # on a page. Each commit among them costs a reading of its session.
FIRST_ANSWER_SECONDS = 0.05  # after which the lines are shown, and their sources follow
_ABOVE = 4  # lines that are shown before those asked for


@dataclass
class Source:
    """One commit and exchange, with the runs of lines that came from it."""

    number: int
    reason: Reason
    runs: list[ask.Lines] = field(default_factory=list)


@router.get("/why")
def why(
    page: Visit, project: str = "", what: str = "", start: Offset = 0, wait: bool = False
) -> Response:
    ctx, chosen = page.in_project(project)
    shared = {"what": what.strip(), "how": HOW, **chosen}
    if not ctx:
        return page.show("why", has_files=False, problem="", choices=[], **shared)
    files, problem = Files(ctx), ""
    try:
        target = find_target(ctx, files, what) if what.strip() else Target()
        if target.commit:
            reasons = ask.why(ctx, target.commit)
            return page.show("why_commit", commit=target.commit, reasons=reasons, **shared)
        if files.root and os.path.isfile(os.path.join(files.root, target.path)):
            return _file(page, ctx, target, start, wait, shared)
    except (Ambiguous, Invalid, NotFound) as error:
        problem = str(error)
    choices = files_to_choose(ctx, what)
    has_files = bool(files.root)
    return page.show("why", has_files=has_files, problem=problem, choices=choices, **shared)


def _file(
    page: WebRequest,
    ctx: Context,
    target: Target,
    start: int,
    wait: bool,
    shared: dict[str, object],
) -> Response:
    lines = Files(ctx).lines(target.path)
    if any("\0" in line for line in lines):
        raise Invalid(f"{target.path} is not text, so it has no lines to show.")
    wanted = target.spans[0][0] - _ABOVE if target.spans else 1
    first = max(min(start or wanted, len(lines)), 1)
    first = 1 if len(lines) <= LINES else first
    last = min(first + LINES - 1, len(lines))
    sources: dict[tuple[str | None, str | None], Source] = {}
    runs: list[tuple[ask.Lines, Source | None]] = []
    is_whole, seconds = True, None if wait else FIRST_ANSWER_SECONDS
    try:
        blamed = ask.blame(ctx, target.path, (first, last), seconds) if lines else []
    except TimeoutError:
        is_whole, blamed = False, [ask.Lines(first, lines[first - 1 : last], None)]
    for run in blamed:
        source = None
        if reason := run.reason:
            new = Source(len(sources) + 1, reason)
            source = sources.setdefault((reason.commit, reason.exchange), new)
            source.runs.append(run)
        runs.append((run, source))
    return page.show(
        "why_file",
        target=target,
        runs=runs,
        is_whole=is_whole,
        sources=list(sources.values()),
        first=first,
        last=last,
        total=len(lines),
        earlier=max(first - LINES, 1) if first > 1 else None,
        later=last + 1 if last < len(lines) else None,
        **shared,
    )
