"""Telling what a person wrote from what a host put in the user's role beside it."""

from __future__ import annotations

import re

from quoth.capture.readers.base import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Hosts name their wrappers like `system-reminder` or `ide_selection`; HTML has no such tags.
_WRAPPER = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+|skill|INSTRUCTIONS)(?:\s[^<>]{0,500})?>")
_ANYWHERE = ("system-reminder", "hook_context", "session_context")
_HOSTS_WORDING = (
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Implement the following plan:\n",
    "Stop hook feedback:",
    "<task-notification>",
    "<teammate-message",
)


def is_from_host(text: str) -> bool:
    """Whether a prompt opens as one that the host writes itself."""
    return text.startswith(_HOSTS_WORDING)


def own_words(text: str) -> str:
    """A user row without the blocks that the host wrapped around the prompt."""
    for tag in _ANYWHERE:
        text = without(text, f"<{tag}>", f"</{tag}>")
    start = 0
    while opening := _WRAPPER.match(text, start):
        end = text.find(f"</{opening[1]}>", opening.end())
        if end < 0:
            break
        start = end + len(opening[1]) + 3
    return text[start:].strip()


def without(text: str, opening: str, closing: str) -> str:
    """Text with every complete block from `opening` to `closing` taken out."""
    kept, start = [], 0
    while (first := text.find(opening, start)) >= 0 and (last := text.find(closing, first)) >= 0:
        kept.append(text[start:first])
        start = last + len(closing)
    return "".join(kept) + text[start:]


def interruption(**fields: Any) -> Message:
    return Message("program", "[interrupted]", data={"interrupted": True}, **fields)
