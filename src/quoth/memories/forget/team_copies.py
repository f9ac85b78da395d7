"""What someone who has left a team forgets is erased on their machine, and stays with the team."""

from __future__ import annotations

from quoth.access.context import Context
from quoth.access.team_rights import TeamRights, is_shared_store, require_team_right
from quoth.ledger.records import Record
from quoth.memories.forget.plan import Plan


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
