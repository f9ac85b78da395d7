"""Connecting hosts to quoth and disconnecting them: what would change, then the change."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.guild import add_agent
from quoth.capture.queue import set_sweeping
from quoth.hosts import files
from quoth.hosts.files import Change
from quoth.hosts.table import HOSTS, WIRINGS
from quoth.hosts.wiring import own_memory
from quoth.hosts.wiring.common import Wiring
from quoth.hosts.wiring.launcher import Launcher
from quoth.model.errors import Invalid, NotFound, QuothError
from quoth.store import local
from quoth.system.tables import load

_OTHER_NAMES = {"claude": "claude-code", "gemini": "gemini-cli", "cascade": "windsurf"}


@dataclass
class Plan:
    """For one host. One file that cannot be read leaves all of that host's files alone."""

    wiring: Wiring
    changes: list[Change] = field(default_factory=list)
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        return {"host": self.wiring.name, "changes": changes, "error": self.error}


def wiring_of(name: str) -> Wiring:
    key = name.strip().lower().replace("_", "-").replace(" ", "-")
    if not (entry := WIRINGS.get(_OTHER_NAMES.get(key, key))):
        raise Invalid(f"There is no host {name!r}. Hosts: {', '.join(WIRINGS)}.")
    wiring: Wiring = load(entry)
    return wiring


def chosen_hosts(names: Iterable[str], *, even_absent: bool = False) -> list[Wiring]:
    """The named hosts, or with no names, those on this machine."""
    if named := [wiring_of(name) for listed in names for name in listed.split(",")]:
        return list(dict.fromkeys(named))
    return [w for w in map(wiring_of, WIRINGS) if even_absent or (w.unasked and w.installed)]


def launcher_for(wiring: Wiring, home: str) -> Launcher:
    return Launcher(home, wiring.name if wiring.needs_agent else None)


def plan_setup(wiring: Wiring, home: str, *, remove: bool = False) -> Plan:
    try:
        parts = wiring.parts(launcher_for(wiring, home))
        if remove and wiring.name == "claude-code" and own_memory.receipt(home).exists():
            parts.insert(0, own_memory.switch())
        return Plan(wiring, [change for p in parts if (change := files.plan(p, remove=remove))])
    except QuothError as error:
        return Plan(wiring, error=str(error))


def carry_out(plan: Plan) -> None:
    for change in plan.changes:
        try:
            files.apply(change)
        except QuothError as error:
            plan.error = str(error)
        except OSError as error:
            plan.error = f"Cannot write {change.part.path}: {error.strerror}. Check its folder."


def note_wiring(ctx: Context, plans: list[Plan], *, remove: bool) -> None:
    """Tell the store which hosts were wired, so that `doctor` can miss one."""
    with ctx.db:
        for wiring in (plan.wiring for plan in plans if not plan.error):
            local.put(ctx.db, f"wired:{wiring.name}", not remove)
            if not remove:
                wiring.prepare()
                _give_agent(ctx, wiring)
        hooked = any(local.get(ctx.db, f"wired:{name}") for name in HOSTS)
        if hooked or remove:
            set_sweeping(ctx, hooked)


def mcp_snippet(ctx: Context, host: str | None, agent: str | None) -> dict[str, Any] | str:
    """The MCP settings of a host, or with no host named, in the form that most take."""
    wiring = wiring_of(host) if host else Wiring()
    if not agent:
        _give_agent(ctx, wiring)
    return wiring.snippet(Launcher(ctx.home, agent or launcher_for(wiring, ctx.home).agent))


def _give_agent(ctx: Context, wiring: Wiring) -> None:
    """It holds the guild's key and no clearance, so making it opens nothing."""
    if wiring.needs_agent:
        with ctx.db:
            try:
                entities.find(ctx.db, "agent", wiring.name)
            except NotFound:
                add_agent(ctx.db, ctx.guild, wiring.name)


def state_of(wiring: Wiring, home: str) -> str:
    """`wired`, `outdated`, `plugin`, `not wired` or `not found`. Raises Invalid on a bad file."""
    states = {part.state for part in wiring.parts(launcher_for(wiring, home))}
    if states != {"absent"}:
        return "wired" if states == {"wired"} else "outdated"
    if wiring.plugged_in():
        return "plugin"
    return "not wired" if wiring.installed else "not found"


def describe_hosts(home: str) -> list[dict[str, Any]]:
    return [_describe(wiring, home) for wiring in chosen_hosts((), even_absent=True)]


def _describe(wiring: Wiring, home: str) -> dict[str, Any]:
    try:
        state = state_of(wiring, home)
    except QuothError:
        state = "unreadable"
    return {
        "name": wiring.name,
        "title": wiring.title,
        "state": state,
        "installed": wiring.installed,
        "wired": state in ("wired", "plugin"),
        "supports": list(wiring.supports),
        "tested": wiring.tested,
    }
