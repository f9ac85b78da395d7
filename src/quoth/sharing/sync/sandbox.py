"""A sandbox's first sync, in which it takes the server's ids for its person and projects.

Ids of its own would stay in every copy of the ledger as aliases, a set for each sandbox there
ever was, and every hook on every machine would pay for them.
"""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any

from quoth.access.context import JOINED, Context
from quoth.errors import QuothError
from quoth.ledger.store import local, roster, writes
from quoth.sharing.sync.admission import store_arrivals
from quoth.sharing.sync.background import NEWS_SECONDS, noting_failure, sync_within, within
from quoth.sharing.sync.client import decode_reply
from quoth.sharing.sync.connection import adopt_environment
from quoth.sharing.sync.http import saved_remote

_JOIN_SECONDS = 10


def join(ctx: Context, door: str) -> None:
    """Connect by QUOTH_URL and fetch the memory, before a project is chosen.

    Without an answer in time it goes on under its own ids, and status shows the failure.
    """
    deadline = time.monotonic() + (NEWS_SECONDS if door == "hook" else _JOIN_SECONDS)
    with suppress(QuothError), noting_failure(ctx):
        is_sandbox, found = adopt_environment(ctx), None
        try:
            if is_sandbox:
                remote = saved_remote(ctx.home, ctx.config["sync.url"])
                seconds = deadline - time.monotonic()
                found = within(ctx, seconds, lambda: remote("sync/roster", method="GET"))
        finally:
            _settle(ctx, found)
        if is_sandbox:
            sync_within(ctx, deadline - time.monotonic(), has_answered=True)


def _settle(ctx: Context, found: dict[str, Any] | None) -> None:
    """Once, however many processes start together."""
    db = ctx.db
    with db:
        if local.get(db, JOINED):
            return
        local.put(db, JOINED, time.time())
        founded = {ctx.guild.person, ctx.guild.id, *roster.having(db, "founder")}
        if not found or not founded.issuperset(roster.having(db, "root")):
            return
        for id in founded:
            writes.drop(db, writes.events_on(db, id))
            roster.replace_facts(db, id, {})
        local.put(
            db, local.GUILD, vars(ctx.guild) | {"id": found["guild"], "person": found["person"]}
        )
        store_arrivals(ctx, decode_reply(found))
