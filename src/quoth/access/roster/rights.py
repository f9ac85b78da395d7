"""Rights: granting, revoking and transferring, which only a key's root does, and their audit."""

from __future__ import annotations

from quoth.access import entities
from quoth.access.entities import estates_of
from quoth.access.gate import AGENT, PERSON, granted, load_caller
from quoth.access.policy import TeamRights, is_root
from quoth.access.roster.agents import (
    describe_agent,
    facts_about,
    find,
    find_agent,
    members,
    set_everywhere,
)
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.ledger.records import PUBLIC, short, unpair
from quoth.ledger.store import reads, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.access.gate import Caller
    from quoth.access.roster.agents import AgentInfo
    from quoth.ledger.records import Event, Record
    from quoth.ledger.store.database import Database

    class Readers(TypedDict):
        id: str  # of the record
        audience: list[str]  # in words
        readers: list[dict[str, str]]  # {id, type, name, why}


_SIGNS = {"path": "path {}", "left": "former path {}", "mark": "a mark to find it after a move"}


def grant(
    ctx: Context, agent: str, *, keys: Sequence[str] = (), clearances: Sequence[str] = ()
) -> AgentInfo:
    """Give an agent keys (`guild`, or another agent's estate) and clearances (projects)."""
    ctx.caller.require_person("grant a key or clearance")
    with ctx.db:
        holder = find_agent(ctx, agent, working=True)
        for right, target in _rights(ctx, keys, clearances):
            give(ctx, holder, right, target)
    return describe_agent(ctx, holder)


def revoke(
    ctx: Context, agent: str, *, keys: Sequence[str] = (), clearances: Sequence[str] = ()
) -> AgentInfo:
    """Take keys and clearances back. It holds from the agent's next call."""
    ctx.caller.require_person("revoke a key or clearance")
    with ctx.db:
        holder = find_agent(ctx, agent)
        own = roster.aliases(ctx.db, [holder, facts_about(ctx, holder).get("project", holder)])
        for right, target in _rights(ctx, keys, clearances):
            if target in own:
                raise Invalid("An agent keeps its own key and project. Retire it instead.")
            take(ctx, holder, right, target)
    return describe_agent(ctx, holder)


def transfer(ctx: Context, agent: str, successor: str) -> AgentInfo:
    """Retire an agent and hand its estate, with its clearances, to another. No record moves."""
    ctx.caller.require_person("transfer an estate")
    with ctx.db:
        old, new = find_agent(ctx, agent), find_agent(ctx, successor, working=True)
        selves, facts = roster.aliases(ctx.db, [old]), facts_about(ctx, old)
        if new in selves:
            raise Invalid("An agent cannot succeed itself. Name another one.")
        if "successor" in facts and new not in roster.aliases(ctx.db, [facts["successor"]]):
            heir = entities.name_of(ctx.db, facts["successor"])
            raise Invalid(f"This estate has gone to {heir!r}. Transfer that agent, or use grant.")
        inherited = estates_of(ctx.db, selves) & granted(ctx.db, facts, "key")
        for key in sorted({old, *inherited}):
            give(ctx, new, "key", key)
        for project in sorted(granted(ctx.db, facts, "clearance")):
            give(ctx, new, "clearance", project)
        set_everywhere(ctx, old, "retired", "yes")
        if "successor" not in facts:
            entities.change(ctx.db, old, "transferred", ctx.caller.id, text=new)
    return describe_agent(ctx, new)


def give(ctx: Context, holder: str, right: str, target: str) -> None:
    """Grant one `key` or `clearance`, and lift its revocation under every alias of either."""
    _require_root(ctx, target)
    for alias, spelling in _recorded(ctx, holder, f"revoked:{right}:", target):
        entities.change(ctx.db, alias, "granted", ctx.caller.id, target=f"{right}:{spelling}")
    if target not in granted(ctx.db, facts_about(ctx, holder), right):
        entities.change(ctx.db, holder, "granted", ctx.caller.id, target=f"{right}:{target}")


def take(ctx: Context, holder: str, right: str, target: str) -> None:
    _require_root(ctx, target)
    for alias, spelling in _recorded(ctx, holder, f"right:{right}:", target):
        entities.change(ctx.db, alias, "revoked", ctx.caller.id, target=f"{right}:{spelling}")


def _recorded(ctx: Context, holder: str, prefix: str, target: str) -> list[tuple[str, str]]:
    """Each (id of the holder, id of the target) under which such a fact stands."""
    spellings = roster.aliases(ctx.db, [target])
    found = roster.facts_of(ctx.db, roster.aliases(ctx.db, [holder]))
    return [
        (alias, spelling)
        for alias, facts in found.items()
        for spelling in roster.targets(facts, prefix)
        if spelling in spellings
    ]


def _require_root(ctx: Context, target: str) -> None:
    if not ctx.caller.is_person or not is_root(ctx.db, ctx.caller.id, target):
        raise Forbidden("Only a key's root can grant, revoke or transfer it. Ask them.")


def _rights(ctx: Context, keys: Sequence[str], clearances: Sequence[str]) -> list[tuple[str, str]]:
    if not keys and not clearances:
        raise Invalid("Name a key or a clearance: --key AGENT, --key guild or --clearance PROJECT.")
    found = [("key", _find_key(ctx, key)) for key in keys]
    return found + [("clearance", find(ctx, "project", project)) for project in clearances]


def _find_key(ctx: Context, wanted: str) -> str:
    if wanted.strip().lower() == "guild":
        return ctx.guild.id
    for type in ("agent", "guild"):
        try:
            return find(ctx, type, wanted)
        except NotFound:
            continue
    raise NotFound(f"There is no key {wanted!r}. Give `guild`, or a name from `quoth agent list`.")


# Who can read a record and why, and the trail of what has been done.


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
        return _setting(target, event.text)
    if "by" in event.meta:
        return f"by {short(event.meta['by'])}"
    return event.text if event.kind != "linked" else f"with {entities.name_of(db, target)}"


def _setting(slot: str, value: str) -> str:
    """The signs by which a folder is known mean nothing to a reader, so they are left out."""
    kind, _, where = slot.partition(":")
    if kind in _SIGNS:
        said = _SIGNS[kind].format(where.partition(":")[2])
        return said if value else f"{said}: no"
    return slot if value == "yes" else f"{slot}: {value or 'no'}"
