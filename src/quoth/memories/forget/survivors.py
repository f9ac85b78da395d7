"""What a `forget` must leave standing: what another session also said, and what was replaced."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator

from quoth.access.context import Context
from quoth.access.policy import TeamRights, governs, is_root, is_shared_store, require_team_right
from quoth.ledger import state
from quoth.ledger.blanking import fold
from quoth.ledger.payloads import Data, Meta
from quoth.ledger.records import Event, Memory, Record, derive_id
from quoth.ledger.redaction import BLANK
from quoth.ledger.store import erasure, ungated, writes
from quoth.memories.forget.plan import Plan

REPEATED = "repeated"
_OF_ITS_SESSION = ("evidence", "branch")


def add_survivors(ctx: Context, plan: Plan, may_stay: Callable[[Memory], bool]) -> None:
    """Complete a plan whose erasures are settled. `may_stay` is false for what the person named."""
    stated = [memory for memory in plan.memories if "checkpoint" not in memory.meta]
    if stated:
        _mend_replacements(ctx, plan, {memory.id for memory in stated})
    events = _events_after(ctx, plan, [memory.id for memory in stated])
    plan.added = [event for event in plan.added if event.subject not in plan.records]
    for memory in filter(may_stay, stated):
        plan.added += _restated(ctx, plan, memory, events[memory.id])
    plan.returning = list(_returning(ctx, plan))


def repeats_of(ctx: Context, memory: Record) -> list[Event]:
    """The events that say that it was said again, from before it was itself kept as well."""
    ids = {memory.id, memory.meta.get("kept_from", memory.id)}
    return [e for id in ids for e in writes.events_on(ctx.db, id) if _is_repeat(e)]


def _events_after(ctx: Context, plan: Plan, subjects: list[str]) -> dict[str, list[Event]]:
    """Each subject's events, with those that the plan adds."""
    events = erasure.events_on_all(ctx.db, subjects)
    for record in plan.added:
        if isinstance(record, Event) and record.subject in events:
            events[record.subject].append(record)
    return events


def _is_repeat(event: Event) -> bool:
    return event.meta.get("target") == REPEATED and not event.forgotten


def _stands(plan: Plan, event: Event) -> bool:
    return not event.forgotten and event.id not in plan.voided and event.id not in plan.records


def _restated(ctx: Context, plan: Plan, memory: Memory, events: list[Event]) -> list[Record]:
    """The memory as the first other session to say it has it, with what has happened to it."""
    if "distilled" in memory.meta:  # a model drew its wording and cues from what is being erased
        return []
    standing = [event for event in events if _stands(plan, event)]
    for repeat in filter(_is_repeat, standing):
        if repeat.session != memory.session and (kept := _on_its_word(ctx, memory, repeat)):
            standing.remove(repeat)
            return [kept, *_carried_over(ctx, kept, standing, events)]
    return []


def _on_its_word(ctx: Context, memory: Memory, repeat: Event) -> Memory | None:
    first = memory.meta.get("kept_from", memory.id)
    meta: Meta = {**memory.meta, "kept_from": first, "trust": repeat.meta.get("trust", "inferred")}
    meta.pop("also_replaces", None)
    data: Data = copy.deepcopy(memory.data)
    for name in _OF_ITS_SESSION:
        data.pop(name, None)  # type: ignore[misc]
    data.update(repeat.data)
    text, place = memory.text, repeat.meta.get("said")
    turn = erasure.by_id(ctx.db, place["turn"]) if place else None
    if place and turn:
        quote = turn.text[slice(*place["span"])]
        if not quote or BLANK in quote or turn.status != "live":
            return None
        data["evidence"] = [
            {"quote": quote, "speaker": turn.kind, "machine": ctx.guild.machine, **place}
        ]
        if memory.stored_trust == "verbatim":
            text, meta["trust"] = quote, "verbatim"
    if "fact" in data:
        meta["trust"] = memory.meta["trust"]
    is_users = meta["trust"] != "inferred" and _same_gist(text, memory.text)
    if memory.kind == "rule" and not is_users:  # only the user's own word makes a rule
        meta["pending"] = True
    return Memory(
        id=derive_id("kept", first, repeat.session),
        kind=memory.kind,
        time=repeat.time,
        author=repeat.author,
        audience=(turn or memory).audience,
        project=(turn or memory).project,
        session=repeat.session,
        sources=repeat.sources,
        meta=meta,
        text=text,
        data=data,
    )


def _same_gist(one: str, other: str) -> bool:
    """They differ at most by an opener, such as "and please"."""
    shorter, longer = sorted((fold(text).rstrip(".!") for text in (one, other)), key=len)
    return longer.endswith(shorter)


def _carried_over(
    ctx: Context, kept: Memory, standing: list[Event], events: list[Event]
) -> Iterator[Event]:
    """Copies for the kept memory, in the same order among themselves."""
    follows = {event.id: event.follows for event in events}
    new_ids = {event.id: derive_id("kept", kept.id, event.id) for event in standing}
    for event in standing:
        earlier, reached = set(), set(event.follows)
        while reached:
            earlier |= reached
            passed = reached - new_ids.keys()
            reached = {id for gone in passed for id in follows.get(gone, ())} - earlier
        meta: Meta = {**event.meta, "follows": sorted(new_ids[id] for id in earlier & {*new_ids})}
        yield _event(ctx, event, new_ids[event.id], kept.id, meta)


def _event(ctx: Context, like: Event, id: str, subject: str, meta: Meta) -> Event:
    """A colleague's act is recorded as the caller's, since no one may write for another."""
    return Event(
        id=id,
        kind=like.kind,
        time=like.time,
        author=like.author if is_root(ctx.db, ctx.caller.id, like.author) else ctx.caller.id,
        session=like.session,
        subject=subject,
        sources=like.sources,
        meta=meta,
        text=like.text,
        data=like.data,
    )


def _mend_replacements(ctx: Context, plan: Plan, gone: set[str]) -> None:
    """What an erased memory replaced is now replaced by that one's successor, or by nothing."""
    for event in erasure.replacements_by(ctx.db, ctx.readable, gone):
        old = erasure.by_id(ctx.db, event.subject or "")
        if old and not old.forgotten and governs(ctx, old):
            plan.voided[event.id] = event
            if event.id in {current.id for current in _life(ctx, old.id)}:
                for later in _successions(ctx, plan, event.meta["by"]):
                    meta: Meta = {"by": later.meta["by"], "follows": [event.id]}
                    id = derive_id("replaced", old.id, later.id)
                    plan.added.append(_event(ctx, later, id, old.id, meta))


def _life(ctx: Context, id: str) -> list[Event]:
    return state.heads(writes.events_on(ctx.db, id)).get("life", [])


def _successions(ctx: Context, plan: Plan, id: str) -> Iterator[Event]:
    """The events by which memories that stay replaced an erased one, or its erased successors."""
    waiting, seen = [id], {id}
    while waiting:
        for event in _life(ctx, waiting.pop()):
            by = event.meta.get("by", "")
            if by in plan.records and by not in seen:
                waiting.append(by)
                seen.add(by)
            elif by and by not in plan.records and _stands(plan, event):
                yield event


def _returning(ctx: Context, plan: Plan) -> Iterable[Memory]:
    subjects = {event.subject or "" for event in plan.voided.values()} - plan.records.keys()
    events = _events_after(ctx, plan, list(subjects))
    for memory in ungated.by_ids(ctx.db, sorted(subjects)).values():
        if isinstance(memory, Memory) and memory.status in ("closed", "superseded"):
            for event in events[memory.id]:
                event.status = "forgotten" if event.id in plan.voided else event.status
            state.apply_events(memory, events[memory.id])
            if memory.status == "live":
                yield memory


# What someone who has left a team forgets is erased on their machine, and stays with the team.


def spare_team_copies(ctx: Context, plan: Plan, asked: Record | None = None) -> Plan:
    """On a server, take out of a plan what the team keeps. Raises if that is what was `asked`."""
    if is_shared_store(ctx.db):
        if asked:
            require_team_right(ctx, asked)
        for id in kept_by_teams(ctx, plan):
            plan.left += 1
            plan.records.pop(id, None)
            plan.voided.pop(id, None)
    return plan


def kept_by_teams(ctx: Context, plan: Plan) -> list[str]:
    rights = TeamRights(ctx)
    named = plan.records | plan.voided if rights.revoked else {}
    return [id for id, record in named.items() if not rights.may_erase(id, record)]
