"""Whether a session has lost its briefing to a compaction."""

from __future__ import annotations

import os

from quoth.ledger.store import session_state
from quoth.ledger.store.session_state import COMPACTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent, Reply
    from quoth.ledger.store.database import Database

_CHUNK = 1 << 18


def note(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if not event.subagent:
        session_state.put(ctx.db, event.session, COMPACTED, {"owed": True})


def brief_again(ctx: Context, event: HookEvent, reply: Reply) -> None:
    if reply.room and not event.subagent and _is_owed(ctx.db, event):
        from quoth.doors.hooks.session_start import give_briefing

        give_briefing(ctx, event, reply)


def settle(db: Database, event: HookEvent) -> None:
    """The briefing has been given, so no compaction up to now is owed one."""
    if event.compaction_mark and event.transcript and os.path.exists(event.transcript):
        session_state.put(db, event.session, COMPACTED, {"read": os.path.getsize(event.transcript)})
    elif session_state.get(db, event.session, COMPACTED):
        session_state.delete(db, event.session, COMPACTED)


def _is_owed(db: Database, event: HookEvent) -> bool:
    mark = event.compaction_mark
    known = session_state.get(db, event.session, COMPACTED, {})
    if known.get("owed") or not (mark and event.transcript and os.path.isfile(event.transcript)):
        return bool(known.get("owed"))
    with open(event.transcript, "rb") as file:
        start, tail = file.seek(known.get("read", 0)), b""
        while chunk := file.read(_CHUNK):
            if mark in tail + chunk:
                return True
            tail = chunk[-len(mark) :]
        if file.tell() - start > _CHUNK:  # or a prompt would cost more as its session grows
            session_state.put(db, event.session, COMPACTED, {"read": file.tell() - len(mark)})
    return False
