"""What a proposal's words become once approved: in the store, and in a briefing."""

import time
from copy import copy
from dataclasses import dataclass

from quoth.delivery.briefing.lines import ROOM, SHORT_ROOM, clip, memory_line, safe
from quoth.ledger.records import Memory
from quoth.ledger.redaction import redact
from quoth.ledger.text import without_hidden


@dataclass(frozen=True)
class AsBriefed:
    """`text` is stored and `line` is briefed. `cut` is the end that the line has no room for."""

    text: str
    line: str
    cut: str
    is_altered: bool  # marks that could pass for quoth's own are changed in the line


def as_briefed(proposal: Memory, words: str) -> AsBriefed:
    """For a proposal that is approved with these words, which may be its own."""
    live = copy(proposal)
    live.text = redact(without_hidden(words)).strip()
    if live.text != proposal.text or live.stored_trust == "inferred":
        live.stored_trust = "approved"
    is_standing = live.meta.get("keeps_pin") or live.data.get("cues", {}).get("always")
    room = ROOM if live.kind == "rule" or is_standing else SHORT_ROOM
    shown, is_cut = clip(live.text, room)
    return AsBriefed(
        text=live.text,
        line=memory_line(live, time.time(), room=room),
        cut=live.text[len(shown.removesuffix("…").rstrip()) :].strip() if is_cut else "",
        is_altered=safe(shown).split() != shown.split(),
    )
