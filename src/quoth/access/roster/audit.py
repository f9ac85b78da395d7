"""Who can read a record and why, and the trail of what has been done."""

from __future__ import annotations

from quoth.access import entities
from quoth.access.gate import AGENT, PERSON, load_caller
from quoth.access.roster.agents import members
from quoth.access.team_rights import TeamRights
from quoth.errors import Invalid
from quoth.ledger.records import PUBLIC, short, unpair
from quoth.ledger.store import reads, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.access.gate import Caller
    from quoth.ledger.records import Event, Record
    from quoth.ledger.store.database import Database

    class Readers(TypedDict):
        id: str  # of the record
        audience: list[str]  # in words
        readers: list[dict[str, str]]  # {id, type, name, why}


def pair_in_words(db: Database, pair: str) -> str:
    """`agent shop`, `all your projects`, `chat ops, in the project shop`..."""
    key, compartment = unpair(pair)
    facts = roster.facts(db, key)
    type = facts.get("type", "key")
    name = facts.get("name", short(key))
    everyone = "all your projects" if compartment == PUBLIC else "all your agents"
    wide = {"guild": everyone, "person": f"any agent talking to {name}"}
    who = wide.get(type, f"{type} {name}")
    if compartment == PUBLIC or facts.get("project") in roster.aliases(db, [compartment]):
        return who
    return f"{who}, in the project {entities.name_of(db, compartment)}"


def readers_of(ctx: Context, record: Record) -> Readers:
    """A record's audience, and each of the guild's people and agents who passes the gate."""
    asked = [] if ctx.in_chat else [*members(ctx, "person"), *members(ctx, "agent")]
    readers = []
    for id in asked:
        facts = roster.facts(ctx.db, id)
        is_person = facts["type"] == "person"
        lent = [] if is_person or "seat" in facts else [ctx.guild.person]
        caller = load_caller(ctx.db, PERSON if is_person else AGENT, id, lent)
        why = [_why(ctx.db, caller, pair) for pair in record.readers if caller.may_read([pair])]
        if why:
            name = entities.name_of(ctx.db, id)
            readers.append({"id": id, "type": facts["type"], "name": name, "why": why[0]})
    audience = [pair_in_words(ctx.db, pair) for pair in record.readers]
    return {"id": record.id, "audience": audience, "readers": readers}


def log(
    ctx: Context, *, subject: str | None = None, limit: int = 50, before: int | None = None
) -> list[dict[str, Any]]:
    """The events that the caller may read, newest first. `before` is the last one's `seq`."""
    if limit < 0:
        raise Invalid("The number of events to list cannot be negative.")
    rights, view = TeamRights(ctx), ctx.readable
    events: list[Event] = []
    while len(events) < limit:
        page = reads.events(ctx.db, view, subject=subject, limit=limit, before=before)
        events += filter(rights.may_see, page)
        if len(page) < limit:
            break
        before = page[-1].seq
    return [_entry(ctx.db, event) for event in events[:limit]]


def _why(db: Database, caller: Caller, pair: str) -> str:
    key, compartment = unpair(pair)
    facts = roster.facts(db, key)
    named = f"{facts.get('type', '')} {entities.name_of(db, key)}".replace("guild guild", "guild")
    if key in roster.aliases(db, [caller.id]):
        return "it is their own" if caller.is_person else "it is its own memory"
    if caller.is_person and facts.get("root") in roster.aliases(db, [caller.id]):
        held = f"owns the {named}"
    elif facts.get("type") == "person":
        held = f"it works for {entities.name_of(db, key)}"
    else:
        held = f"holds the key of the {named}"
    if compartment == PUBLIC or caller.is_person:
        return held
    return f"{held}, and is cleared for {entities.name_of(db, compartment)}"


def _entry(db: Database, event: Event) -> dict[str, Any]:
    subject = event.subject or ""
    facts = roster.facts(db, subject)
    return event.to_json() | {
        "seq": event.seq,
        "who": entities.name_of(db, event.author),
        "what": f"{facts['type']} {facts.get('name', '')}" if facts else short(subject),
        "detail": _detail(db, event),
        "voided": event.forgotten,
    }


def _detail(db: Database, event: Event) -> str:
    target: str = event.meta.get("target", "")
    if event.kind in ("granted", "revoked"):
        right, _, id = target.partition(":")
        return f"{right} {entities.name_of(db, id)}"
    if event.kind in ("shared", "unshared"):
        return pair_in_words(db, target)
    if event.kind == "transferred":
        return f"to {entities.name_of(db, event.text)}"
    if event.kind == "set":
        slot = "path " + target.split(":", 2)[-1] if target.startswith("path:") else target
        return slot if event.text == "yes" else f"{slot}: {event.text or 'no'}"
    if "by" in event.meta:
        return f"by {short(event.meta['by'])}"
    return event.text if event.kind != "linked" else f"with {entities.name_of(db, target)}"
