"""People, agents, guilds, teams, chats and projects, and this store's own guild."""

from __future__ import annotations

from quoth.errors import Ambiguous, NotFound
from quoth.ledger.records import new_id, pair, short
from quoth.ledger.store import local, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from quoth.ledger.store.database import Database


FOUNDER = "steward"
_ABOUT = "I am this guild's founding agent. I keep its roster, and cannot read the others' memory."
OWNER = "me"  # the account of a server's operator


def create(db: Database, type: str, name: str, root: str, id: str = "", **facts: str) -> str:
    """A new entity. `root` is who may grant, revoke and transfer it."""
    id = id or new_id()
    facts = {"type": type, "root": root, **facts}
    audience = [_home_pair(id, facts)]
    from quoth.ledger.store.writes import add_event

    add_event(db, id, "created", root, text=name, audience=audience, facts=facts)
    return id


def change(db: Database, id: str, action: str, author: str, **fields: Any) -> None:
    """Record an event on an entity. The caller has checked that `author` may."""
    audience = [_home_pair(id, roster.facts(db, id))]
    from quoth.ledger.store.writes import add_event

    add_event(db, id, action, author, audience=audience, **fields)


def set_fact(db: Database, id: str, slot: str, value: str, author: str) -> None:
    if roster.facts(db, id).get(slot, "") != value:
        change(db, id, "set", author, target=slot, text=value)


def name_of(db: Database, id: str) -> str:
    return roster.facts(db, id).get("name", short(id))


def find(db: Database, type: str, wanted: str, roots: set[str] | None = None) -> str:
    """The entity with this name or id, among those of `roots` if given."""

    def among(ids: Collection[str]) -> dict[str, str]:
        return {
            id: facts.get("name", "")
            for id, facts in roster.facts_of(db, ids).items()
            if facts["type"] == type and (roots is None or facts["root"] in roots)
        }

    found = sorted(among({wanted, *roster.having(db, "name", [wanted])}))
    if not found:  # on a server, other people's names must not change the answer or its cost
        every = roster.having(db, "root", roots) if roots else roster.having(db, "type", [type])
        found = sorted(
            id
            for id, name in among(every).items()
            if name.casefold() == wanted.casefold() or (len(wanted) >= 4 and id.startswith(wanted))
        )
    if not found:
        raise NotFound(f"There is no {type} {wanted!r}. `quoth {type} list` names them.")
    if not roster.aliases(db, found[:1]).issuperset(found):
        raise Ambiguous(f"Several {type}s match {wanted!r}. Use an id: {', '.join(found)}.")
    return found[0]


def _home_pair(id: str, facts: dict[str, str]) -> str:
    """Who reads an entity's events: those who hold it, or for a project, are cleared for it."""
    return pair(facts["guild"], id) if facts["type"] == "project" else pair(id)


class Guild:
    def __init__(self, id: str, person: str, machine: str) -> None:
        self.id = id
        self.person = person
        self.machine = machine  # this copy of the ledger


def local_guild(db: Database) -> Guild:
    if not (known := local.get(db, local.GUILD)):
        with db:
            if not (known := local.get(db, local.GUILD)):
                guild = found_guild(db, machine=new_id())
                add_agent(db, guild, FOUNDER, about=_ABOUT, founder="yes")
                local.put(db, local.GUILD, known := vars(guild))
    return Guild(**known)


def found_guild(db: Database, owner: str = "me", machine: str = "") -> Guild:
    person = new_id()
    create(db, "person", owner, root=person, id=person)
    return Guild(create(db, "guild", "guild", root=person), person, machine)


def add_agent(
    db: Database, guild: Guild, name: str, project: str | None = None, **facts: str
) -> str:
    """A new agent with the guild's key, cleared for its project. A taken name gets a number."""
    free = free_name(db, guild, name)
    place = {"project": project} if project else {}
    agent = create(db, "agent", free, guild.person, guild=guild.id, **place, **facts)
    for right in (f"key:{guild.id}", *([f"clearance:{project}"] if project else [])):
        change(db, agent, "granted", guild.person, target=right)
    return agent


def free_name(db: Database, guild: Guild, name: str) -> str:
    free, number = name, 1
    while _is_taken(db, guild, free):
        number += 1
        free = f"{name}-{number}"
    return free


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


def accounts(db: Database) -> dict[str, Guild]:
    """On a server, each account's person and guild, the operator's first."""
    own = local_guild(db)
    others = sorted(local.under(db, local.ACCOUNT).items())
    return {OWNER: own} | {name: Guild(ids[0], ids[1], own.machine) for name, ids in others}
