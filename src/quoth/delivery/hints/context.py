"""What a session's agent has in its context already, so that nothing is said twice there."""

from __future__ import annotations

import re
import time
from zlib import crc32

from quoth.ledger.records import short
from quoth.ledger.store import hints, session_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.hints import Given

    class _State(TypedDict, total=False):
        since: float  # when the context began
        is_first: bool
        quoted: list[str]


_LINE = r"(?:ago|now), ([0-9a-f]{8})[^\]\n]*\] (.*)"
_OPENING_WORDS = 3


def note_briefing(ctx: Context, text: str, *, fresh: bool, began: float | None = None) -> None:
    """`fresh` is for a context that is new, cleared or compacted at the time `began`."""
    if not ctx.session:
        return
    state = _state(ctx.db, ctx.session)
    if fresh:  # a session's first context holds all its turns, whatever the host's clock says
        state = {"since": began or time.time(), "is_first": not state}
    quoted = set(state.get("quoted", ()))
    for id, said in re.findall(_LINE, text):
        quoted |= {fingerprint(id, part) for part in re.split(r"[.!?:…] ", said)}
    state["quoted"] = sorted(quoted)
    session_state.put(ctx.db, ctx.session, session_state.CONTEXT, state)


def state_of(db: Database, session: str) -> tuple[float, set[str]]:
    """The time of the last compaction, or 0, and the fingerprints of what the briefing quoted."""
    state = _state(db, session)
    return 0 if state.get("is_first") else state.get("since", 0), set(state.get("quoted", ()))


def given(db: Database, session: str) -> list[Given]:
    return hints.given_since(db, session, _state(db, session).get("since", 0))


def _state(db: Database, session: str) -> _State:
    state: _State = session_state.get(db, session, session_state.CONTEXT, {})
    return state


def fingerprint(turn: str, sentence: str) -> str:
    """It tells a turn's sentences apart, and is too short to guess one from."""
    opening = " ".join(re.findall(r"\w+", sentence[:80])[:_OPENING_WORDS])
    return f"{short(turn)}{crc32(opening.encode('utf-8', 'replace')) & 0xFF:02x}"
