"""Recognising quoth's own output, which is never captured again."""

from __future__ import annotations

import re

from quoth.ledger.kinds import KINDS
from quoth.ledger.records import SPEAKERS

# Whatever quoth injects is wrapped in a tag that starts like this.
_OPEN, _CLOSE = "(?:<|&lt;)", "(?:>|&gt;)"
_BLOCK = rf"(?s){_OPEN}(quoth-[a-z-]{{1,30}})\b(?:(?!{_OPEN}quoth-).)*?{_OPEN}/\1{_CLOSE}"
# A line of a briefing or of recall.
_LINE = r"(?m)^[^\n\[]{0,12}\[[^\]\n]{0,200}(?:\d[a-z]+ ago|just now), [0-9a-f]{8}\b.*\n?"
# A row of `quoth search` or `quoth list`.
_ROW_KINDS = "|".join((*KINDS, *SPEAKERS, "turn", "commit"))
_ROW = rf"(?m)^[ \t>]{{0,8}}[0-9a-f]{{8}}  +(?:{_ROW_KINDS})  .*\n?"
_COMMAND = r"(?:^|[;&|(]\s*|\b(?:uvx|run|-m) )(?:\w+=\S* )*(?:\S*[/\\])?quoth(?:\.exe)?(?: |$)"


def without_own_output(text: str) -> str:
    if "/quoth" in text:
        text = re.sub(_BLOCK, "", text)
    if " ago" in text or "just now" in text:
        text = re.sub(_LINE, "", text)
    return re.sub(_ROW, "", text) if "  " in text else text


def is_own_tool(tool: str, command: str | None) -> bool:
    if command:
        return "quoth" in command and bool(re.search(_COMMAND, command[:300]))
    return "quoth" in tool
