"""Who may write: what waits for a person, who has the say over a record, and rights in teams."""

from __future__ import annotations

from functools import cached_property

from quoth.access.entities import accounts
from quoth.access.gate import PERSON, load_caller, merged_facts
from quoth.errors import Forbidden
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import short, unpair
from quoth.ledger.store import circles, reads, roster, ungated, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.access.context import Context
    from quoth.access.gate import Caller
    from quoth.ledger.records import Memory, Record
    from quoth.ledger.store.database import Database


_WITHDRAWALS = ("forgotten", "unshared")  # they hold no words, and every copy must obey them


def needs_review(ctx: Context, memory: Memory, replaced: Sequence[Memory], *, widens: bool) -> bool:
    """Whether a memory that no person wrote must wait.

    It does when it widens an audience, makes a rule, or replaces what is not the agent's own.
    """
    if memory.kind == "letter":
        return False
    asks = "proposes" in memory.meta or memory.status == "pending"
    if widens or asks or any("check" in old.data for old in replaced):
        return True
    if memory.speaker == "user":  # a person's own words, found by code
        return False
    if not all(_is_agents_own(ctx, old) for old in replaced):
        return True
    worded = memory.stored_trust == "inferred" and "by_code" not in memory.meta
    return memory.kind == "rule" or (ctx.config["review"] == "all" and worded)


def may_change(ctx: Context, memory: Memory, action: str) -> bool:
    """Whether the caller may close, reopen, pin or unpin a memory, or can only propose to."""
    if has_lapsed(ctx, memory):
        return False
    if ctx.caller.is_person:
        return True
    if action == "close" and memory.kind in OPEN_WORK:
        return ctx.owns(memory.readers) or not ctx.in_chat
    if action == "reopen" and _person_did(ctx.db, memory, "closed", "reopened"):
        return False
    if action == "reopen" and memory.kind in OPEN_WORK:
        return may_change(ctx, memory, "close")
    return _is_agents_own(ctx, memory)


def require_keys(ctx: Context, memory: Memory) -> None:
    """No one writes to an audience that they are not in. A letter needs one of its ends."""
    if not ctx.caller.may_read(memory.audience) and not ctx.caller.may_read([ctx.private]):
        raise Forbidden(
            "This agent is retired, or not cleared for this project. See `quoth whoami`."
        )
    if ctx.caller.is_person and not all(ctx.caller.may_read([pair]) for pair in memory.audience):
        raise Forbidden("You do not hold every key of that audience. Ask its root for a grant.")


def is_root(db: Database, person: str, entity: str) -> bool:
    """Whether this person may grant, revoke and transfer the entity's key."""
    selves = roster.aliases(db, [person])
    found = roster.facts_of(db, roster.aliases(db, [entity])).values()
    admins = {id for f in found if f["type"] == "team" for id in roster.targets(f, "admin:")}
    return not selves.isdisjoint(admins | {facts["root"] for facts in found})


def governs(ctx: Context, record: Record) -> bool:
    """Whether the caller is the person behind a record's author, or the root of one of its keys."""
    holders = {record.author, *(unpair(pair)[0] for pair in record.readers)}
    return ctx.caller.is_person and any(is_root(ctx.db, ctx.caller.id, id) for id in holders)


def require_say(ctx: Context, record: Record, action: str) -> None:
    ctx.caller.require_person(action)
    if not governs(ctx, record):
        raise Forbidden(f"Only its author, or the root of its key, can {action}. Ask them.")


def _is_agents_own(ctx: Context, memory: Memory) -> bool:
    if memory.is_persons_words or memory.kind == "rule" or not ctx.owns(memory.readers):
        return False
    return not (memory.pinned and _person_did(ctx.db, memory, "pinned", "unpinned"))


def _person_did(db: Database, memory: Memory, *actions: str) -> bool:
    """Whether the latest of these actions on a memory was a person's."""
    done = [e for e in writes.events_on(db, memory.id) if e.kind in actions and not e.forgotten]
    return bool(done) and roster.facts(db, done[-1].author).get("type") == "person"


# A person's present rights in teams, which being able to read a memory does not imply.
#
# What someone shared with a team also stays in their own estate, so they still read it after they
# have left. From then on they cannot change it, nor read what the team says about it.


class TeamRights:
    """The rights of a context's person, as this copy knows them. Each is read once."""

    def __init__(self, ctx: Context) -> None:
        self.db = ctx.db
        self.id = ctx.person or ctx.guild.person

    @cached_property
    def person(self) -> Caller:
        return load_caller(self.db, PERSON, self.id)

    @cached_property
    def revoked(self) -> set[str]:
        """The keys and compartments that were taken from the person."""
        facts = merged_facts(self.db, roster.aliases(self.db, [self.id]))
        return {right.partition(":")[2] for right in roster.targets(facts, "revoked:")}

    @cached_property
    def teams(self) -> set[str]:
        """A machine that was connected after a removal knows that team by its revocation alone."""
        unknown = self.revoked - roster.facts_of(self.db, self.revoked).keys()
        return {*roster.having(self.db, "type", ["team"]), *unknown}

    def pairs_among(self, audience: Iterable[str]) -> set[str]:
        return {one for one in audience if unpair(one)[0] in self.teams}

    def has_lapsed(self, audience: Iterable[str]) -> bool:
        """Whether an audience is a team's in which the person has no right now.

        A colleague's memory that two teams read needs a right in one; their own needs both.
        """
        pairs = set(audience)
        theirs = self.pairs_among(pairs)
        if all(self.person.may_read([one]) for one in theirs):
            return False
        return self.person.may_read(pairs - theirs) or not self.person.may_read(theirs)

    def may_erase(self, id: str, record: Record | None) -> bool:
        """False if a tombstone for this id would take something from such a team."""
        is_theirs = record and _is_teams_to_keep(record) and self.has_lapsed(record.readers)
        return not is_theirs and id not in self._sources

    @cached_property
    def _sources(self) -> set[str]:
        """What the memories that the person left with a team derive from, and would go with."""
        own = circles.naming(self.db, self.person.keys) if self.revoked else {}
        lapsed = [circle for circle, audience in own.items() if self.has_lapsed(audience)]
        found = reads.everything(self.db, lapsed) if lapsed else ()
        derived = [record for record in found if _is_teams_to_keep(record)]
        ids: set[str] = set()
        while sources := {source for record in derived for source in record.sources} - ids:
            ids |= sources
            derived = list(ungated.by_ids(self.db, list(sources)).values())
        return ids

    def may_see(self, record: Record) -> bool:
        """For what has passed the gate: a colleague's event needs a right in a team of its own."""
        if record.type != "event" or record.audience or record.kind in _WITHDRAWALS:
            return True
        if not self.revoked or record.author in self.person.keys:
            return True
        subject = record.subject or ""
        found = ungated.by_ids(self.db, [subject]).values()
        ever = [one for memory in found for one in memory.audience]
        ever += [e.meta["target"] for e in writes.events_on(self.db, subject) if e.kind == "shared"]
        theirs = self.pairs_among(ever)
        return not theirs or self.person.may_read(theirs)


def _is_teams_to_keep(record: Record) -> bool:
    """A shared checkpoint is its author's own conversation, which they may always erase."""
    return not record.forgotten and "checkpoint" not in record.meta


def has_lapsed(ctx: Context, record: Record) -> bool:
    """For a record that the caller has read, and so holds one pair of."""
    return len(record.readers) > 1 and TeamRights(ctx).has_lapsed(record.readers)


def require_team_right(ctx: Context, record: Record) -> None:
    if has_lapsed(ctx, record):
        erases = f", and `quoth forget {short(record.id)}` erases it from this machine only"
        raise Forbidden(
            f"{short(record.id)} belongs to a team that no longer clears you for its project. "
            f"A member can change it{'' if is_shared_store(ctx.db) else erases}."
        )


def is_shared_store(db: Database) -> bool:
    """Whether this is a server's copy, in which a change is made for everyone at once."""
    return len(accounts(db)) > 1
