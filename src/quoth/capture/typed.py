"""Which messages a host's transcript confirms that a human typed, in an interactive session."""

from __future__ import annotations

import os

from quoth.capture.formats import format_of
from quoth.capture.readers.gemini_cli import logged_prompts
from quoth.capture.readers.table import READERS
from quoth.model.errors import Invalid
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.capture.readers.base import Message, Reader


def user_messages(transcript: str, session: str) -> list[Message]:
    """The user's messages in order, not yet redacted, with `typed` set on the confirmed ones.

    A file that is missing, unreadable or another session's has none.
    """
    try:
        name = format_of(transcript)
        if not name:
            return []
        reader: Reader = load(READERS[name])(transcript, {})
        said = [message for message in reader.messages() if message.speaker == "user"]
        if session != reader.state["session"] and session not in os.path.basename(transcript):
            return []
        if reader.host == "gemini-cli":
            logged = set(logged_prompts(transcript) or ())
            for message in said:
                message.typed = (reader.state["session"], message.text) in logged
        return said
    except (OSError, ValueError, KeyError, TypeError, Invalid):
        return []
