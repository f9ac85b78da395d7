"""A session's turns as a model reads them: what was said, and a line for what was done."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from quoth.evidence.failures import actions
from quoth.model.records import Turn
from quoth.model.redaction import redact

CHUNK_BYTES = 24_000
# Past these, a message is a pasted log or file, and its two ends are enough.
_MESSAGE_BYTES = {"user": 12_000, "assistant": 8000, "program": 1000}
_STEP_BYTES = 140
_FAILURE_BYTES = 500
_WORTH_ASKING = 15  # characters in one message: more than "thanks"


@dataclass
class Chunk:
    turns: list[Turn] = field(default_factory=list)  # those that the model is shown
    lines: list[str] = field(default_factory=list)
    last_seq: int = 0  # of every turn that it covers
    size: int = 0
    is_last: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_worth_asking(self) -> bool:
        said = (turn.text for turn in self.turns if turn.kind != "tool" or "error" in turn.data)
        return any(len(text.encode()) >= _WORTH_ASKING for text in said)


def chunks(turns: Iterable[Turn], room: int = CHUNK_BYTES) -> Iterator[Chunk]:
    chunk, steps = Chunk(), set[str]()
    for turn in turns:
        line = _line(turn, room)
        if line and line not in steps:
            size = len(line.encode()) + 1
            if chunk.lines and chunk.size + size > room:
                yield chunk
                chunk, steps = Chunk(), set()
            steps.update([line] if turn.kind == "tool" else [])
            chunk.turns.append(turn)
            chunk.lines.append(line)
            chunk.size += size
        chunk.last_seq = turn.seq
    if chunk.last_seq:
        chunk.is_last = True
        yield chunk


def _line(turn: Turn, room: int) -> str:
    if turn.meta.get("subagent"):  # what a subagent found reaches the session in the agent's words
        return ""
    if turn.kind != "tool":
        text = turn.text if turn.kind == "user" else re.sub(r"(?s)```.*?```", _short, turn.text)
        return f"[{turn.kind}] {_ends(text, min(_MESSAGE_BYTES.get(turn.kind, 0), room))}"
    if turn.data.get("outcome") in ("failed", "denied"):
        return f"[tool] {_ends(turn.text, _FAILURE_BYTES)}"
    if turn.data.get("changed") or actions(turn.data.get("command", "")):
        return f"[tool] {_ends(' '.join(turn.text.split()), _STEP_BYTES)}"
    return ""


def _ends(text: str, room: int) -> str:
    # Again, since the turn may have been stored before quoth knew of some kind of secret.
    whole = redact(text).encode()
    if len(whole) > room:
        whole = whole[: room * 2 // 3] + " […] ".encode() + whole[len(whole) - room // 3 :]
    return whole.decode("utf-8", "ignore")


def _short(code: re.Match[str]) -> str:
    """Code that the agent wrote out at length is in the repository."""
    return code[0] if len(code[0]) <= _FAILURE_BYTES else "[code]"
