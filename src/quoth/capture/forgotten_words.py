"""Keeping forgotten words out of the turns that a second reading adds to other sessions.

The store holds only where such words stood. The host's transcript still has them, so they are
looked up there, and held in memory for the comparison alone.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress

from quoth.capture.queue import CURSOR
from quoth.hosts import reader_of
from quoth.hosts.transcripts.own_output import without_own_output
from quoth.hosts.transcripts.reader import MISSHAPEN
from quoth.ledger.redaction import redact
from quoth.ledger.store import local, readings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Turn


def without_forgotten(ctx: Context, missed: list[Turn]) -> list[Turn]:
    """Those turns that repeat no words forgotten since they were said.

    Where the words cannot be looked up, no older turn is added to their project.
    """
    if not missed:
        return missed
    blanked = readings.blanked_since(ctx.db, min(turn.time for turn in missed))
    originals = dict(_originals(ctx, [turn for turn, _ in blanked])) if blanked else {}
    for turn, forgot_at in blanked:
        original = originals.get(turn.turn or "", "")
        if len(original) == len(turn.text):
            gaps = re.finditer("█+", turn.text)
            words = [_folded(original[gap.start() : gap.end()]) for gap in gaps]
            missed = [t for t in missed if t.time > forgot_at or not _holds(t, words)]
        elif turn.project == ctx.project:
            missed = [t for t in missed if t.time > forgot_at]
    return missed


def _originals(ctx: Context, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """The transcript's id and text of each of these turns whose transcript is still there."""
    sessions, ids = {turn.session for turn in turns}, {turn.turn for turn in turns}
    for path, cursor in local.under(ctx.db, CURSOR).items():
        if cursor.get("format") and cursor.get("state", {}).get("session") in sessions:
            with suppress(OSError, *MISSHAPEN):
                for message in reader_of(cursor["format"])(path, {}).messages():
                    if message.id and message.id in ids:
                        yield message.id, redact(without_own_output(message.text).strip())


def _holds(turn: Turn, words: Sequence[str]) -> bool:
    whole = _folded(f"{turn.text} {json.dumps(turn.data, ensure_ascii=False)}")
    return any(some in whole for some in words)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
