"""A memory as one line that its own text cannot forge or break out of."""

from __future__ import annotations

import re

from quoth.ledger.records import short
from quoth.ledger.times import ago

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from quoth.ledger.records import Record

ROOM = 400
SHORT_ROOM = 300  # for a decision, a note or open work
_SPEAKERS = {"assistant": "agent"}
_TRUST_WORDS = ("verbatim", "verified", "approved", "inferred", "excerpt", "recorded", "pasted")
# What closes any tag, or opens one of a host's. A shell's `</dev/null` does neither.
_TAG = (
    r"(?i)<(?=\s*/(?!(?:dev|etc|home|opt|proc|tmp|usr|var)/)"
    r"|\s*(?:quoth|system|hook|user|assistant|human|\|))"
)


def safe(text: str) -> str:
    """Text on one line, with nothing that could pass for a heading, a tag or a trust mark."""
    if "# " in text:
        text = re.sub(r"(?m)^#{1,6} |(?<=\s)#{2,6} ", "", text)
    text = " ".join(text.split())
    if not text.isprintable():  # controls, and what hides or reorders text
        text = "".join(c for c in text if c.isprintable() or c == "\u200d")
    if "<" in text:
        text = re.sub(_TAG, "‹", text)
    if any(word in text.lower() for word in _TRUST_WORDS):
        mark = rf"(?i)[\[［]([^\[\]]{{0,80}}(?:{'|'.join(_TRUST_WORDS)})[^\[\]]{{0,120}})([\]］]?)"
        text = re.sub(mark, lambda found: f"({found[1]}{')' if found[2] else ''}", text)
    return text


def memory_line(record: Record, now: float, labels: Iterable[str] = (), room: int = ROOM) -> str:
    """`- [kind, trust, age, id] text`, for a memory or a turn. Longer text is cut to `room`.

    `labels` are printed besides those of its recheck.
    """
    text, cut = clip(record.text, room)
    if record.type == "turn" and record.kind in ("tool", "program"):
        words = [record.kind, "recorded"]
    elif record.type == "commit":
        words = ["commit message", short(record.data["hash"])]
    elif record.type == "turn":
        words = [quoted(record.kind, cut)]
    elif record.trust == "withdrawn":
        words = [record.kind, "no longer true"]
    elif record.trust == "verbatim":
        words = [record.kind, quoted(record.data["evidence"][0]["speaker"], cut)]
    else:
        words = [record.kind, record.trust]
    labels = [*(["pinned"] if record.pinned else []), *labels, *record.labels]
    return marked(text, words, record.time, record.id, now, labels)


def marked(
    text: str, words: Iterable[str], time: float, id: str, now: float, labels: Iterable[str] = ()
) -> str:
    """A line with its mark. Only `words` go in as they are."""
    notes = (
        "".join(f"; {safe(label)[:160]}" for label in labels).replace("[", "(").replace("]", ")")
    )
    return f"- [{', '.join(words)}, {ago(time, now)}, {short(id)}{notes}] {safe(text)}"


def quoted(speaker: str, cut: bool) -> str:
    """The trust mark of someone's own words. Part of them is never called verbatim."""
    return f"{'excerpt' if cut else 'verbatim'} {_SPEAKERS.get(speaker, safe(speaker))}"


def clip(text: str, room: int) -> tuple[str, bool]:
    """Text that fits, cut after a sentence or a word where it can be, and whether it was cut."""
    if len(text) <= room:
        return text, False
    head = text[:room]
    if (stop := max(map(head.rfind, (". ", "? ", ".\n", "?\n", "。")))) > room // 3:
        return head[: stop + 1] + " …", True
    return (head.rpartition(" ")[0] if " " in head[-30:] else head) + "…", True
