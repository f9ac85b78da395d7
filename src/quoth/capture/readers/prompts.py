"""Telling what a person wrote from what a host put in the user's role beside it."""

from __future__ import annotations

import re

from quoth.capture.readers.base import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WRAPPER = re.compile(
    r"\s*<((?:ide|local|bash|command|system|hook|subagent|teammate|turn|environment|permissions)"
    r"[-_][a-z_-]{1,40}|user[-_](?:prompt-submit-hook|instructions|shell_command|action)"
    r"|task-notification|skill)(?:\s[^<>]{0,500})?>"
)
_ANYWHERE = ("system-reminder", "hook_context", "session_context")
_HOSTS_WORDING = (
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Implement the following plan:\n",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "UserPromptSubmit operation blocked by hook",
    "Unknown slash command:",
    "Unknown skill:",
    "Continue from where you left off.",
    "Tool loaded.",
    "[Image: ",
    "<task-notification>",
    "<teammate-message",
    # Codex's /init, /review and compaction
    "Generate a file named AGENTS.md that serves as",
    "Review the current code changes (staged,",
    "Review the code changes against the base branch '",
    "Another language model started to solve this problem",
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


def is_wrapped(text: str) -> bool:
    """Whether a row is one block with a tag like a host's. Unless it is known to be typed, it
    is kept as a program's, since hosts add new kinds of notice all the time."""
    opening = re.match(r"<([a-z]+(?:[-_][a-z]+)+)[ >]", text)
    return bool(opening and text.endswith(f"</{opening[1]}>"))


def without(text: str, opening: str, closing: str) -> str:
    """Text with every complete block from `opening` to `closing` taken out."""
    kept, start = [], 0
    while (first := text.find(opening, start)) >= 0 and (last := text.find(closing, first)) >= 0:
        kept.append(text[start:first])
        start = last + len(closing)
    return "".join(kept) + text[start:]


def interruption(**fields: Any) -> Message:
    return Message("program", "[interrupted]", data={"interrupted": True}, **fields)
