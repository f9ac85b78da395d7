"""Undoing a merge: a folder becomes a project of its own again, and takes what was said there.

It is here because only capture knows in which folder each session ran. No record is copied: a
`moved` event gives it to its new project, on every machine that holds it.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.projects import agent_of, claim_path, create_project, known_project
from quoth.access.recognition import Place, Sighting, first_seen, sightings, slot, with_any
from quoth.access.roster.projects import describe
from quoth.capture.commits.follow import sort_commits
from quoth.capture.queue import CURSOR
from quoth.errors import Invalid
from quoth.ledger.records import Record, pair, short, unpair
from quoth.ledger.store import erasure, local, roster, session_state, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.roster.projects import ProjectInfo


@dataclass
class Split:
    """What a split will do. `unsure` are memories that stay, since nothing tells where from."""

    place: Place
    source: str
    into: str | None  # None until it is created
    kin: set[str] = field(default_factory=set)  # for a link: the ids that go with the folder
    sessions: set[str] = field(default_factory=set)
    records: list[Record] = field(default_factory=list)
    unsure: list[Record] = field(default_factory=list)


def plan_split(
    ctx: Context, folder: str, *, also: Iterable[str] = (), since: float | None = None
) -> Split:
    """`also` are ids of memories or sessions that go too, as does all from `since` on."""
    ctx.caller.require_person("split a project")
    db, place, also = ctx.db, Place(folder), list(also)
    was_seen = with_any(db, ctx.guild, [slot("path", ctx.guild, place.path)])
    sessions = _sessions_in(ctx, place)
    if not (was_seen or sessions or known_project(db, ctx.guild, place)):
        raise Invalid(f"{place.folder} is no project's folder. `quoth project list` names them.")
    project = str(ctx.at(place).project)
    selves, kin = roster.aliases(db, [project]), _kin(ctx, project)
    if selves != kin:
        return Split(place, min(selves - kin), project, kin)
    seen = sightings(ctx.guild, project, roster.facts(db, project))
    here = next(one for one in seen if one.current and one.path == place.path)
    parted = [one for one in seen if not one.current and not one.until]
    if former := _parted_from(ctx, place, selves):
        split, here = Split(place, former.project, project), former
    elif holders := _holders(ctx, sessions) - selves - _predecessors(ctx, place):
        # Version 0.1.0 gave them to a repository that was made around the folder.
        split = Split(place, min(holders), project)
    elif sum(one.current for one in seen) > 1 or (not parted and (also or since)):
        split = Split(place, project, None)
    elif parted and known_project(db, ctx.guild, Place(parted[-1].path)) not in (None, *selves):
        return plan_split(ctx, parted[-1].path, also=also, since=since)
    else:
        raise Invalid(
            f"{place.root} is its project's only folder. If another repository was there before, "
            "say when this one began, with --since."
        )
    if split.into or sum(one.current for one in seen) > 1:
        split.sessions = sessions
    _choose(ctx, split, also, since, first_seen(db, ctx.guild, here))
    return split


def split(ctx: Context, plan: Split) -> ProjectInfo:
    """Carry a plan out. Returns the folder's project."""
    ctx.caller.require_person("split a project")
    db, guild = ctx.db, ctx.guild
    with db:
        if plan.kin:
            _unlink(ctx, plan)
        into = plan.into or create_project(db, guild, plan.place)
        # On the agents too, so that the journal of choices keeps them with the moved records.
        for one, other in ((into, plan.source), (plan.source, into)):
            entities.set_fact(db, one, f"apart:{other}", "yes", guild.person)
            entities.set_fact(db, agent_of(db, guild, one), f"apart:{other}", "yes", guild.person)
        claim_path(db, guild, into, plan.place)
        for session in roster.targets(roster.facts(db, plan.source), roster.FORGOT):
            entities.set_fact(db, into, roster.FORGOT + session, "yes", guild.person)
        _move(ctx, plan.records, plan.source, into)
        for path, cursor in local.under(db, CURSOR).items():
            if cursor.get("state", {}).get("session") in plan.sessions:
                local.put(db, CURSOR + path, cursor | {"project": into})
    sort_commits(ctx, (plan.source, into))
    return describe(ctx, into)


def _kin(ctx: Context, project: str) -> set[str]:
    """Its own id, and those that the same repository has on other machines."""
    found = roster.facts_of(ctx.db, roster.aliases(ctx.db, [project]))
    urls = set(roster.targets(found[project], "url:"))
    return {project} | {
        id
        for id, facts in found.items()
        if not sightings(ctx.guild, id, facts) and urls == set(roster.targets(facts, "url:"))
    }


def _parted_from(ctx: Context, place: Place, selves: set[str]) -> Sighting | None:
    """Where the folder was before the signs, or an earlier split, parted it."""
    for id, facts in with_any(
        ctx.db, ctx.guild, [left := slot("left", ctx.guild, place.path)]
    ).items():
        seen = Sighting(id, place.path, facts[left], current=False)
        if id not in selves and not seen.until:
            return seen
    return None


def _predecessors(ctx: Context, place: Place) -> set[str]:
    """The projects that had the path before. What was said here then is rightly theirs."""
    left = slot("left", ctx.guild, place.path)
    found = with_any(ctx.db, ctx.guild, [left]).items()
    return {id for id, facts in found if Sighting(id, place.path, facts[left]).until}


def _sessions_in(ctx: Context, place: Place) -> set[str]:
    folders: dict[str, str] = local.under(ctx.db, f"{session_state.FOLDER}:")
    for cursor in local.under(ctx.db, CURSOR).values():
        if (state := cursor.get("state", {})).get("folder"):
            folders.setdefault(state.get("session"), state["folder"])
    inside = {
        folder
        for folder in set(folders.values())
        if (there := Place(folder)).path == place.path
        or (not there.exists and there.folder.startswith(place.root + os.sep))
    }
    return {session for session, folder in folders.items() if folder in inside}


def _holders(ctx: Context, sessions: set[str]) -> set[str]:
    """The projects that these sessions' transcripts were read into."""
    cursors = local.under(ctx.db, CURSOR).values()
    read = (cursor for cursor in cursors if cursor.get("state", {}).get("session") in sessions)
    return {cursor["project"] for cursor in read if cursor.get("project")}


def _choose(ctx: Context, split: Split, also: list[str], since: float | None, began: float) -> None:
    held = _held_by(ctx, roster.aliases(ctx.db, [split.source]))
    named: set[str] = set()
    for wanted in also:
        found = {r.id for r in held if r.type == "memory" and r.id.startswith(wanted)}
        sessions = {r.session for r in held if r.session and r.session.startswith(wanted)}
        if len(found) + len(sessions) != 1:
            raise Invalid(f"{wanted!r} is not the id of one memory or session of that project.")
        named |= found
        split.sessions |= sessions
    for record in held:
        is_newer = since is not None and record.time >= since
        if record.session in split.sessions or record.id in named or is_newer:
            split.records.append(record)
        elif record.type == "memory" and not record.session and record.time >= began:
            split.unsure.append(record)
    split.sessions = {record.session for record in split.records if record.session}


def _held_by(ctx: Context, ids: set[str]) -> list[Record]:
    found = erasure.of_project(ctx.db, ctx.replace().readable, ids)
    said = (record for record in found if record.type not in ("event", "commit"))
    return [r for r in said if any(unpair(p)[1] in ids for p in r.audience)]


def _unlink(ctx: Context, plan: Split) -> None:
    """While linked, either agent wrote for both folders. Each gets what is its project's."""
    db, projects = ctx.db, roster.aliases(ctx.db, plan.kin)
    agents = roster.aliases(db, roster.having(db, "project", projects))
    going = {*plan.kin, *roster.having(db, "project", plan.kin)}
    for id, facts in roster.facts_of(db, projects | agents).items():
        for other in roster.targets(facts, "link:"):
            if (id in going) != (other in going):
                entities.change(db, id, "unlinked", ctx.caller.id, target=other)
    for ids in (plan.kin, projects - plan.kin):
        others = agents - set(roster.having(db, "project", ids))
        for record in _held_by(ctx, ids):
            if any(unpair(one)[0] in others for one in record.audience):
                _give(ctx, record, others, ids, str(record.project))


def _move(ctx: Context, records: list[Record], source: str, into: str) -> None:
    ids = roster.aliases(ctx.db, [source])
    agents = entities.estates_of(
        ctx.db, roster.aliases(ctx.db, [agent_of(ctx.db, ctx.guild, source)])
    )
    for record in records:
        _give(ctx, record, agents, ids, into)


def _give(ctx: Context, record: Record, agents: set[str], ids: set[str], into: str) -> None:
    """Wherever its readers name these agents or project ids, they now name `into` and its agent."""
    db, author, agent = ctx.db, ctx.caller.id, agent_of(ctx.db, ctx.guild, into)

    def moved(one: str) -> str:
        key, compartment = unpair(one)
        return pair(agent if key in agents else key, into) if compartment in ids else one

    writes.add_event(
        db, record.id, "moved", author, target=into, shares=[*map(moved, record.audience)]
    )
    for share in set(record.readers) - set(record.audience):
        if moved(share) != share:
            writes.add_event(db, record.id, "unshared", author, target=share)
            writes.add_event(db, record.id, "shared", author, target=moved(share))


def in_words(ctx: Context, plan: Split) -> str:
    """The preview that a person confirms."""
    source = entities.name_of(ctx.db, plan.source)
    if plan.kin:
        return f"{plan.place.root} and {source} are unlinked. Each keeps what was said in it."
    memories = sum(record.type == "memory" for record in plan.records)
    lines = [
        f"{plan.place.root} is kept apart from {source}.",
        f"Sessions that go with it: {len(plan.sessions):,}. Memories: {memories:,}.",
    ]
    if plan.unsure:
        lines.append(f"These name no session, and stay with {source} unless you add `--with ID`:")
        lines += [f"  {short(r.id)}  {' '.join(r.text.split())[:80]}" for r in plan.unsure]
    return "\n".join(lines)
