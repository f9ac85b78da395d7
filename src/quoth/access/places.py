"""The signs by which a folder is known, and where each project has been seen with which.

A project's facts hold its *sightings*, one for each path on each machine:

| Slot | Value |
|---|---|
| `path:MACHINE:PATH` | A sighting: it is there now |
| `left:MACHINE:PATH` | A sighting that has ended |
| `mark:MACHINE:NUMBER` | An inode or a repository's stamp, to find a sighting after a move |
"""

from __future__ import annotations

import os
from functools import cached_property

from quoth.ledger.records import derive_id
from quoth.ledger.store import roster
from quoth.system.birth import birth, folder_stamp
from quoth.system.git import Checkout, find_checkout, normal_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from quoth.access.entities import Guild
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.roster import Facts

UNSEEN = "gone"  # a sighting's value when only a transcript named the folder


class Place:
    """A folder, and what identifies its project. `origin` serves when the folder is gone."""

    def __init__(self, folder: str | os.PathLike[str], origin: str | None = None) -> None:
        self.folder = os.path.realpath(os.path.expanduser(folder))
        self.is_settled = False  # whether the store was asked if the checkout is its own
        self._origin = origin and normal_url(origin)
        checkout = find_checkout(self.folder)
        # A repository in the home folder holds settings, and not the projects below it.
        if checkout and self.folder != checkout.root == os.path.realpath(os.path.expanduser("~")):
            checkout = None
        self.use_checkout(checkout)

    def use_checkout(self, checkout: Checkout | None) -> None:
        """With None it is a plain folder, whatever repository lies around it."""
        self.checkout = checkout
        self.root = checkout.root if checkout else self.folder
        # Without `.git`, so that `git init` in a folder keeps its project.
        self.path = checkout.common.removesuffix(os.sep + ".git") if checkout else self.root
        self.url = checkout.origin if checkout else self._origin
        self.name = checkout.name if checkout else os.path.basename(self.root) or "root"

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def folder_stamp(self) -> str:
        return folder_stamp(self.path)

    @property
    def git_stamp(self) -> str:
        return git_stamp(self.checkout.common) if self.checkout else ""

    @property
    def born(self) -> float:
        """When its repository, or else its folder, was made. 0 if that is not known."""
        return int(self.git_stamp or birth(self.path) or 0) / 1e9

    @cached_property
    def root_commit(self) -> str | None:
        return self.checkout.root_commit() if self.checkout else None


def git_stamp(common: str) -> str:
    """Tells one `git init` or clone from the next, whatever happens to its branches.

    It is the time of a file that git writes once, which a move to another disk keeps too.
    """
    try:
        return str(os.stat(os.path.join(common, "description")).st_mtime_ns)
    except OSError:  # made without git's template
        return str(birth(common) or 1)


def url_stamp(url: str | None) -> str:
    return derive_id(url) if url else ""


class Sighting:
    """A project at a path, with the signs that it had there.

    One from version 0.1.0, or of a folder that was never seen, is not `stamped`.
    """

    def __init__(self, project: str, path: str, value: str, *, current: bool = True) -> None:
        self.project = project
        self.path = path
        self.value = value
        self.current = current
        self.stamped = value.count("|") >= 5
        parts = value.split("|") if self.stamped else [""] * 6
        self.folder, self.git, self.url = parts[:3]
        self.has_history = bool(parts[3])
        self.since, self.until = float(parts[4] or 0), float(parts[5] or 0)
        self.left_before = [float(time) for time in parts[6:]]  # it came back to the path since

    def checkout(self) -> Checkout | None:
        """Its repository, if that is still at the path."""
        for common in (os.path.join(self.path, ".git"), self.path):
            if os.path.isfile(os.path.join(common, "HEAD")):
                is_it = not self.stamped or self.git == git_stamp(common)
                return Checkout(self.path, common) if is_it else None
        return None

    def ended(self, until: float, *, keep_stamps: bool) -> str:
        """Its value once it has left. With its stamps, it can be known again elsewhere."""
        stamps = f"{self.folder}|{self.git}|{self.url}" if keep_stamps else "||"
        times = "|".join(f"{time:.3f}" for time in (self.since, until, *self.left_before))
        return f"{stamps}||{times}"


def sighting_value(place: Place, since: float) -> str:
    history = "y" if place.root_commit else ""
    return f"{place.folder_stamp}|{place.git_stamp}|{url_stamp(place.url)}|{history}|{since:.3f}|"


def slot(kind: str, guild: Guild, name: object = "") -> str:
    """`kind` is `path`, `left` or `mark`."""
    return f"{kind}:{guild.machine}:{name}"


def sightings(guild: Guild, project: str, facts: Facts) -> list[Sighting]:
    """A project's on this machine, the current ones first."""
    return [
        Sighting(project, path, facts[slot(kind, guild, path)], current=kind == "path")
        for kind in ("path", "left")
        for path in roster.targets(facts, slot(kind, guild))
    ]


def paths_of(db: Database, guild: Guild, project: str) -> list[str]:
    """Where the project is on this machine, or was last seen."""
    found = roster.facts_of(db, roster.aliases(db, [project])).values()
    return [path for facts in found for path in roster.targets(facts, slot("path", guild))]


def with_any(db: Database, guild: Guild, slots: Iterable[str]) -> dict[str, Facts]:
    """The guild's own projects that have any of these facts."""
    if not (ids := {id for one in slots for id in roster.having(db, one)}):
        return {}
    guilds, found = roster.aliases(db, [guild.id]), roster.facts_of(db, ids)
    return {id: found[id] for id in sorted(found) if found[id].get("guild") in guilds}


def upwards(folder: str) -> Iterator[str]:
    """A folder and each one above it."""
    yield folder
    while (above := os.path.dirname(folder)) != folder:
        yield (folder := above)
