"""What sort of thing a sentence says, by wording or meaning. `benchmarks/fit_hints.py` fits it."""

import json
import re
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import log2
from unicodedata import normalize
from zlib import crc32

import numpy as np

from quoth.recall.embedding import Floats
from quoth.recall.hints.terms import length

# A way of working that the user wants; a cause, a decision or a fact; a record of what was built;
# a state of the work that soon expires; a request for one task. Anything else is filler.
CLASSES = ("preference", "knowledge", "record", "state", "request")

_READ = 340
_UNKNOWN = "?word"
_TOKEN = re.compile(r"[^\W\d]+(?:'\w+)?|\d|[^\w\s]")
_AS_IN_ENGLISH = str.maketrans("’。、", "'.,")
_ENGLISH = frozenset(
    "the a an is are was be to of in on for with and or not it this that we you i can now".split()  # noqa: SIM905
)


def tokens_of(text: str) -> list[str]:
    """Words and punctuation, with any span of code or number as one."""
    text = re.sub(
        r"`[^`]*`", " ` ", normalize("NFKC", text[:_READ]).lower().translate(_AS_IN_ENGLISH)
    )
    tokens = _TOKEN.findall(re.sub(r"\d+", "0", text))
    return [_UNKNOWN if one[0].isalpha() and not one.isascii() else one for one in tokens]


def masked(tokens: list[str]) -> list[str]:
    """As if in a language whose words are unknown."""
    return [_UNKNOWN if one[0].isalpha() else one for one in tokens]


def features(tokens: list[str], characters: int) -> list[int]:
    """Hashes of the tokens and their pairs. Without English words, only the form is known."""
    size = f"<{round(2 * log2(min(characters, _READ) + 1))}>"
    language = "<english>" if _ENGLISH.intersection(tokens) else f"<other> {size}"
    found = {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"])), size, language, "<any>"}
    return [crc32(one.encode("utf-8", "replace")) for one in found]


def classify(text: str, *, is_users: bool, meaning: Floats | None = None) -> Floats:
    """The chance of each of `CLASSES`.

    `meaning` is the multilingual model's vector, which then stands in for the words.
    """
    speaker, tokens = "user" if is_users else "agent", tokens_of(text)
    if meaning is None:
        log_odds = _summed(speaker, features(tokens, length(text)))
    else:
        log_odds = _summed(f"{speaker}, form", features(masked(tokens), length(text)))
        log_odds += meaning @ _weights()[f"{speaker}, meaning"][1]
    odds = np.exp(log_odds)
    return np.asarray(odds / (1 + odds.sum()))


def _summed(table: str, found: list[int]) -> Floats:
    rows, weights = _weights()[table]
    return np.asarray(weights[[rows[one] for one in found if one in rows]].sum(axis=0))


@cache
def _weights() -> dict[str, tuple[dict[int, int], Floats]]:
    """For each table: the row of each feature, and the log-odds against filler that rows add."""
    fitted = json.loads(files(__package__).joinpath("classifier.json").read_bytes())
    return {
        table: (
            {int(feature, 16): row for row, feature in enumerate(weights)},
            np.array(list(weights.values()), np.float32),
        )
        for table, weights in fitted.items()
    }
