"""The answer of `codex review`, which the model gives as JSON and Codex shows in words."""

from __future__ import annotations

import json

from quoth.hosts.transcripts.reader import MISSHAPEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.transcripts.reader import Row


def in_words(text: str) -> str:
    """A review's explanation, findings and verdict, word for word. Any other text is unchanged."""
    if '"overall_correctness"' not in text:
        return text
    try:
        review = json.loads(text)
        findings = map(_finding, review["findings"])
        parts = [review["overall_explanation"], *findings, review["overall_correctness"]]
        return "\n\n".join(filter(None, parts)) or text
    except MISSHAPEN:
        return text


def _finding(finding: Row) -> str:
    location = finding.get("code_location") or {}
    lines = [f"- {finding['title']}", finding["body"]]
    if path := location.get("absolute_file_path"):
        span = location.get("line_range")
        lines.append(f"{path}:{span['start']}-{span['end']}" if span else path)
    return "\n  ".join(lines)
