"""The server's half of an exchange: take a client's records, and answer with its news."""

from __future__ import annotations

from typing import Any

from quoth.access.context import Context
from quoth.access.gate import AGENT, readable_circles
from quoth.access.policy import TeamRights
from quoth.access.scopes import mark_colleagues
from quoth.errors import Forbidden, Invalid
from quoth.ledger.records import Record, derive_id
from quoth.ledger.store import local, reads, roster, ungated, writes
from quoth.sharing.sync import wire
from quoth.sharing.sync.admission import Admission
from quoth.sharing.sync.link_ids import link, link_duplicates
from quoth.sharing.sync.receipts import Issuer
from quoth.sharing.sync.wire import Exchange, next_page


def answer(ctx: Context, request: Exchange) -> dict[str, Any]:
    """One exchange. Repeating it changes nothing more.

    `serial` counts the exchanges that moved anything. A client that is ahead of this count
    has spoken to a later state of this server, which was restored since, and must start over.
    """
    _refuse_agents(ctx)
    counter = f"client:{ctx.person}:{request['client']}"
    if request["serial"] > (serial := local.get(ctx.db, counter, 0)):
        return {"start_over": True}
    refused = _take(ctx, request) if request["records"] or request["people"] else {}
    news = _news(ctx, request, refused)
    if request["records"] or request["people"] or news["after"] != request["after"]:
        with ctx.db:
            serial = local.get(ctx.db, counter, 0) + 1
            local.put(ctx.db, counter, serial)
    return {**news, "serial": serial, "refused": refused}


def introduce(ctx: Context) -> dict[str, object]:
    """The caller's person and guild, with the events on all that they are root of."""
    _refuse_agents(ctx)
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    events = [
        e for id in roster.having(ctx.db, "root", selves) for e in writes.events_on(ctx.db, id)
    ]
    records = [wire.encode(event) for event in sorted(events, key=lambda event: event.seq)]
    return {"person": ctx.guild.person, "guild": ctx.guild.id, "records": records}


def _refuse_agents(ctx: Context) -> None:
    if ctx.role == AGENT or not ctx.person:
        raise Forbidden("Sync needs a person's token or a sandbox token: `quoth token create`.")


def _take(ctx: Context, request: Exchange) -> dict[str, str]:
    records, refused = [], {}
    for item in request["records"]:
        try:
            records.append(wire.decode(item))
        except Invalid as error:
            refused[str(item.get("id"))] = str(error)
    with ctx.db:
        _claim(ctx, ctx.person or "", request["people"])
        _claim(ctx, ctx.guild.id, request["guilds"])
        admission = Admission(ctx.replace(), request["receipts"])
        admission.admit(records)
        if any(record.type == "event" and record.audience for record in admission.added):
            link_duplicates(ctx)
        _spread_tombstones(ctx, admission.added)
    return refused | admission.refused


def _claim(ctx: Context, own: str, ids: list[str]) -> None:
    """The ids that a client gave itself, or has imported, become aliases of the token's.

    A store that is the token's already may have imported someone else's, which stay theirs.
    """
    selves = roster.aliases(ctx.db, [own])
    for id in sorted(set(ids) - selves):
        known = roster.facts(ctx.db, id) or writes.known(ctx.db, [id])
        if not (known or roster.aliases(ctx.db, [id]) != {id} or ungated.referrers(ctx.db, [id])):
            link(ctx, own, id)
        elif selves.isdisjoint(ids):
            raise Forbidden(
                "This store belongs to another person on this server. Connect it with their "
                "token, or set QUOTH_HOME to a store of your own."
            )


def _spread_tombstones(ctx: Context, added: list[Record]) -> None:
    """Colleagues never see a turn's tombstone, so what it erased gets one of its own."""
    erased = [r.subject for r in added if r.kind == "forgotten" and r.subject]
    while erased:
        for derived in ungated.erased_with(ctx.db, erased.pop()):
            if not any(e.kind == "forgotten" for e in writes.events_on(ctx.db, derived.id)):
                writes.add_event(ctx.db, derived.id, "forgotten", ctx.person or "")
                erased.append(derived.id)


def _news(ctx: Context, request: Exchange, refused: dict[str, str]) -> dict[str, Any]:
    head = reads.last_seq(ctx.db)
    in_teams, issuer = TeamRights(ctx), Issuer(ctx.db)
    reader = in_teams.person
    held = roster.facts_of(ctx.db, roster.aliases(ctx.db, [reader.id])).values()
    rights = derive_id(
        issuer.id, *sorted(right for facts in held for right in roster.targets(facts, "right:"))
    )
    # A new grant reaches back to records that the cursor has passed, and so do new receipts.
    after = request["after"] if request["rights"] == rights else 0
    pushed = {str(item.get("id")) for item in request["records"]}
    records, cursor = next_page(
        ctx.db,
        readable_circles(ctx.db, reader),
        after,
        head,
        lambda found: [r for r in found if r.id not in pushed and in_teams.may_see(r)],
    )
    unshared = [
        event.subject or ""
        for event in ungated.unshares(ctx.db, after, cursor)
        if reader.may_read([event.meta["target"]])
    ]
    gone = [
        r.id for r in ungated.by_ids(ctx.db, unshared).values() if not reader.may_read(r.readers)
    ]
    mark_colleagues(ctx, (record for record in records if record.type == "memory"))
    taken = list(ungated.by_ids(ctx.db, list(pushed - refused.keys())).values())
    return {
        "records": [wire.encode(record) for record in records],
        "receipts": {r.id: issuer.receipt(r) for r in _of_teams(in_teams, [*records, *taken])},
        "issuer": issuer.id,
        "colleagues": {record.author: record.colleague for record in records if record.colleague},
        "withdrawn": gone,
        "after": cursor,
        "more": cursor < head,
        "rights": rights,
    }


def _of_teams(rights: TeamRights, records: list[Record]) -> list[Record]:
    """Those that get a receipt: what a colleague made, and what is or was a team's."""
    if not rights.teams:
        return []
    newly_shared = [r.subject or "" for r in records if r.kind == "shared"]
    records = [*records, *ungated.by_ids(rights.db, newly_shared).values()]
    records += [event for id in newly_shared for event in writes.events_on(rights.db, id)]
    return [
        record
        for record in records
        if rights.person.may_read(record.readers) and rights.may_see(record)
        if record.author not in rights.person.keys
        or rights.pairs_among([*record.readers, record.meta.get("target", "")])
    ]
