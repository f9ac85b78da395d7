"""The user's rules, checked when the usual way into the store has failed."""

from __future__ import annotations

import os

from quoth.access.context import Context
from quoth.access.entities import local_guild
from quoth.access.gate import AGENT
from quoth.access.projects import Place, agent_of, known_project
from quoth.doors.hooks import sessions
from quoth.doors.hooks.before_tool import enforce
from quoth.errors import StoreError
from quoth.ledger.store.sqlite import FILE, Sqlite, open_store
from quoth.system.settings import DEFAULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.dialect import HookEvent, Reply


def check_rules(home: str, event: HookEvent, reply: Reply, wait: float) -> bool:
    """Check a tool call against the rules.

    It needs neither the settings nor room on the disk. True if it saw all the rules.
    """
    path, is_whole = os.path.join(home, FILE), True
    if not os.path.exists(path):
        return True
    try:
        db = open_store(home, wait)
    except StoreError:
        # Reading as usual takes side files. Without them, what is only in the log is missed.
        db = Sqlite(path, frozen=True)
        is_whole = not (os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal"))
    try:
        guild, place = local_guild(db), Place(sessions.folder_of(db, event))
        if project := known_project(db, guild, place):
            ctx = Context(db, home, DEFAULTS, guild, role=AGENT, agent=None, person=guild.person)
            ctx = ctx.replace(agent=agent_of(db, guild, project), project=project, place=place)
            if ctx.remembering:
                enforce(ctx.replace(session=event.session or None), event, reply)
    finally:
        db.close()
    return is_whole
