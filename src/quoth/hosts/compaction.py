"""Whether a session has lost its briefing to a compaction."""

from __future__ import annotations

import os

from quoth.store import local
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply
    from quoth.store.database import Database

_CHUNK = 1 << 18


def note(ctx: Context, moment: Moment, reply: Reply) -> None:
    if not moment.subagent:
        local.put(ctx.db, f"compacted:{moment.session}", {"owed": True})


def brief_again(ctx: Context, moment: Moment, reply: Reply) -> None:
    if reply.room and not moment.subagent and _is_owed(ctx.db, moment):
        load("quoth.hosts.steps.briefing:give")(ctx, moment, reply)


def settle(db: Database, moment: Moment) -> None:
    """The briefing has been given, so no compaction up to now is owed one."""
    name = f"compacted:{moment.session}"
    if moment.compaction_mark and moment.transcript and os.path.exists(moment.transcript):
        local.put(db, name, {"read": os.path.getsize(moment.transcript)})
    elif local.get(db, name):
        local.delete(db, name)


def _is_owed(db: Database, moment: Moment) -> bool:
    name, mark = f"compacted:{moment.session}", moment.compaction_mark
    known = local.get(db, name, {})
    if known.get("owed") or not (mark and moment.transcript and os.path.isfile(moment.transcript)):
        return bool(known.get("owed"))
    with open(moment.transcript, "rb") as file:
        start, tail = file.seek(known.get("read", 0)), b""
        while chunk := file.read(_CHUNK):
            if mark in tail + chunk:
                return True
            tail = chunk[-len(mark) :]
        if file.tell() - start > _CHUNK:  # or a prompt would cost more as its session grows
            local.put(db, name, {"read": file.tell() - len(mark)})
    return False
