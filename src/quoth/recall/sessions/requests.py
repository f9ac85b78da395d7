"""Which of a session's requests say what it was about."""

from __future__ import annotations

from quoth.capture.checkpoint import excerpts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.payloads import RecapData, Said
    from quoth.ledger.records import Turn

_OPENER = 80


def says_little(text: str) -> bool:
    """Whether a request names no subject, as "go ahead and commit" and "review again" do not."""
    if len(text) > _OPENER or not text.isascii() or text.startswith("/"):
        return False
    return sum(excerpts.weight(word) > excerpts.ERRAND for word in text.split()) < 2


def main_request(recap: RecapData) -> Said | None:
    """The request that the work came from."""
    asked = recap.get("asked", [])
    # A short opener that changed nothing only set the scene.
    if asked[1:] and not asked[0].get("led_to_changes") and len(asked[0]["text"]) < _OPENER:
        asked = asked if asked[0]["text"].startswith("/") else asked[1:]
    every = [*asked, *filter(None, [recap.get("last")])]
    return next((said for said in every if not says_little(said["text"])), next(iter(every), None))


def request_in(prompt: Turn, room: int) -> Said:
    """A prompt in short, as a checkpoint would hold it: without what was pasted into it."""
    text, pasted = excerpts.request_of(prompt.text, room)
    speaker = "plan" if prompt.data.get("plan") else prompt.kind
    if prompt.data.get("answer") == "chosen":
        speaker = "choice"
    return {
        "text": text,
        "pasted": pasted,
        "speaker": speaker,
        "turn": prompt.id,
        "time": prompt.time,
    }
