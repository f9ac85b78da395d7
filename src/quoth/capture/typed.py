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


def typed_messages(transcript: str) -> list[Message]:
    """In order, and not yet redacted. A file that is missing or unreadable confirms nothing."""
    try:
        name = format_of(transcript)
        if not name:
            return []
        reader: Reader = load(READERS[name])(transcript, {})
        said = [message for message in reader.messages() if message.speaker == "user"]
        if reader.host != "gemini-cli":
            return [message for message in said if message.typed]
        # Gemini CLI marks nothing, but only an interactive prompt enters its log.
        with open(os.path.join(project_folder(transcript), "logs.json"), "rb") as file:
            log = [row for row in json.load(file) if row["sessionId"] == reader.state["session"]]
        logged = {row["message"].strip() for row in log}
        return [message for message in said if message.text in logged]
    except (OSError, ValueError, KeyError, TypeError, Invalid):
        return []
