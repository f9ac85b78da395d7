"""The gate: the one rule that decides who reads what."""

from __future__ import annotations

from quoth.errors import Forbidden
from quoth.ledger.records import PUBLIC, unpair
from quoth.ledger.store import circles, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from quoth.ledger.store.database import Database

PERSON = "person"
AGENT = "agent"  # a model may be behind the call
PROGRAM = "program"  # a script, acting as an agent


class Caller:
    """Who is asking: a role, an id, the keys it holds and the compartments it is cleared for."""

    def __init__(self, role: str, id: str, keys: set[str], compartments: set[str]) -> None:
        self.role = role
        self.id = id
        self.keys = keys
        self.compartments = compartments | {PUBLIC}

    @property
    def is_person(self) -> bool:
        return self.role == PERSON

    def may_read(self, audience: Iterable[str]) -> bool:
        for key, compartment in map(unpair, audience):
            if key in self.keys and compartment in self.compartments:
                return True
        return False

    def require_person(self, action: str) -> None:
        if not self.is_person:
            raise Forbidden(
                f"Only a person can {action}. Ask the user to do it in their own terminal "
                "or on the page that `quoth ui` opens."
            )


def refuse_agent(role: str, action: str) -> None:
    """Raise for an agent. It guards what a person's script may do too, but never a model."""
    if role == AGENT:
        raise Forbidden(f"An agent cannot {action}. Ask the user to, in their own terminal.")


def readable_circles(db: Database, caller: Caller) -> list[int]:
    """What every read is limited to, before it ranks, counts or pages."""
    candidates = circles.naming(db, caller.keys)
    return [circle for circle, audience in candidates.items() if caller.may_read(audience)]


def load_caller(db: Database, role: str, id: str, lent: Iterable[str] = ()) -> Caller:
    """A caller with its own key, what it was granted, and for a person all they are root of.

    `lent` are keys held for this call only: the person an agent is talking to, or the chat.
    A retired agent holds nothing.
    """
    selves = roster.aliases(db, [id])
    facts = merged_facts(db, selves)
    if "retired" in facts:
        return Caller(role, id, set(), set())
    people = roster.aliases(db, lent)
    keys = {*selves, *people, *granted(db, facts, "key")}
    compartments = granted(db, facts, "clearance")
    if role == PERSON:
        owned = roster.aliases(db, roster.having(db, "root", selves))
        keys.update(owned)
        compartments.update(owned)
    caller = Caller(role, id, keys, compartments)
    _add_team_rights(db, caller, people)
    return caller


def merged_facts(db: Database, ids: Collection[str]) -> dict[str, str]:
    """What holds for one thing that has several ids."""
    found = roster.facts_of(db, ids)
    return {slot: value for id in sorted(found, reverse=True) for slot, value in found[id].items()}


def granted(db: Database, facts: dict[str, str], right: str) -> set[str]:
    """The keys or clearances in someone's facts. A revocation under any alias beats a grant."""
    held = roster.aliases(db, roster.targets(facts, f"right:{right}:"))
    revoked = roster.targets(facts, f"revoked:{right}:")
    return held - roster.aliases(db, revoked) if revoked else held


def _add_team_rights(db: Database, caller: Caller, people: set[str]) -> None:
    """An agent working for a member reads the team's projects that both of them are cleared for.

    A team's project is never an alias of a member's own, or being root of that would clear them.
    """
    member = merged_facts(db, people) if people else {}
    if not (cleared := granted(db, member, "clearance")):
        return
    keys = granted(db, member, "key")
    urls = set(roster.targets(merged_facts(db, caller.compartments), "url:"))
    for project, facts in roster.facts_of(db, cleared).items():
        if facts["root"] in keys and urls.intersection(roster.targets(facts, "url:")):
            caller.keys.add(facts["root"])
            caller.compartments.add(project)
