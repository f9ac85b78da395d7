"""With `sync.team_brief`, colleagues get the text of the person's latest checkpoint."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.access.projects import agent_of
from quoth.access.scopes import team_pairs
from quoth.ledger.records import derive_id
from quoth.ledger.store import local, memories, roster, writes
from quoth.memories.write import draft, take_effect

_LAST = "sync:handoff:"


def share_handoffs(ctx: Context) -> None:
    """Each replaces the one before. The person's opt-in stands for their approval."""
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
