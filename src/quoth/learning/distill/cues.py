"""When a lesson matters, as a model gave it and as far as the session and the project bear out."""

import os
from collections.abc import Sequence

from quoth.access.context import Context
from quoth.access.entities import name_of
from quoth.learning.chores import CHORES
from quoth.ledger.kinds import ABOUT_CODE
from quoth.ledger.payloads import Cues
from quoth.ledger.records import Memory, Turn
from quoth.ledger.text import STOP_WORDS
from quoth.memories.evidence.anchors.find import anchors_for
from quoth.memories.evidence.quotes import words_of

_MOST = 5  # of each sort
_LONGEST = 200
_SHORTEST_ERROR = 8


def cues_of(ctx: Context, when: object, turns: Sequence[Turn], *, is_quoted: bool) -> Cues:
    """Only a lesson with a checked quote may open every session."""
    cues: Cues = {}
    if is_quoted and isinstance(when, dict) and when.get("always") is True:
        cues["always"] = True
    named = [text.lower() for text in _texts(when, "chores")]
    if chores := [chore for chore in CHORES if chore in named]:
        cues["chores"] = chores
    if errors := [error for error in _texts(when, "errors") if _was_seen(error, turns)]:
        cues["errors"] = errors
    # The project's own name is in every address and shell prompt.
    everywhere = STOP_WORDS | set(words_of(name_of(ctx.db, ctx.project or "")))
    if subjects := [text for text in _texts(when, "subjects") if set(words_of(text)) - everywhere]:
        cues["subjects"] = subjects
    return cues


def targets_of(when: object) -> list[str]:
    """Each `PATH` or `PATH::SYMBOL` that a model named."""
    return _texts(when, "files")


def anchor_lessons(ctx: Context, lessons: Sequence[tuple[Memory, list[str]]]) -> None:
    """Anchor each draft to those of its targets that the project has now."""
    lessons = [pair for pair in lessons if pair[1] and pair[0].kind in ABOUT_CODE]
    if not (lessons and ctx.place and os.path.isdir(ctx.place.root)):
        return
    named = []
    for _, targets in lessons:
        parts = [target.partition("::") for target in targets]
        named.append(([path for path, _, _ in parts], [name for _, _, name in parts if name]))
    for (memory, _), anchors in zip(lessons, anchors_for(ctx.place.root, named), strict=True):
        if anchors:
            memory.data["anchors"] = anchors


def _texts(when: object, name: str) -> list[str]:
    given = when.get(name) if isinstance(when, dict) else None
    listed = given if isinstance(given, list) else [given]
    texts = (" ".join(text.split()) for text in listed if isinstance(text, str))
    good = (text for text in texts if 0 < len(text) <= _LONGEST and text.isprintable())
    return list(dict.fromkeys(good))[:_MOST]


def _was_seen(error: str, turns: Sequence[Turn]) -> bool:
    words = " ".join(words_of(error))
    return len(words) >= _SHORTEST_ERROR and any(
        words in " ".join(words_of(f"{turn.text} {turn.data.get('error', '')}")) for turn in turns
    )
