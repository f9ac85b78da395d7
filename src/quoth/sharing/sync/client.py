"""A client's half of sync: push what the settings let go, and pull, from cursors.

Cursors move only in the transaction that stores what they cover, so a sync may be cut off at
any point, or run beside another.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import PERSON, load_caller, readable_circles
from quoth.access.off import not_said_while_off
from quoth.access.policy import TeamRights
from quoth.access.projects import agent_of
from quoth.access.scopes import NAMES, team_pairs
from quoth.errors import Invalid, QuothError
from quoth.ledger.records import Record, derive_id, new_id, unpair
from quoth.ledger.store import failures, local, memories, reads, roster, ungated, writes
from quoth.ledger.store.database import Database
from quoth.ledger.store.local import LAST_SYNC, REFUSED
from quoth.memories.forget.erase import scrub_if_due
from quoth.memories.write import draft, take_effect
from quoth.sharing.sync import receipts, wire
from quoth.sharing.sync.admission import drop_revoked, forget_sessions, store_arrivals
from quoth.sharing.sync.http import saved_remote
from quoth.sharing.sync.kept_home import kept_home
from quoth.sharing.sync.permissions import NO_RIGHT, NO_SUBJECT, NOT_BACK
from quoth.sharing.sync.wire import PAGE_CHARACTERS, next_page, weight

STATE = "sync"
_START = {"serial": 0, "after": 0, "pushed": 0, "rights": "", "filter": ""}

Post = Callable[[str, dict[str, Any]], Any]

# Each + a record's id, in `store.local`.
WAITING = (
    "sync:waiting:"  # a tombstone that is offered again in silence, until its subject is there
)
LOCAL_ONLY = "sync:local-only:"  # forgotten here, though the team keeps it

_LAST = "sync:handoff:"


@dataclass
class SyncReport:
    pushed: int = 0
    pulled: int = 0
    dropped: int = 0
    refused: dict[str, str] = field(default_factory=dict)


def sync(ctx: Context, post: Post | None = None, *, automatic: bool = False) -> SyncReport:
    """Exchange records until both sides are level. A failure is also noted for `quoth status`.

    An `automatic` one offers refused records again only after news, and lets the worker scrub.
    """
    report = SyncReport()
    try:
        post = post or saved_remote(ctx.home, ctx.config["sync.url"])
        share_handoffs(ctx)
        heard = _cursor(ctx)
        while _exchange(ctx, post, report):
            pass
        # What has just arrived, a grant for one, may be what a refused record was waiting for.
        again = [REFUSED] if report.pulled or not automatic else []
        again += [WAITING] if _cursor(ctx) != heard else []
        for page in pages(ctx.db, again, skip=() if report.pulled else report.refused):
            while _exchange(ctx, post, report, page):
                page = []
    except QuothError as error:
        if ctx.config["sync.url"]:
            failures.note(ctx.db, failures.SYNC, str(error))
        raise
    report.refused = give_up(ctx) | local.under(ctx.db, REFUSED)
    with ctx.db:
        local.put(ctx.db, LAST_SYNC, time.time())
        failures.clear(ctx.db, failures.SYNC)
    if not (automatic and ctx.config["worker.enabled"]):
        scrub_if_due(ctx)
    return report


def start_afresh(ctx: Context) -> None:
    """Forget where sync stood, for a new server or none."""
    with ctx.db:
        for name in (STATE, LAST_SYNC):
            local.delete(ctx.db, name)
        clear(ctx.db)
        failures.clear(ctx.db, failures.SYNC)


def is_behind(ctx: Context) -> bool:
    return bool(local.get(ctx.db, STATE, _START)["pushed"] < reads.last_seq(ctx.db))


def _cursor(ctx: Context) -> int:
    return int(local.get(ctx.db, STATE, _START)["after"])


def _exchange(
    ctx: Context, post: Post, report: SyncReport, again: list[Record] | None = None
) -> bool:
    """One request. Returns whether another is needed."""
    saved = local.get(ctx.db, STATE)
    state = dict(saved or {**_START, "client": new_id()})
    head = reads.last_seq(ctx.db)
    outgoing = Outgoing(ctx, state["client"])
    if state["filter"] != outgoing.fingerprint:
        state |= {"filter": outgoing.fingerprint, "pushed": 0}
    is_returning = not saved and receipts.holds_any(ctx.db)
    is_early = is_returning or "roster" in state
    if is_returning:
        # First hear whether this is the server that gave them.
        records, state["roster"] = [], 0
    elif "roster" in state:
        records = _roster_page(ctx, state)
    elif again:
        records = outgoing(again)
    else:
        circles, turns = readable_circles(ctx.db, outgoing.person), outgoing.send == "everything"
        records, state["pushed"] = next_page(
            ctx.db, circles, state["pushed"], head, outgoing, turns=turns
        )
    too_large = {
        r.id: "it is too large to send" for r in records if weight(r) > 2 * PAGE_CHARACTERS
    }
    people, guilds = (
        sorted(roster.aliases(ctx.db, [id])) for id in (ctx.guild.person, ctx.guild.id)
    )
    # An import brings new ids for both, under which its records were made.
    claimed, state["claimed"] = state.get("claimed"), derive_id(*people, *guilds)
    is_claiming = claimed != state["claimed"]
    reply = post(
        "sync",
        {
            **{name: state[name] for name in ("client", "serial", "after", "rights")},
            "people": people if is_claiming else [],
            "guilds": guilds if is_claiming else [],
            "records": [wire.encode(r) for r in records if r.id not in too_large],
            "receipts": receipts.to_show(ctx.db, state["client"], records),
        },
    )
    if reply.get("start_over"):
        local.delete(ctx.db, STATE)  # under a new id, which no other backup can know
        return True
    reasons = reply["refused"] | too_large
    # A restored server's news is out of date until it has heard from this copy: it may think a
    # member cleared who is not, a memory withdrawn that was shared again, or an id another's.
    arrivals = decode_reply(reply)
    erases = any(r.kind == "forgotten" for r in arrivals) and receipts.holds_any(ctx.db)
    if is_early or ((reply["withdrawn"] or erases) and state["pushed"] < head):
        reply |= {name: state[name] for name in ("after", "rights")}
        reply |= {"withdrawn": [], "receipts": {}, "more": True}
        arrivals = []
    with ctx.db:
        level = state["pushed"] == reads.last_seq(ctx.db)
        added = store_arrivals(ctx, arrivals)
        if level:  # what came from the server need not go back to it
            state["pushed"] = reads.last_seq(ctx.db)
        forgot = forget_sessions(ctx, added)
        refused = note(ctx, records, reasons)
        receipts.keep(ctx.db, reply.get("issuer", ""), state["client"], reply.get("receipts", {}))
        for author, name in reply["colleagues"].items():
            local.put(ctx.db, NAMES + author, name)
        state |= {name: reply[name] for name in ("serial", "after", "rights")}
        if local.get(ctx.db, STATE) == saved:
            local.put(ctx.db, STATE, state)
        dropped = drop_revoked(ctx, reply["withdrawn"]) if arrivals or reply["withdrawn"] else 0
    report.pushed += len(records) - len(reasons)
    report.pulled += len(added)
    report.dropped += dropped
    report.refused |= refused
    return bool(reply["more"] or state["pushed"] < head or forgot)


def _roster_page(ctx: Context, state: dict[str, Any]) -> list[Record]:
    """A restored server hears who is in a team before it judges anything by that."""
    left = [event for event in receipts.team_roster(ctx.db) if event.seq > state["roster"]]
    page, *later = wire.in_pages(left) or [[]]
    if later:
        state["roster"] = page[-1].seq
    else:
        del state["roster"]
    return page


def decode_reply(reply: dict[str, Any]) -> list[Record]:
    try:
        return [wire.decode(item) for item in reply["records"]]
    except Invalid as error:
        raise Invalid(f"The server sent a record, but {error}. Run `quoth update`.") from error


class Outgoing:
    """A filter over records. When its `fingerprint` changes, the ledger is offered anew."""

    def __init__(self, ctx: Context, client: str = "") -> None:
        self.db = ctx.db
        self.client = client
        self.local_only = local.under(ctx.db, LOCAL_ONLY)
        self.person = load_caller(ctx.db, PERSON, ctx.guild.person)
        self.send = ctx.config["sync.send"]
        held = roster.facts_of(ctx.db, self.person.keys)
        self.groups = {id for id, facts in held.items() if facts["type"] in ("guild", "team")}
        self.kept_home = kept_home(ctx)
        self.kept_home |= {id for id, f in held.items() if f.get("project") in self.kept_home}
        self.fingerprint = derive_id(self.send, *sorted(self.kept_home))

    def __call__(self, records: list[Record]) -> list[Record]:
        records = not_said_while_off(self.db, records)
        about = [r.subject for r in records if r.type == "event" and r.subject]
        subjects = ungated.by_ids(self.db, about)
        theirs = (record for record in records if record.author not in self.person.keys)
        leaving = set(receipts.to_show(self.db, self.client, theirs))
        leaving |= {
            r.id for r in records if r.author in self.person.keys and self._leaves(r, subjects)
        }
        return [r for r in records if r.id in leaving and not self._is_local_only(r)]

    def _is_local_only(self, record: Record) -> bool:
        is_change = record.type == "event" and record.kind != "forgotten"
        return record.id in self.local_only or (is_change and record.subject in self.local_only)

    def _leaves(self, record: Record, subjects: dict[str, Record]) -> bool:
        if is_withdrawal(record):
            return True
        if record.type == "commit":  # and so no event on one
            return False
        keys = {unpair(one)[0] for one in record.audience}
        if not self.kept_home.isdisjoint({record.project, record.author, *keys}):
            return False
        if record.type == "turn":
            return bool(self.send == "everything")
        if record.type != "event":
            shared = any(unpair(one)[0] in self.groups for one in record.readers)
            return shared or self.send != "shared"
        if subject := subjects.get(record.subject or ""):
            return self._leaves(subject, {})
        named = {record.subject, record.meta.get("target", "").rpartition(":")[2]}
        return bool(record.audience) and self.kept_home.isdisjoint(named)


# What a client does about the records that a server turns down.
#
# Most stay here and are offered again. A change to a team's memory by someone who has lost the
# right is final, or it would take effect by surprise when they came back.


def note(ctx: Context, sent: Sequence[Record], reasons: Mapping[str, str]) -> dict[str, str]:
    """Keep track of the server's verdicts on one page. Returns those to report."""
    db, person = ctx.db, TeamRights(ctx).person
    own = [record for record in sent if record.author in person.keys]
    missed = {r.id: reasons[r.id] for r in own if _is_missed(r, reasons.get(r.id))}
    waiting = {r.id: NOT_BACK for r in own if reasons.get(r.id) == NOT_BACK}
    for prefix, now in ((REFUSED, missed), (WAITING, waiting)):
        for id in local.under(db, prefix).keys() & {record.id for record in sent}:
            local.delete(db, prefix + id)
        for id, reason in now.items():
            local.put(db, prefix + id, reason)
    return missed


def give_up(ctx: Context) -> dict[str, str]:
    """Undo the changes that the person had no right to make. Returns the reason for each.

    It waits until this copy knows of a revocation, since a restored server may only lack a grant.
    What was forgotten cannot come back, and so stays forgotten on this machine alone.
    """
    db = ctx.db
    ids = [id for id, reason in local.under(db, REFUSED).items() if reason == NO_RIGHT]
    if not ids or not TeamRights(ctx).revoked:
        return {}
    with db:
        events = list(ungated.by_ids(db, ids).values())
        writes.drop(db, [event for event in events if event.kind != "forgotten"])
        for tombstone in (event for event in events if event.kind == "forgotten"):
            erased = [tombstone.subject or ""]
            for id in erased:
                erased += [derived.id for derived in ungated.erased_with(db, id)]
            for id in (tombstone.id, *erased):
                local.put(db, LOCAL_ONLY + id, True)
        for id in ids:
            local.delete(db, REFUSED + id)
    return dict.fromkeys(ids, NO_RIGHT)


def pages(db: Database, prefixes: Sequence[str], skip: Collection[str]) -> list[list[Record]]:
    """The records to offer again, in order."""
    records: list[Record] = []
    for prefix in prefixes:
        ids = [id for id in local.under(db, prefix) if id not in skip]
        found = ungated.by_ids(db, ids)
        for id in set(ids) - found.keys():  # dropped since
            local.delete(db, prefix + id)
        records += found.values()
    return wire.in_pages(sorted(records, key=lambda record: record.seq))


def clear(db: Database) -> None:
    for prefix in (REFUSED, WAITING):
        for id in local.under(db, prefix):
            local.delete(db, prefix + id)


def is_withdrawal(record: Record) -> bool:
    """Whether a record takes back what may have left before, and holds nothing that was said."""
    if record.type != "event":
        return False
    target = record.meta.get("target", "")
    stops = (target, record.text) == ("remember", "off") or target.startswith(roster.FORGOT)
    return record.kind in ("forgotten", "unshared", "revoked") or (record.kind == "set" and stops)


def _is_missed(record: Record, reason: str | None) -> bool:
    """Nothing is lost by refusing an erased record, or the recall of what the server lacks."""
    if not reason or record.forgotten:
        return False
    return not (reason in (NO_SUBJECT, NOT_BACK) and is_withdrawal(record))


# With `sync.team_brief`, colleagues get the text of the person's latest checkpoint.


def share_handoffs(ctx: Context) -> None:
    """Share the latest checkpoints with the team.

    Each replaces the one before. The person's opt-in stands for their approval.
    """
    if not ctx.config["sync.team_brief"]:
        return
    own = roster.facts_of(ctx.db, roster.having(ctx.db, "guild", [ctx.guild.id]))
    for project in (id for id, facts in own.items() if facts["type"] == "project"):
        there = ctx.replace(role=PERSON, project=project, place=None, session=None)
        if there.remembering and (pairs := team_pairs(there)):
            _share_latest(there.replace(agent=agent_of(ctx.db, ctx.guild, project)), pairs)


def _share_latest(ctx: Context, pairs: list[str]) -> None:
    for checkpoint in memories.newest_of_kind(ctx.db, ctx.searchable, "summary", "attended", 1):
        id = derive_id("handoff", checkpoint.id)
        if writes.known(ctx.db, [id]):
            return
        handoff = draft(
            ctx,
            checkpoint.text,
            "summary",
            trust="inferred",
            id=id,
            time=checkpoint.time,
            audience=[*pairs, ctx.private],
            subject=local.get(ctx.db, f"{_LAST}{ctx.project}"),
            sources=[checkpoint.id],
            meta={"by_code": True, "checkpoint": "team"},
        )
        with ctx.db:
            writes.append(ctx.db, [handoff])
            take_effect(ctx, handoff)
            local.put(ctx.db, f"{_LAST}{ctx.project}", id)
