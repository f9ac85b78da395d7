"""Which of quoth's projects each of a source's projects is. Nothing is guessed from a name."""

import os
import re

from quoth.access.context import Context
from quoth.access.projects import Place, paths_of
from quoth.importers.items import Origin
from quoth.importers.report import Options
from quoth.model.errors import Invalid
from quoth.store import roster
from quoth.system.slugs import folders_spelled


def place_all(ctx: Context, origins: list[Origin], options: Options) -> dict[Origin, Place]:
    """In order: the caller's map, the recorded folder, `--project`, and then a question."""
    origins = list(dict.fromkeys(origins))
    names = sorted({origin.name for origin in origins})
    for name, folder in options.folders.items():
        if name not in names:
            raise Invalid(f"The source has no project {name!r}. It has: {', '.join(names)}.")
        if not os.path.isdir(os.path.expanduser(folder)):
            raise Invalid(f"{folder} is not a folder. Give the folder of the project {name!r}.")
    seen = {
        path
        for project in roster.having(ctx.db, "type", ["project"])
        for path in paths_of(ctx.db, ctx.guild, project)
    }
    places = {
        origin: Place(found)
        for origin in origins
        if (found := options.folders.get(origin.name) or _recorded(origin, seen))
    }
    unplaced = [origin for origin in origins if origin not in places]
    if options.project_named and (here := ctx.place):
        # Of several, only a namesake goes there: the rest would be merged into one project.
        meant = unplaced if len(origins) == 1 else [o for o in unplaced if _named(o, here)]
        taken = any(place.path == here.path for place in places.values())
        if len(meant) == 1 and not taken:
            places[meant[0]] = here
    for origin in unplaced:
        if origin not in places and (answer := options.ask(origin.name)):
            places[origin] = Place(answer)
    return places


def _named(origin: Origin, place: Place) -> bool:
    return f"-{_slug(origin.name)}".endswith(f"-{_slug(place.name)}")


def _recorded(origin: Origin, seen: set[str]) -> str | None:
    if origin.folder:
        there = os.path.isabs(origin.folder) and os.path.isdir(origin.folder)
        return origin.folder if there or origin.folder in seen else None
    if not origin.slug:
        return None
    slug = _slug(origin.slug)
    fitting = {*folders_spelled(slug, _slug), *(path for path in seen if _slug(path) == slug)}
    return fitting.pop() if len(fitting) == 1 else None


def _slug(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)
