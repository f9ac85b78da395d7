"""Where the hosts keep transcripts on this machine, and which of them have changed."""

from __future__ import annotations

import os
import time

from quoth.capture.readers.table import FOLDERS
from quoth.model.times import DAY
from quoth.store import local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.access.context import Context

_MOVED = "capture:folders"
# Beside their transcripts, hosts keep notes and saved tool output.
_NOT_TRANSCRIPTS = ("memory", "tool-results", "tool-outputs", "checkpoints", "bin", "plans")


def host_folders(ctx: Context) -> dict[str, list[str]]:
    """Each host's usual folder, and any other that a hook or `quoth setup` has seen it use.

    This process's own variables do not count: a model could set them to vouch for any file.
    """
    moved = local.get(ctx.db, _MOVED, {})
    return {
        host: list(dict.fromkeys([_folder(home, below), *moved.get(host, ())]))
        for host, (_, home, below) in FOLDERS.items()
    }


def note_moved_folders(ctx: Context) -> None:
    """Remember where this process's environment says the hosts live."""
    for host, (variable, _, below) in FOLDERS.items():
        if home := os.environ.get(variable):
            moved = local.get(ctx.db, _MOVED, {})
            if (folder := _folder(home, below)) not in moved.setdefault(host, []):
                moved[host].append(folder)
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
    in_chats = f"{os.sep}chats" in folder
    for entry in entries:
        try:
            if entry.name.endswith(".jsonl") or (in_chats and entry.name.endswith(".json")):
                if entry.stat().st_mtime >= since:
                    yield entry.path
            elif deep and entry.is_dir(follow_symlinks=False) and not is_clutter(entry.name):
                yield from changed_since(entry.path, since)
        except OSError:
            continue  # the host has just deleted it


def is_clutter(name: str) -> bool:
    return name in _NOT_TRANSCRIPTS


def changed_nearby(ctx: Context, since: float) -> Iterator[str]:
    """Changed transcripts that may be this project's, found without walking every folder."""
    if not ctx.place:
        return
    folders, here = host_folders(ctx), {ctx.place.root, ctx.place.folder}
    for root in folders["claude-code"]:
        for folder in here:
            slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in folder)
            yield from changed_since(os.path.join(root, slug), since, deep=False)
    now = time.time()
    for root in folders["codex"]:  # filed by the day on which they began
        for days in range(min(int((now - since) / DAY), 30) + 3):
            day = time.strftime("%Y/%m/%d", time.gmtime(now + DAY - days * DAY))
            yield from changed_since(os.path.join(root, *day.split("/")), since)
    name = os.path.basename(ctx.place.root).lower().replace("_", "-").replace(".", "-")
    for root in folders["gemini-cli"]:
        for project in os.listdir(root) if os.path.isdir(root) else ():
            if project.startswith(name):
                yield from changed_since(os.path.join(root, project, "chats"), since)


def companions(path: str) -> list[str]:
    """The files of a session's subagents, which fire no hooks of their own."""
    return sorted(changed_since(os.path.join(path.removesuffix(".jsonl"), "subagents"), 0))


def _folder(home: str, below: str) -> str:
    return os.path.realpath(os.path.join(os.path.expanduser(home), below))
