"""`quoth projects discover`: the projects in which the hosts' own records say they ran."""

import os
from typing import Any

from quoth.access.agents import require_manager
from quoth.access.context import Context
from quoth.access.projects import Place, known_project
from quoth.capture import folders
from quoth.capture.backfill import header_of
from quoth.capture.routing import Routing
from quoth.model.times import to_iso


def discover(ctx: Context) -> list[dict[str, Any]]:
    """Each project that still exists, the latest used first. Nothing is registered or read in."""
    require_manager(ctx, "discover projects")
    routing, found = Routing(ctx), dict[str, dict[str, Any]]()
    for host, roots in folders.host_folders(ctx).items():
        for path in (path for root in roots for path in folders.changed_since(root, 0)):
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


def _entry(ctx: Context, place: Place) -> dict[str, Any]:
    project = known_project(ctx.db, ctx.guild, place)
    state = "new" if not project else "on" if ctx.again(project=project).remembering else "off"
    return {
        "name": place.name,
        "folder": place.root,
        "id": project,
        "state": state,
        "hosts": [],
        "sessions": 0,
        "last": "",
    }
