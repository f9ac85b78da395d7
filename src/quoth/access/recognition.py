"""Which known project a folder is: its signs, where they have been seen, and the match.

No sign decides against another: when they disagree the answer is None, and the place becomes a
project of its own. A wrong merge leaks, and a wrong split is mended by `quoth project link`.

A project's facts hold its *sightings*, one for each path on each machine:

| Slot | Value |
|---|---|
| `path:MACHINE:PATH` | A sighting: it is there now |
| `left:MACHINE:PATH` | A sighting that has ended |
| `mark:MACHINE:NUMBER` | An inode or a repository's fingerprint, to find it after a move |
"""

from __future__ import annotations

import os
from functools import cached_property

from quoth.ledger.records import derive_id
from quoth.ledger.store import roster
from quoth.system.birth import birth, folder_fingerprint, inode
from quoth.system.git import Checkout, find_checkout, head_commit, normal_url, run_git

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
        """Set the place's repository. With None it is a plain folder, whatever lies around it."""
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
    def folder_fingerprint(self) -> str:
        return folder_fingerprint(self.path)

    @property
    def git_fingerprint(self) -> str:
        return git_fingerprint(self.checkout.common) if self.checkout else ""

    @property
    def born(self) -> float:
        """When its repository, or else its folder, was made. 0 if that is not known."""
        return int(self.git_fingerprint or birth(self.path) or 0) / 1e9

    @cached_property
    def root_commit(self) -> str | None:
        return self.checkout.root_commit() if self.checkout else None


def git_fingerprint(common: str) -> str:
    """Tells one `git init` or clone from the next, whatever happens to its branches.

    It is the time of a file that git writes once, which a move to another disk keeps too.
    """
    try:
        return str(os.stat(os.path.join(common, "description")).st_mtime_ns)
    except OSError:  # made without git's template
        return str(birth(common) or 1)


def url_digest(url: str | None) -> str:
    return derive_id(url) if url else ""


class Sighting:
    """A project at a path, with the signs that it had there.

    One from version 0.1.0, or of a folder that was never seen, has no fingerprints.
    """

    def __init__(self, project: str, path: str, value: str, *, current: bool = True) -> None:
        self.project = project
        self.path = path
        self.value = value
        self.current = current
        self.has_fingerprints = value.count("|") >= 5
        parts = value.split("|") if self.has_fingerprints else [""] * 6
        self.folder, self.git, self.url = parts[:3]
        self.has_history = bool(parts[3])
        self.since, self.until = float(parts[4] or 0), float(parts[5] or 0)
        self.left_before = [float(time) for time in parts[6:]]  # it came back to the path since

    def checkout(self) -> Checkout | None:
        """Its repository, if that is still at the path."""
        for common in (os.path.join(self.path, ".git"), self.path):
            if os.path.isfile(os.path.join(common, "HEAD")):
                is_it = not self.has_fingerprints or self.git == git_fingerprint(common)
                return Checkout(self.path, common) if is_it else None
        return None

    def ended(self, until: float, *, keep_fingerprints: bool) -> str:
        """Its value once it has left. With its fingerprints, it can be known again elsewhere."""
        fingerprints = f"{self.folder}|{self.git}|{self.url}" if keep_fingerprints else "||"
        times = "|".join(f"{time:.3f}" for time in (self.since, until, *self.left_before))
        return f"{fingerprints}||{times}"


def sighting_value(place: Place, since: float) -> str:
    history = "y" if place.root_commit else ""
    fingerprints = f"{place.folder_fingerprint}|{place.git_fingerprint}|{url_digest(place.url)}"
    return f"{fingerprints}|{history}|{since:.3f}|"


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


# Which known project a place is. Nothing is written here.


def unchanged(db: Database, guild: Guild, place: Place) -> str | None:
    """The project last seen here, if no sign has changed since. Every hook comes this way."""
    for project, facts in with_any(db, guild, [here := slot("path", guild, place.path)]).items():
        seen = Sighting(project, place.path, facts[here])
        if not place.checkout:
            same = not place.exists or (
                seen.has_fingerprints and (seen.folder, seen.git) == (place.folder_fingerprint, "")
            )
            if same and (not place.url or f"url:{place.url}" in facts):
                return project
        elif (
            (seen.git, seen.url) == (place.git_fingerprint, url_digest(place.url))
            and (seen.has_history or not head_commit(place.checkout))
            and not has_diverged(db, guild, project, facts, place)
        ):
            return project
    return None


def recognise(db: Database, guild: Guild, place: Place) -> str | None:
    """By the strongest sign first: the very folder, its path, its origin, its history."""
    if not place.checkout and (place.url or not place.exists):
        return _by_record(db, guild, place)
    marks = [slot("mark", guild, mark) for mark in (inode(place.path), place.git_fingerprint)]
    found = with_any(db, guild, [slot("path", guild, place.path), *marks])
    seen = [one for id, facts in found.items() for one in sightings(guild, id, facts)]
    here = [one for one in seen if one.current and one.path == place.path]
    same = [one for one in [*here, *seen] if is_same_folder(one, place)]
    for one in same or [one for one in here if _carries_on(db, guild, one, place)]:
        if not has_diverged(db, guild, one.project, found[one.project], place, one.path):
            return one.project
    return _by_origin(db, guild, place) if place.url else _by_history(db, guild, place)


def is_same_folder(seen: Sighting, place: Place) -> bool:
    """Whether the place is what was seen, where it was or after a move."""
    same_folder = bool(seen.folder) and seen.folder == place.folder_fingerprint
    if not seen.git or not place.git_fingerprint:
        return same_folder
    if seen.git != place.git_fingerprint:
        return False
    if same_folder or (seen.path == place.path and not seen.folder):
        return True
    # A copy has the fingerprint too. It replaced the original if it kept its origin and its name.
    named = not seen.folder or os.path.basename(seen.path) == os.path.basename(place.path)
    vacated = seen.path == place.path or not seen.checkout()
    return named and vacated and seen.url == url_digest(place.url)


def has_diverged(
    db: Database, guild: Guild, project: str, facts: Facts, place: Place, was_at: str = ""
) -> bool:
    """Whether it is a later clone whose origin is no longer that of the project's first one."""
    own = [one for one in sightings(guild, project, facts) if one.current]
    if len(own) < 2 or not place.checkout:
        return False
    for one in sorted(own, key=lambda one: first_seen(db, guild, one)):
        if one.path in (place.path, was_at):
            return False
        if checkout := one.checkout():
            return checkout.origin != place.url and not _is_origin_elsewhere(
                guild, facts, place.url
            )
    return False


def first_seen(db: Database, guild: Guild, seen: Sighting) -> float:
    return seen.since or _times_set(db, seen.project).get(slot("path", guild, seen.path), 0)


def has_origin(db: Database, guild: Guild, project: str, facts: Facts, url: str) -> bool:
    """Whether that is the project's origin now, on any machine, and not a former one."""
    local = [one for one in sightings(guild, project, facts) if one.current]
    for one in sorted(local, key=lambda one: first_seen(db, guild, one)):
        if checkout := one.checkout():
            return checkout.origin == url or _is_origin_elsewhere(guild, facts, url)
    if any(name.startswith("mark:") for name in facts):  # its former ones have been dropped
        return True
    times = _times_set(db, project)  # version 0.1.0 kept each origin that it had seen
    return url == max(roster.targets(facts, "url:"), key=lambda one: times.get(f"url:{one}", 0))


def step_out_of_checkout(db: Database, guild: Guild, place: Place) -> None:
    """Make the place plain if it is in a plain project, around which `git init` ran later."""
    if not place.checkout or place.folder == place.root or place.is_settled:
        return
    place.is_settled = True
    between = [folder for folder in upwards(place.folder) if len(folder) > len(place.root)]
    inodes = {str(inode(folder)): folder for folder in between}
    slots = [slot("path", guild, f) for f in between] + [slot("mark", guild, i) for i in inodes]
    for project, facts in with_any(db, guild, slots).items():
        for one in sightings(guild, project, facts):
            if one.folder:
                folder = inodes.get(one.folder.partition(":")[0])
                is_plain = not one.git and folder and folder_fingerprint(folder) == one.folder
            else:
                is_plain = one.current and one.path in between and one.value != UNSEEN
                is_plain = is_plain and not _was_repository(facts)
            if is_plain:
                place.use_checkout(None)


def project_then(db: Database, guild: Guild, place: Place, when: float) -> str | None:
    """The project that was at this place at that time, if it has since moved or been replaced."""
    slots = [slot("left", guild, f) for f in upwards(place.folder) if len(f) >= len(place.root)]
    ended = [
        Sighting(project, "", facts[name], current=False)
        for project, facts in with_any(db, guild, slots).items()
        for name in slots
        if name in facts
    ]
    later = [(t, one.project) for one in ended for t in (one.until, *one.left_before) if when < t]
    return min(later)[1] if later else None


def _carries_on(db: Database, guild: Guild, seen: Sighting, place: Place) -> bool:
    """At the same path, where the fingerprints are missing or differ: whether the rest agrees."""
    facts = roster.facts(db, seen.project)
    commits, urls = roster.targets(facts, "commit:"), roster.targets(facts, "url:")
    if seen.git and place.checkout:
        # An archive keeps whole seconds. Otherwise the fingerprint's file was edited in place.
        is_unpacked = place.git_fingerprint == seen.git[:-9] + "0" * 9
        is_it = is_unpacked or (bool(seen.folder) and seen.folder == place.folder_fingerprint)
        return is_it and not (seen.url or place.url) and _holds_any(place, commits)
    if seen.has_fingerprints:  # some file systems give out new inodes at each mount
        births = {seen.folder.partition(":")[2], place.folder_fingerprint.partition(":")[2]}
        return "" in births or len(births) == 1
    unseen, since = seen.value == UNSEEN, first_seen(db, guild, seen)
    if not place.checkout and (unseen or not _was_repository(facts)):
        return True
    if not place.checkout or not _was_repository(facts):
        return unseen or (birth(place.path) or 0) / 1e9 <= since
    was_here = not unseen and place.born <= since
    if commits and not _holds_any(place, commits):
        return False
    return was_here or (not place.url and not urls)


def _by_origin(db: Database, guild: Guild, place: Place) -> str | None:
    url = place.url or ""
    found = with_any(db, guild, [f"url:{url}"])
    found = {id: facts for id, facts in found.items() if has_origin(db, guild, id, facts, url)}
    were_split = any(f"apart:{other}" in facts for facts in found.values() for other in found)
    return None if were_split else next(iter(found), None)


def _by_history(db: Database, guild: Guild, place: Place) -> str | None:
    """With no origin on either side: one from another machine, or moved under version 0.1.0."""
    slots = [f"commit:{place.root_commit}"] if place.root_commit else []
    for project, facts in with_any(db, guild, slots).items():
        seen = sightings(guild, project, facts)
        is_elsewhere = any(one.has_fingerprints or os.path.exists(one.path) for one in seen)
        if not is_elsewhere and not roster.targets(facts, "url:"):
            return project
    return None


def _by_record(db: Database, guild: Guild, place: Place) -> str | None:
    """For what a transcript recorded: a folder that may be gone, and perhaps an origin."""
    for project, facts in with_any(db, guild, [slot("path", guild, place.path)]).items():
        if not _was_repository(facts) or place.url in (None, *roster.targets(facts, "url:")):
            return project
    for project in with_any(db, guild, [f"url:{place.url}"] if place.url else []):
        return project
    for folder in upwards(place.folder):
        if os.path.isdir(folder):
            break
        found = with_any(db, guild, [slot("path", guild, folder), slot("left", guild, folder)])
        seen = [one for id, facts in found.items() for one in sightings(guild, id, facts)]
        for one in sorted(seen, key=lambda one: (not one.current, -one.until)):
            facts = found[one.project]
            holds_it = folder == place.folder or bool(roster.targets(facts, "commit:"))
            agrees = place.url in (None, *roster.targets(facts, "url:"))
            if one.path == folder and holds_it and agrees and (one.current or one.until):
                return one.project
    return None


def _is_origin_elsewhere(guild: Guild, facts: Facts, url: str | None) -> bool:
    return bool(url) and any(
        Sighting("", name, value).url == url_digest(url)
        for name, value in facts.items()
        if name.startswith("path:") and not name.startswith(slot("path", guild))
    )


def _was_repository(facts: Facts) -> bool:
    return any(name.startswith(("commit:", "url:")) for name in facts)


def _holds_any(place: Place, commits: list[str]) -> bool:
    return place.root_commit in commits or any(
        run_git(place.root, "cat-file", "-e", "--end-of-options", commit) is not None
        for commit in commits
    )


def _times_set(db: Database, project: str) -> dict[str, float]:
    """When each of a project's facts was last set."""
    from quoth.ledger.store.writes import events_on

    return {event.meta.get("target", ""): event.time for event in events_on(db, project)}
