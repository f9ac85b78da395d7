"""Doctor's checks of each host's wiring."""

import time
from collections.abc import Iterator

from quoth.access.context import Context
from quoth.health.report import FAULT, NOTE, OK, Finding
from quoth.hosts.setup import chosen_hosts, launcher_for, state_of
from quoth.hosts.table import HOSTS
from quoth.hosts.wiring.common import Wiring
from quoth.model.errors import QuothError
from quoth.model.times import ago
from quoth.store import local
from quoth.system.hermes import profile_of


def hosts(ctx: Context) -> Iterator[Finding]:
    findings: list[Finding] = []
    only = ["hermes"] if profile_of(ctx.home) else []  # no other host uses a profile's store
    for wiring in chosen_hosts(only, even_absent=True):
        try:
            findings += _check(ctx, wiring)
        except QuothError as error:
            findings.append(Finding(FAULT, wiring.name, str(error)))
    yield from findings or [Finding(NOTE, "hosts", "None was found.", "See `quoth hosts`.")]


def _check(ctx: Context, wiring: Wiring) -> Iterator[Finding]:
    name, state = wiring.name, state_of(wiring, ctx.home)
    set_up = f"Run `quoth setup --host {name}`."
    if mix_up := wiring.mix_up():
        yield Finding(FAULT, name, *mix_up)
    elif state == "not wired":
        # Unless setup was run for it, that is the user's choice.
        lost = local.get(ctx.db, f"wired:{name}")
        message = "Its wiring has gone from its settings." if lost else "It is not wired."
        yield Finding(FAULT if lost else NOTE, name, message, set_up)
    elif state == "outdated":
        for part in wiring.parts(launcher_for(wiring, ctx.home)):
            if part.state != "wired":
                why = (
                    "missing"
                    if part.state == "absent"
                    else "incomplete, or for another quoth or store"
                )
                yield Finding(FAULT, name, f"{part.what} in {part.path}: {why}.", set_up)
    elif state == "not found":
        return
    elif obstacle := wiring.obstacle():
        yield Finding(FAULT, name, *obstacle)
    elif step := wiring.left_to_do():
        yield Finding(NOTE, name, "It is wired, but one step is left.", step)
    else:
        started = local.get(ctx.db, f"started:{name}")
        seen = f"; a session last started {ago(started, time.time())}" if started else ""
        how = "wired by the plugin" if state == "plugin" else "wired"
        yield Finding(OK, name, how + (seen if name in HOSTS else ""))
