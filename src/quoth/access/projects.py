"""Which project a folder belongs to, and which agent works there.

A project is a git repository with its worktrees and clones, or outside git a folder.
`recognition` weighs the signs, and what was seen is recorded here.
"""

from __future__ import annotations

import time

from quoth.access import entities
from quoth.access.entities import add_agent
from quoth.access.gate import granted, merged_facts
from quoth.access.off import SWITCH
from quoth.access.recognition import (
    UNSEEN,
    Place,
    Sighting,
    first_seen,
    has_diverged,
    has_origin,
    is_same_folder,
    paths_of,
    recognise,
    sighting_value,
    sightings,
    slot,
    step_out_of_checkout,
    unchanged,
    with_any,
)
from quoth.errors import StoreError
from quoth.ledger.store import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.entities import Guild
    from quoth.ledger.store.database import Database

__all__ = ["Place", "agent_of", "claim_path", "known_project", "paths_of", "project_at"]

_RETURNS = 10  # how many earlier stays at one path are remembered


def project_at(db: Database, guild: Guild, place: Place) -> str:
    """The project of a place. On first use it is created, with an agent of its own."""
    step_out_of_checkout(db, guild, place)
    if project := unchanged(db, guild, place):
        return project
    known = recognise(db, guild, place)
    if known and not place.exists and not place.url:
        return known  # there is nothing new to record
    _ = place.root_commit  # git runs before the lock is taken
    try:
        with db:
            project = recognise(db, guild, place) or create_project(db, guild, place)
            claim_path(db, guild, project, place)
    except StoreError:
        if not known:
            raise
        return known  # a store that cannot be written can still be read
    return project


def known_project(db: Database, guild: Guild, place: Place) -> str | None:
    """The project that a place already is, without creating or recording anything."""
    step_out_of_checkout(db, guild, place)
    return unchanged(db, guild, place) or recognise(db, guild, place)


def create_project(db: Database, guild: Guild, place: Place) -> str:
    project = entities.create(db, "project", place.name, guild.person, guild=guild.id)
    add_agent(db, guild, place.name, project)
    return project


def claim_path(db: Database, guild: Guild, project: str, place: Place) -> None:
    """Record that the project is at this place now, and that no other is."""
    here, since = slot("path", guild, place.path), time.time()
    is_new = not sightings(guild, project, roster.facts(db, project))
    was_seen = False
    marks = [m for m in (place.folder_fingerprint.partition(":")[0], place.git_fingerprint) if m]
    slots = [slot("mark", guild, mark) for mark in marks]
    for id, facts in with_any(db, guild, [here, *slots]).items():
        for seen in sightings(guild, id, facts):
            is_here = seen.current and seen.path == place.path
            is_it = is_same_folder(seen, place)
            was_seen = was_seen or is_it
            if id == project and (is_here or is_it):
                if is_it or not seen.has_fingerprints:
                    since = min(since, first_seen(db, guild, seen))
                if not is_here and not (seen.current and _is_still_there(seen)):
                    _leave(db, guild, seen, seen.until or time.time())
            elif is_it or (is_here and _was_merged(seen, facts, place)):
                _leave(db, guild, seen, 0)  # none of its past was of that project
                if SWITCH not in roster.facts(db, project):
                    copy_switches(db, guild, id, project)  # off stays with the folder
            elif is_here:
                _leave(db, guild, seen, time.time(), keep_fingerprints=True)
                if is_new and facts.get(SWITCH) == "off":  # the place stays off
                    entities.set_fact(db, project, SWITCH, "off", guild.person)
    if place.exists and not was_seen:
        _end_others_at_birth(db, guild, place)
    if place.exists:
        entities.set_fact(db, project, here, sighting_value(place, since), guild.person)
    elif here not in roster.facts(db, project):
        entities.set_fact(db, project, here, UNSEEN, guild.person)
    slots += [f"url:{place.url}"] if place.url else []
    slots += [f"commit:{place.root_commit}"] if place.root_commit else []
    for name in slots:
        entities.set_fact(db, project, name, "yes", guild.person)
    if place.checkout:
        _part_from_clones(db, guild, project, place)
        _drop_former_origins(db, guild, project, place)


def copy_switches(db: Database, guild: Guild, source: str, into: str) -> None:
    """Give a project the stretches in which another was off, since its own last switch."""
    from quoth.ledger.store.writes import events_on

    own = (event.time for event in events_on(db, into) if event.meta.get("target") == SWITCH)
    last = max(own, default=0)
    for event in events_on(db, source):
        if event.meta.get("target") == SWITCH and event.time > last:
            entities.change(
                db, into, "set", guild.person, target=SWITCH, text=event.text, at=event.time
            )


def _leave(
    db: Database, guild: Guild, seen: Sighting, until: float, *, keep_fingerprints: bool = False
) -> None:
    seen.since, left = first_seen(db, guild, seen), slot("left", guild, seen.path)
    if seen.current and (earlier := roster.facts(db, seen.project).get(left)):
        before = Sighting(seen.project, seen.path, earlier)
        seen.left_before = [before.until, *before.left_before][:_RETURNS]
    value = seen.ended(until, keep_fingerprints=keep_fingerprints)
    entities.set_fact(db, seen.project, left, value, guild.person)
    if seen.current:
        entities.set_fact(db, seen.project, slot("path", guild, seen.path), "", guild.person)


def _end_others_at_birth(db: Database, guild: Guild, place: Place) -> None:
    """What had the path left before a new folder was made there, however late that is noticed."""
    left, born = slot("left", guild, place.path), place.born - 0.001
    for id, facts in with_any(db, guild, [left]).items():
        seen = Sighting(id, place.path, facts[left], current=False)
        if seen.since < born < seen.until:
            _leave(db, guild, seen, born, keep_fingerprints=True)


def _is_still_there(seen: Sighting) -> bool:
    """As when one folder is mounted at two paths."""
    return bool(seen.folder) and Place(seen.path).folder_fingerprint == seen.folder


def _was_merged(seen: Sighting, facts: dict[str, str], place: Place) -> bool:
    """Whether version 0.1.0 had taken this very repository for that project."""
    return not seen.has_fingerprints and f"url:{place.url}" in facts


def _part_from_clones(db: Database, guild: Guild, project: str, place: Place) -> None:
    """Each later clone that has another origin now gets a project of its own."""
    facts = roster.facts(db, project)
    for seen in sightings(guild, project, facts):
        checkout = seen.current and seen.path != place.path and seen.checkout()
        if checkout and checkout.origin != place.url:
            clone = Place(seen.path)
            if clone.path == seen.path and has_diverged(db, guild, project, facts, clone):
                project_at(db, guild, clone)


def _drop_former_origins(db: Database, guild: Guild, project: str, place: Place) -> None:
    """Or a team, or another machine, would still know the project by one."""
    slots = [f"url:{place.url}", slot("path", guild, place.path)]
    for id, facts in with_any(db, guild, slots).items():
        for url in roster.targets(facts, "url:"):
            if (id, url) != (project, place.url) and not has_origin(db, guild, id, facts, url):
                entities.set_fact(db, id, f"url:{url}", "", guild.person)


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
