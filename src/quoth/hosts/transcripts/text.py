"""Plain text and Markdown: a conversation if its speakers are labelled, else a document."""

from __future__ import annotations

import re

from quoth.hosts.transcripts.chat import SPEAKERS
from quoth.hosts.transcripts.reader import Message, Reader
from quoth.ledger.redaction import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from quoth.hosts.transcripts.reader import Row

SUFFIXES = (".md", ".markdown", ".txt", ".text")
_PASSAGE = 1200
_NAMES = "user|human|assistant|ai|agent|claude|codex|gemini|system|tool"
# `User: ...`, `**User:** ...`, `**User**: ...`, a heading `## User`, or SpecStory's
# `_**User (time)**_`.
_LABEL = re.compile(
    rf"(?i)(?:\#{{1,6}} +)?(?:\*\*)?({_NAMES})(?:\*\*)? ?:(?:\*\*)?(?:\s|$)"
    rf"|(?:\#{{1,6}} +|\*\*)({_NAMES})(?:\*\*)?\s*$"
    rf"|_\*\*({_NAMES})(?:[: ][^*]{{1,200}})?\*\*_\s*$"
)


class Text(Reader):
    host = "text"
    lasting_ids = False

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return path.lower().endswith(SUFFIXES)

    def messages(self) -> Iterator[Message]:
        text = redact(self.whole_text())  # first, since a secret may span what is split here
        parts = list(_labelled(text))
        speakers = {speaker for speaker, _ in parts}
        # A lone `user:` in the middle of a document is a line of configuration, not a speaker.
        opens = not parts[0][1].strip() and "user" in speakers
        if not (opens or speakers >= {"user", "assistant"}):
            parts = [("program", passage) for passage in _passages(text)]
        for number, (speaker, said) in enumerate(parts):
            message = Message(speaker, said)
            message.position = str(number)
            yield message


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    speaker, fenced = "program", False
    lines: list[str] = []
    for line in text.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (label := _LABEL.match(line)):
            said = "\n".join(lines)
            yield speaker, said.rstrip().removesuffix("\n---") if label[3] else said
            name = (label[1] or label[2] or label[3]).lower()
            speaker = "program" if name == "system" else SPEAKERS.get(name, "assistant")
            lines = [line[label.end() :]]
        else:
            lines.append(line)
    yield speaker, "\n".join(lines)


def _passages(text: str) -> Iterator[str]:
    """Whole paragraphs, in pieces small enough to be found, with a new one at each heading."""
    passage = ""
    for paragraph in re.split(r"\n[ \t]*\n", text):
        long = len(paragraph) > 2 * _PASSAGE
        for piece in paragraph.splitlines(keepends=True) if long else [f"{paragraph}\n\n"]:
            if len(passage) + len(piece) > _PASSAGE or piece[:1] == "#":
                yield passage
                passage = ""
            passage += piece
    yield passage
