"""The one pass that takes secrets out of text before it is stored, logged or sent."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "[redacted]"

# (lower-case hints, pattern). A pattern is compiled only once one of its hints is in the text.
# What group 1 matches is kept.
_RULES = (
    (("<private>",), r"(?is)()<private>.*?(?:</private>|\Z)"),
    (
        ("private key",),
        r"(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)",
    ),
    (("://",), r"(://[^\s:/@]{0,100}:)[^\s@/]{1,200}(?=@)"),
    (
        ("sk-", "ghp_", "glpat-", "xox", "akia"),
        r"()\b(?:(?:sk-|ghp_|glpat-|xox[a-z]-)[\w-]{16,}|AKIA[A-Z0-9]{16})",
    ),
)


def redact(text: str) -> str:
    """Text without its secrets, fit to store. Redacting twice changes nothing more."""
    # Neither database stores NUL or half a surrogate pair.
    text = text.encode("utf-8", "replace").decode("utf-8").replace("\0", "")
    lowered = text.lower()
    for hints, pattern in _RULES:
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, rf"\1{MARK}", text)
    return text


def redact_all(value: Any) -> Any:
    """Redact every string inside a JSON value."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {key: redact_all(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_all(item) for item in value]
    return value
