"""Which writes wait for a person, and which person has the say over a record."""

from __future__ import annotations

from quoth.access.team_rights import has_lapsed
from quoth.errors import Forbidden
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.records import unpair
from quoth.ledger.store import roster, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Memory, Record
    from quoth.ledger.store.database import Database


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
