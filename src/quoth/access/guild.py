"""The guild of a store: one person and their agents. It comes into being on first use."""

from __future__ import annotations

from quoth.access import entities
from quoth.model.ids import new_id
from quoth.store import local, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.store.database import Database

FOUNDER = "steward"
_ABOUT = "I am this guild's founding agent. I keep its roster, and cannot read the others' memory."


class Guild:
    def __init__(self, id: str, person: str, machine: str) -> None:
        self.id = id
        self.person = person
        self.machine = machine  # this copy of the ledger


def local_guild(db: Database) -> Guild:
    if not (known := local.get(db, "guild")):
        with db:
            if not (known := local.get(db, "guild")):
                guild = found_guild(db, machine=new_id())
                add_agent(db, guild, FOUNDER, about=_ABOUT, founder="yes")
                local.put(db, "guild", known := vars(guild))
    return Guild(**known)


def found_guild(db: Database, owner: str = "me", machine: str = "") -> Guild:
    person = new_id()
    entities.create(db, "person", owner, root=person, id=person)
    return Guild(entities.create(db, "guild", "guild", root=person), person, machine)


def add_agent(
    db: Database, guild: Guild, name: str, project: str | None = None, **facts: str
) -> str:
    """A new agent with the guild's key, cleared for its project. A taken name gets a number."""
    free, number = name, 1
    while _is_taken(db, guild, free):
        number += 1
        free = f"{name}-{number}"
    place = {"project": project} if project else {}
    agent = entities.create(db, "agent", free, guild.person, guild=guild.id, **place, **facts)
    for right in (f"key:{guild.id}", *([f"clearance:{project}"] if project else [])):
        entities.change(db, agent, "granted", guild.person, target=right)
    return agent


def _is_taken(db: Database, guild: Guild, name: str) -> bool:
    named = roster.facts_of(db, roster.having(db, "name", [name])).values()
    guilds = roster.aliases(db, [guild.id])
    return any(facts["type"] == "agent" and facts["guild"] in guilds for facts in named)


def estates_of(db: Database, selves: set[str]) -> set[str]:
    """An agent's ids, and those of every agent whose estate has been handed down to it."""
    found = set(selves)
    while earlier := set(roster.having(db, "successor", found)) - found:
        found |= roster.aliases(db, earlier)
    return found
