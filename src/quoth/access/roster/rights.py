"""Granting, revoking and transferring. Only a key's root does these."""

from __future__ import annotations

from quoth.access import entities
from quoth.access.entities import estates_of
from quoth.access.gate import granted
from quoth.access.policy import is_root
from quoth.access.roster.agents import describe_agent, facts_about, find, find_agent, set_everywhere
from quoth.errors import Forbidden, Invalid, NotFound
from quoth.ledger.store import roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.access.roster.agents import AgentInfo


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
