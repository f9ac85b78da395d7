"""Which messages a host's transcript confirms that a human typed, in an interactive session."""

from __future__ import annotations

import json
import os

from quoth.capture.formats import format_of
from quoth.capture.readers.gemini_cli import project_folder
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
            logged = _gemini_log(transcript, reader.state["session"])
            for message in said:
                message.typed = message.text in logged
        return said
    except (OSError, ValueError, KeyError, TypeError, Invalid):
        return []


def _gemini_log(transcript: str, session: str) -> set[str]:
    """Gemini CLI marks nothing, but only an interactive prompt enters its log."""
    try:
        with open(os.path.join(project_folder(transcript), "logs.json"), "rb") as file:
            return {
                row["message"].strip() for row in json.load(file) if row["sessionId"] == session
            }
    except FileNotFoundError:
        return set()
