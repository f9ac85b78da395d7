"""The sender of records from elsewhere: one person, and all that they are root of."""

from __future__ import annotations

from collections.abc import Iterable

from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.access.team_rights import TeamRights
from quoth.ledger.records import Record, unpair
from quoth.ledger.store import exchange, roster
from quoth.ledger.store.database import Database

NOT_YOURS = "it is in someone else's name"
NOT_CLEARED = "you are not cleared for its audience"
NEEDS_PERSON = "only a person can do that"
NO_SUBJECT = "what it is about is not here"
NOT_BACK = "the team's memory that it erases is not here"
NO_RIGHT = "the team no longer clears you for that project"
TAKEN = "its id is in use"
SOURCE_TAKEN = "someone else uses the id of what it comes from"


def owned_by(db: Database, person: str) -> set[str]:
    """Every id of a person, and of all that they are root of."""
    selves = roster.aliases(db, [person])
    return roster.aliases(db, [*selves, *roster.having(db, "root", selves)])


def same_person(db: Database, author: str) -> set[str]:
    """Every id that writes for the person behind an author."""
    return owned_by(db, roster.facts(db, author).get("root", author)) | {author}


def rivals(db: Database, record: Record) -> list[Record]:
    """Other people's records that have the id of one of its sources, or name one that is absent.

    A source turn seldom leaves its machine, so its id is known to a team and used by no record.
    """
    if not record.sources or "proposes" in record.meta:
        return []
    own, stored = same_person(db, record.author), exchange.by_ids(db, record.sources)
    unheld = [id for id in record.sources if id not in stored or stored[id].author not in own]
    found = [*stored.values(), *exchange.resting_on(db, unheld)]
    return [other for other in found if other.author not in own]


class Sender:
    """`is_person` is false for a sandbox or a program, which only act for the person."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx.replace()
        self.db = ctx.db
        self.person = ctx.person or ctx.guild.person
        self.is_person = ctx.role == PERSON
        self.in_teams = TeamRights(ctx)
        self.rights = self.in_teams.person
        self.selves = roster.aliases(self.db, [self.person])
        self.own = owned_by(self.db, self.person)
        held = roster.facts_of(self.db, self.rights.keys)
        self.guilds = {id for id, facts in held.items() if facts["type"] == "guild"}
        self.teams = {id for id, facts in held.items() if facts["type"] == "team"}

    def vouches_for(self, record: Record) -> bool:
        """Whether the record is the person's own act, sent by the person."""
        return self.is_person and record.author in self.selves

    def teams_among(self, pairs: Iterable[str]) -> set[str]:
        return self.teams.intersection(unpair(one)[0] for one in pairs)

    def may_address(self, pairs: Iterable[str]) -> bool:
        """Each pair is the person's own, or a project of a team that they are cleared for."""
        return all(unpair(one)[0] in self.own or self._is_cleared(one) for one in pairs)

    def others_name(self, id: str) -> bool:
        """Whether someone else's records hang on this id, so that its owner could erase them."""
        return any(author not in self.own for _, author in exchange.referrers(self.db, [id]))

    def _is_cleared(self, one: str) -> bool:
        team, project = unpair(one)
        belongs = roster.facts(self.db, project).get("root") == team
        return team in self.teams and belongs and self.rights.may_read([one])
