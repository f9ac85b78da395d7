"""Which project a folder belongs to, and which agent works there.

A project is its git repository, matched by common directory, then by origin URL, then, when
its old path is gone, by root commit. Outside git it is the folder.
"""

from __future__ import annotations

import os

from quoth.access import entities
from quoth.access.entities import add_agent
from quoth.access.gate import granted, merged_facts
from quoth.ledger.store import roster
from quoth.system.git import find_checkout, normal_url

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.entities import Guild
    from quoth.ledger.store.database import Database
    from quoth.system.git import Checkout


class Place:
    """A folder, and what identifies its project. `origin` serves when the folder is gone."""

    def __init__(self, folder: str | os.PathLike[str], origin: str | None = None) -> None:
        self.folder = os.path.realpath(os.path.expanduser(folder))
        self.checkout: Checkout | None = find_checkout(self.folder)
        self.root = self.checkout.root if self.checkout else self.folder
        # Without `.git`, so that `git init` in a folder keeps its project.
        self.path = (
            self.checkout.common.removesuffix(os.sep + ".git") if self.checkout else self.root
        )
        self.url = self.checkout.origin if self.checkout else origin and normal_url(origin)
        self.name = self.checkout.name if self.checkout else os.path.basename(self.root) or "root"


def project_at(db: Database, guild: Guild, place: Place) -> str:
    """The project of a place. On first use it is created, with an agent of its own."""
    for project, facts in _with_fact(db, guild, _path_slot(guild, place.path)).items():
        if not place.url or f"url:{place.url}" in facts:
            return project
    commit = place.checkout.root_commit() if place.checkout else None
    with db:
        project = _recognise(db, guild, place, commit) or _create(db, guild, place)
        claim_path(db, guild, project, place)
        slots = [f"url:{place.url}"] if place.url else []
        slots += [f"commit:{commit}"] if commit else []
        for slot in slots:
            entities.set_fact(db, project, slot, "yes", guild.person)
    return project


def known_project(db: Database, guild: Guild, place: Place) -> str | None:
    """The project that a place's path or origin already names, without creating one."""
    return _recognise(db, guild, place, None)


def claim_path(db: Database, guild: Guild, project: str, place: Place) -> None:
    """A path names one project: the one that is there now."""
    slot = _path_slot(guild, place.path)
    for earlier in _with_fact(db, guild, slot).keys() - {project}:
        entities.set_fact(db, earlier, slot, "", guild.person)
    entities.set_fact(db, project, slot, "yes", guild.person)


def paths_of(db: Database, guild: Guild, project: str) -> list[str]:
    """Where the project has been seen on this machine."""
    found = roster.facts_of(db, roster.aliases(db, [project])).values()
    return [path for facts in found for path in roster.targets(facts, _path_slot(guild, ""))]


def agent_of(db: Database, guild: Guild, project: str) -> str:
    """The project's agent. If all it had are retired, their successor, or else a new one."""
    if agent := _working_agent(db, project):
        return agent
    with db:
        name = entities.name_of(db, project)
        return _working_agent(db, project) or add_agent(db, guild, name, project)


def _working_agent(db: Database, project: str) -> str | None:
    agents, seen = roster.having(db, "project", roster.aliases(db, [project])), set()
    while agents:
        seen.update(agents)
        found = {}
        for id in agents:
            found[id] = facts = merged_facts(db, roster.aliases(db, [id]))
            if "retired" not in facts and project in granted(db, facts, "clearance"):
                return id
        agents = sorted({facts.get("successor", id) for id, facts in found.items()} - seen)
    return None


def _recognise(db: Database, guild: Guild, place: Place, commit: str | None) -> str | None:
    for project, facts in _with_fact(db, guild, _path_slot(guild, place.path)).items():
        commits, urls = roster.targets(facts, "commit:"), roster.targets(facts, "url:")
        # Here with another origin: a renamed remote, or a different repository in its place.
        if commit in commits or not (commits or urls) or place.url in (None, *urls):
            return project
    for project in _with_fact(db, guild, f"url:{place.url}") if place.url else ():
        return project
    for project in _with_fact(db, guild, f"commit:{commit}") if commit else ():
        paths = paths_of(db, guild, project)
        # One known only from another machine may be a fork, which its origin then shows.
        fork = not paths and place.url and roster.targets(roster.facts(db, project), "url:")
        if not fork and not any(map(os.path.exists, paths)):
            return project
    return None


def _create(db: Database, guild: Guild, place: Place) -> str:
    project = entities.create(db, "project", place.name, guild.person, guild=guild.id)
    add_agent(db, guild, place.name, project)
    return project


def _with_fact(db: Database, guild: Guild, slot: str) -> dict[str, dict[str, str]]:
    """The guild's own projects that have this fact."""
    guilds = roster.aliases(db, [guild.id])
    found = roster.facts_of(db, roster.having(db, slot))
    return {id: found[id] for id in sorted(found) if found[id].get("guild") in guilds}


def _path_slot(guild: Guild, path: str) -> str:
    return f"path:{guild.machine}:{path}"
