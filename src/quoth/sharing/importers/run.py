"""One import: its options, the project that each item goes to, and its report."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from quoth.access.context import Context
from quoth.access.projects import Place, paths_of
from quoth.errors import Invalid
from quoth.ledger.store import roster
from quoth.sharing.importers import FORMATS
from quoth.sharing.importers.source import Origin
from quoth.system.registry import load
from quoth.system.slugs import folders_spelled


@dataclass
class Options:
    dry_run: bool = False
    # Whether the caller named the context's project, rather than just standing in it.
    project_named: bool = False
    # Folders by the source's names for its projects, and whom to ask about the rest.
    folders: Mapping[str, str] = field(default_factory=dict)
    ask: Callable[[str], str | None] = lambda project: None
    progress: Callable[[int], None] = lambda read: None


@dataclass
class ImportReport:
    """`added` counts by kind, and `skipped` by reason. `known` were imported before."""

    dry_run: bool = False
    added: Counter[str] = field(default_factory=Counter)
    known: int = 0
    pending: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unplaced: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "dry_run": self.dry_run,
            "added": self.added.total(),
            "kinds": dict(self.added),
            "known": self.known,
            "pending": self.pending,
            "skipped": dict(self.skipped),
            "unplaced": self.unplaced,
        }

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.added.most_common())
        verb = "Would import" if self.dry_run else "Imported"
        lines = [f"{verb} {self.added.total():,}: {kinds}." if kinds else "Nothing new to import."]
        if self.known:
            lines.append(f"Already here: {self.known:,}.")
        if self.pending:
            lines.append(f"Waiting for review: {self.pending:,}. See `quoth pending`.")
        lines += [f"Skipped {count:,}: {reason}." for reason, count in self.skipped.items()]
        if self.unplaced:
            lines.append("To place a project, import again with --map NAME=DIR.")
        return "\n".join(lines)


def place_all(ctx: Context, origins: list[Origin], options: Options) -> dict[Origin, Place]:
    """The place that each origin is imported into.

    In order: the caller's map, the recorded folder, `--project`, and then a question.
    """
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


def import_(ctx: Context, format: str, source: str, options: Options) -> ImportReport:
    """Read a file, folder or URL in the named format. Doing so again adds nothing."""
    if not (entry := FORMATS.get(format.strip().lower())):
        raise Invalid(f"There is no format {format!r}. Formats: {', '.join(FORMATS)}.")
    report: ImportReport = load(f"quoth.sharing.importers.{entry[0]}")(ctx, source, options)
    return report
