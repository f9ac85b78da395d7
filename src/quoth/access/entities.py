"""People, agents, guilds, teams, chats and projects: an opaque id, and events about it."""

from __future__ import annotations

from quoth.model.audience import pair
from quoth.model.errors import Ambiguous, NotFound
from quoth.model.ids import new_id, short
from quoth.store import roster
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from quoth.store.database import Database

_HAPPEN = "quoth.store.ledger:happen"  # most hooks only read, and do without the ledger's imports


def create(db: Database, type: str, name: str, root: str, id: str = "", **facts: str) -> str:
    """A new entity. `root` is who may grant, revoke and transfer it."""
    id = id or new_id()
    facts = {"type": type, "root": root, **facts}
    audience = [_home_pair(id, facts)]
    load(_HAPPEN)(db, id, "created", root, text=name, audience=audience, facts=facts)
    return id


def change(db: Database, id: str, action: str, author: str, **fields: Any) -> None:
    """Record an event on an entity. The caller has checked that `author` may."""
    audience = [_home_pair(id, roster.facts(db, id))]
    load(_HAPPEN)(db, id, action, author, audience=audience, **fields)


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
