"""Which messages a host's transcript confirms that a human typed, in an interactive session."""

from __future__ import annotations

import os

from quoth.capture.read_files import format_of
from quoth.errors import Invalid
from quoth.hosts import reader_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.transcripts.reader import Message


def user_messages(transcript: str, session: str) -> list[Message]:
    """The user's messages in order, not yet redacted, with `typed` set on the confirmed ones.

    A file that is missing, unreadable or another session's has none.
    """
    try:
        name = format_of(transcript)
        if not name:
            return []
        reader = reader_of(name)(transcript, {})
        said = [message for message in reader.messages() if message.speaker == "user"]
        if session != reader.state["session"] and session not in os.path.basename(transcript):
            return []
        reader.confirm_typed(said)
        return said
    except (OSError, ValueError, KeyError, TypeError, Invalid):
        return []
