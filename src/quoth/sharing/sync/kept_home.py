"""The projects of which sync sends nothing: those skipped or off, and those inside one."""

from __future__ import annotations

import os

from quoth.access.context import Context
from quoth.access.gate import refuse_agent
from quoth.access.off import SWITCH, enclosing, is_off
from quoth.access.recognition import paths_of, sightings
from quoth.access.roster.agents import members
from quoth.access.roster.projects import find_project
from quoth.ledger.store import roster
from quoth.system.settings import load_config, set_config

SETTING = "sync.skip_projects"


def kept_home(ctx: Context) -> set[str]:
    """Every id of those projects."""
    db, guild = ctx.db, ctx.guild
    skipped = roster.aliases(db, [id for ids in _named(ctx).values() for id in ids])
    if not skipped and not roster.having(db, SWITCH, ["off"]):
        return set()
    return roster.aliases(
        db,
        (
            id
            for id in members(ctx, "project")
            if id in skipped
            or is_off(db, guild, id)
            or (skipped and skipped & enclosing(db, guild, id, formerly=True).keys())
        ),
    )


def leaving(ctx: Context) -> dict[str, str]:
    """The names of the other projects, by id."""
    kept = kept_home(ctx)
    return {id: f.get("name", "") for id, f in members(ctx, "project").items() if id not in kept}


def skip(ctx: Context, wanted: list[str]) -> None:
    """Add projects, by name, id or folder, to the setting. A name that several have is no use."""
    refuse_agent(ctx.role, "choose where memory goes")
    names = [facts.get("name") for facts in members(ctx, "project").values()]
    entries = list(ctx.config[SETTING])
    for id in (find_project(ctx, one) for one in wanted):
        name = roster.facts(ctx.db, id).get("name")
        entries.append(name if names.count(name) == 1 else id)
    if wanted:
        set_config(ctx.home, SETTING, list(dict.fromkeys(entries)))
        ctx.config = load_config(ctx.home)


def unmatched(ctx: Context) -> list[str]:
    """The setting's entries that guard no folder, so that the one meant may be on its way out."""
    return [
        name
        for name, ids in _named(ctx).items()
        if not any(
            not paths or any(map(os.path.exists, paths))
            for paths in (paths_of(ctx.db, ctx.guild, id) for id in ids)
        )
    ]


def _named(ctx: Context) -> dict[str, list[str]]:
    """For each entry, the projects with that id or name, or a folder that has or had that name."""
    if not ctx.config[SETTING]:
        return {}
    known: dict[str, list[str]] = {}
    for id, facts in members(ctx, "project").items():
        folders = [os.path.basename(one.path) for one in sightings(ctx.guild, id, facts)]
        for alias, own in roster.facts_of(ctx.db, roster.aliases(ctx.db, [id])).items():
            for name in {alias, own.get("name", ""), *folders}:
                known.setdefault(name.casefold(), []).append(id)
    return {str(name): known.get(str(name).casefold(), []) for name in ctx.config[SETTING]}
