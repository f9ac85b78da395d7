"""Reads for a person who is looking around: projects, lineage and activity."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from quoth.access.context import Context
from quoth.access.entities import local_guild
from quoth.access.gate import granted
from quoth.access.projects import Place, paths_of
from quoth.access.roster.agents import members
from quoth.access.scopes import correction_place
from quoth.errors import NotFound
from quoth.ledger import state
from quoth.ledger.kinds import KINDS
from quoth.ledger.records import Memory, Record, Turn, short
from quoth.ledger.store import commit_links, commits, reads, roster, writes
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store import turns as stored_turns
from quoth.memories.evidence.recheck import recheck

_LONGEST_LINEAGE = 20
_MOST_NAMED = 10


def project_names(ctx: Context) -> dict[str, str]:
    """The person's projects by id. Namesakes are told apart by their folders."""
    ctx.caller.require_person("list the projects")
    names = {id: facts.get("name", "") for id, facts in members(ctx, "project").items()}

    def folder_above(id: str) -> str:
        paths = paths_of(ctx.db, ctx.guild, id)
        return os.path.basename(os.path.dirname(paths[0])) if paths else short(id)

    labels = names
    for apart in (folder_above, short):
        uses = Counter(labels.values())
        alike = [id for id, label in labels.items() if uses[label] > 1]
        labels = labels | {id: f"{names[id]} ({apart(id)})" for id in alike}
    return dict(sorted(labels.items(), key=lambda item: item[1].casefold()))


def latest_project(ctx: Context, projects: dict[str, str]) -> str | None:
    """Of these, the one that was worked in last."""
    for memory in stored_memories.listed(ctx.db, ctx.searchable, limit=1):
        for id in roster.aliases(ctx.db, [memory.project or ""]) & projects.keys():
            return id
    return next(iter(projects), None)


def own_project(ctx: Context, record: Record) -> str | None:
    """The person's project that a record is about, under the id that `project_names` gives it."""
    about = correction_place(ctx, record)[0] if record.colleague else record.project
    return min(roster.aliases(ctx.db, [about or ""]) & members(ctx, "project").keys(), default=None)


def named_agents(ctx: Context) -> dict[str, str]:
    """The person's working agents that have no project, such as Claude Desktop's."""
    ctx.caller.require_person("list the agents")
    found = members(ctx, "agent").items()
    return {id: f.get("name", "") for id, f in found if not f.keys() & {"project", "retired"}}


def beside(ctx: Context, id: str) -> Context:
    """The person's context beside an agent, or a project's, and in its folder if that is here."""
    ctx.caller.require_person("look into a project")
    named = {id, *roster.having(ctx.db, "project", roster.aliases(ctx.db, [id]))}
    found = roster.facts_of(ctx.db, named & ctx.caller.keys)
    if not (agents := [one for one, facts in found.items() if facts["type"] == "agent"]):
        raise NotFound("You have no such project. Choose one from the list.")
    agent = min(agents, key=lambda one: ("retired" in found[one], one))
    project = found[agent].get("project")
    # On a server, the folders that other people's records name are not theirs to look into.
    is_local = local_guild(ctx.db).id == ctx.guild.id
    folders = filter(
        os.path.isdir, paths_of(ctx.db, ctx.guild, project) if project and is_local else ()
    )
    return ctx.replace(agent=agent, project=project, place=next(map(Place, folders), None))


def get_memories(ctx: Context, ids: Sequence[str]) -> list[Memory]:
    """The memories with these whole ids that the caller may read."""
    return _memories(ctx, ctx.readable, ids)


def refuse_forgotten(ctx: Context, id: str) -> None:
    """Say so if this whole id is of a record that was erased, and not just missing."""
    if id.isalnum() and any(r.forgotten for r in reads.by_ids(ctx.db, ctx.readable, [id])):
        raise NotFound("That has been erased for good, so there is nothing left to show.")


def named_by(ctx: Context, key: str) -> tuple[list[Record], list[Turn]]:
    """The records, and a turn of each session, whose id or hash is or starts with `key`."""
    if not re.fullmatch(r"[a-z0-9_-]{7,80}", key):
        return [], []
    view = ctx.searchable
    records = reads.by_prefix(ctx.db, view, key)
    records += commits.by_hash(ctx.db, view, key) if re.fullmatch("[0-9a-f]+", key) else []
    openings = [
        turn
        for id in stored_sessions.starting_with(ctx.db, view, key, _MOST_NAMED)
        for turn in stored_turns.session_turns(ctx.db, view, id, after=0, limit=1)
    ]
    return recheck(ctx, records), openings


def step_behind(ctx: Context, commit: Record) -> Record | None:
    """The turn in which a commit was most likely made."""
    links = commit_links.of_commits(ctx.db, ctx.readable, [commit.id]).get(commit.id, [])
    turns = [link.turn for link in sorted(links, key=lambda link: -link.score)]
    found = reads.by_ids(ctx.db, ctx.readable, turns) if turns else []
    return next((turn for turn in found if not turn.forgotten), None)


def containing(
    ctx: Context, letters: str, *, kinds: Sequence[str], since: float, limit: int
) -> list[Memory]:
    """The newest live memories that hold these letters, even as part of a word."""
    if not (letters := letters.strip()).isalnum():
        return []
    view = ctx.searchable
    return recheck(
        ctx, stored_memories.with_word(ctx.db, view, letters, kinds or KINDS, since, limit)
    )


def lineage(ctx: Context, memory: Memory) -> list[tuple[Memory, Memory | None]]:
    """What a memory replaced and what replaced it, oldest first, each with its predecessor."""
    readable = ctx.readable
    earlier = [memory]
    while len(earlier) < _LONGEST_LINEAGE and (
        old := _memories(ctx, readable, [earlier[0].subject or ""])
    ):
        earlier[:0] = old
    chain: list[tuple[Memory, Memory | None]] = list(zip(earlier, [None, *earlier], strict=False))
    seen, waiting = {m.id for m in earlier}, [memory]
    while waiting and len(chain) < 2 * _LONGEST_LINEAGE:
        last = waiting.pop(0)
        later = set(state.successors(writes.events_on(ctx.db, last.id))) - seen
        for new in _memories(ctx, readable, sorted(later)):
            chain.append((new, last))
            seen.add(new.id)
            waiting.append(new)
    return chain


def was_read(ctx: Context, letter: Memory) -> bool:
    """Whether an agent has been shown a letter that has passed the gate."""
    return any(event.kind == "read" for event in writes.events_on(ctx.db, letter.id))


def activity(ctx: Context, periods: int, days: int, *, sessions: bool = False) -> dict[date, int]:
    """Live memories, or sessions, in each of the last periods of so many days, by its first."""
    dates = [date.today() + timedelta(1 + back * days) for back in range(-periods, 1)]
    times = [datetime.combine(day, time()).timestamp() for day in dates]
    return dict(
        zip(
            dates,
            stored_memories.count_between(ctx.db, ctx.searchable, times, sessions),
            strict=False,
        )
    )


def rights_held(ctx: Context, agent: str, facts: dict[str, str]) -> dict[str, set[str]]:
    """An agent's `key`s and `clearance`s, and those of them that are its `own` for good."""
    own = roster.aliases(ctx.db, [agent, facts.get("project", agent)])
    held = {right: granted(ctx.db, facts, right) for right in ("key", "clearance")}
    return {"own": own, **{right: roster.aliases(ctx.db, ids) for right, ids in held.items()}}


def people(ctx: Context) -> list[dict[str, str]]:
    """The people and chats that the guild's agents talk to, its owner first."""
    ctx.caller.require_person("list the guild's members")
    own = roster.aliases(ctx.db, [ctx.guild.person])
    found = [
        {"name": facts.get("name", ""), "role": "owner" if id in own else type}
        for type in ("person", "chat")
        for id, facts in members(ctx, type).items()
    ]
    return sorted(found, key=lambda member: member["role"] != "owner")


def _memories(ctx: Context, readable: list[int], ids: Sequence[str]) -> list[Memory]:
    found = reads.by_ids(ctx.db, readable, ids)
    return [record for record in found if isinstance(record, Memory) and not record.forgotten]
