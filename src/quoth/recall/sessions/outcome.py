"""What a session came to, when its last words only report a commit or a push."""

from __future__ import annotations

import re

from quoth.capture.checkpoint.excerpts import closing_of
from quoth.ledger.exchanges import exchanges
from quoth.recall.sessions.key_sentences import conclusion_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.payloads import Said
    from quoth.ledger.records import Turn

_ERRAND = r"(?i)\W*(?:(?:all )?done\W+)?(?:successfully )?(?:committed|pushed|amended)\b"
_BARE = 200  # characters; a longer report goes on to say what was done
_ROOM = 480


def reports_errand(outcome: str) -> bool:
    return len(outcome) <= _BARE and bool(re.match(_ERRAND, outcome))


def word_on_the_work(turns: Sequence[Turn]) -> Said | None:
    """The agent's conclusion of the last exchange that changed a file, if it says more.

    This goes by what the agent did, since a request to commit can be worded in any way.
    """
    for exchange in exchanges(turns)[::-1]:
        if any(step.data.get("changed") for step in exchange.steps):
            reply = conclusion_of(exchange)
            # One that ends in a colon only announced a step.
            if not reply or reports_errand(reply.text) or reply.text.endswith(":"):
                return None
            text = closing_of(reply.text, _ROOM)[0]
            return {"text": text, "speaker": reply.kind, "turn": reply.id, "time": reply.time}
    return None
