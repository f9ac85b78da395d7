"""What a chat's message gains by its wording: whether it asks, answers or tells.

An agent's sessions are ranked by exchange instead, which joins each question to its answer.
"""

import re
from collections.abc import Sequence
from math import log1p

from quoth.recall.passages import PASSAGE, held
from quoth.recall.rerank import Candidate

ASKS = -2.0  # for a message that is all questions: it has the query's words, but not the answer
REPLIES = 2.2  # for one that follows a question with all of the query's words
FIRST_HAND = 0.7  # for each factor of e in how often a person speaks of themselves

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)


def weigh_wording(ranked: Sequence[Candidate]) -> None:
    """Add `question`, `reply` and `first hand` to each message's score."""
    for one in ranked:
        said, weights = one.passage, one.weights
        one.why["question"] = ASKS * len(_questions(said)) / max(len(said), 1)
        asked = held(_questions(one.lead[-PASSAGE:]), weights)
        one.why["reply"] = REPLIES * asked / (sum(weights.values()) or 1)
        if one.record.kind == "user":
            one.why["first hand"] = FIRST_HAND * log1p(len(_FIRST_PERSON.findall(said)))


def _questions(text: str) -> str:
    if "?" not in text and "？" not in text:
        return ""
    return " ".join(part for part in _SENTENCE_END.split(text) if part.endswith(("?", "？")))
