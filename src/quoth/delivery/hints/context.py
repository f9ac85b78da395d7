"""What a session's agent has in its context already, so that nothing is said twice there."""

from __future__ import annotations

import re
import time
from zlib import crc32

from quoth.ledger.records import short
from quoth.ledger.store import hints, session_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.hints import Given

_LINE = r"(?:ago|now), ([0-9a-f]{8})[^\]\n]*\] (.*)"
_OPENING_WORDS = 3


def note_briefing(ctx: Context, text: str, *, fresh: bool, began: float | None = None) -> None:
    """`fresh` is for a context that is new, cleared or compacted at the time `began`."""
    if not ctx.session:
        return
    since, quoted = state_of(ctx.db, ctx.session)
    if fresh:
        since, quoted = began or time.time(), set()
    for id, said in re.findall(_LINE, text):
        quoted |= {fingerprint(id, part) for part in re.split(r"[.!?:…] ", said)}
    state = {"since": since, "quoted": sorted(quoted)}
    session_state.put(ctx.db, ctx.session, session_state.CONTEXT, state)


def state_of(db: Database, session: str) -> tuple[float, set[str]]:
    """When the context began, and the fingerprints of the sentences that its briefing quoted."""
    state = session_state.get(db, session, session_state.CONTEXT, {})
    return state.get("since", 0), set(state.get("quoted", ()))


def given(db: Database, session: str) -> list[Given]:
    return hints.given_since(db, session, state_of(db, session)[0])


def fingerprint(turn: str, sentence: str) -> str:
    """It tells a turn's sentences apart, and is too short to guess one from."""
    opening = " ".join(re.findall(r"\w+", sentence[:80])[:_OPENING_WORDS])
    return f"{short(turn)}{crc32(opening.encode('utf-8', 'replace')) & 0xFF:02x}"
