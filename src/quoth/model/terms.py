"""The words by which a text is indexed and a query is looked up.

The index lower-cases, drops accents and stems. This adds what it cannot see: the parts of an
identifier, the whole of a compound, and pairs of characters in scripts written without spaces.
"""

from __future__ import annotations

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be been being both but by can could d did
    do does doing for from had has have having he her here hers him his how i if in into is it
    its just ll m me might more most much must my no nor not now of on or other our out please re
    s shall she should so some such t than that the their them then there these they this those
    to too up us use used uses using ve very was we were what when where whether which while who
    whom whose why will with would yes you your""".split()  # noqa: SIM905
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, whose words carry their particles.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003134f]+"
)
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_VERSION = r"[0-9](?<![0-9]{2})[0-9]*(?:\.[0-9]+)+"  # kept as one word: 2.9.1 gives 2v9v1
_LONGEST_WORD = 80
_LONGEST_TITLE = 200


def index_terms(text: str) -> str:
    """The text as the index should read it."""
    return _expanded(text, lambda run: " ".join([*run, *_pairs(run)]))


def title(text: str) -> str:
    """A short first line that is no sentence and has a blank line under it, as a report has."""
    line, _, rest = text[:_LONGEST_TITLE].partition("\n")
    stands_apart = rest.lstrip(" \r").startswith("\n")
    return line if stands_apart and not line.rstrip().endswith((".", "!", "?", ":")) else ""


def query_terms(query: str) -> list[str]:
    """The distinct words of a query that are worth looking up. No string is syntax."""
    text = _expanded(query, lambda run: " ".join(_pairs(run) or run)).lower()
    words = re.findall(r"[^\x00-/:-@\[-`{-\x7f\s]+", text.replace("’", "'"))
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))


def _expanded(text: str, spaced: Callable[[str], str]) -> str:
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "")
        if max(text, default="") >= "\u0e00":
            text = re.sub(_UNSPACED, lambda run: f" {spaced(run[0])} ", text)
    # Most words are plain, and are passed over without a regular expression.
    forms = [_other_forms(word) for word in text.split() if "_" in word or not word[1:].islower()]
    versions = [version.replace(".", "v") for version in re.findall(_VERSION, text)]
    return " ".join([text, *filter(None, forms), *versions])


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


@lru_cache(4096)
def _other_forms(chunk: str) -> str:
    """`parseConfig` gives `parse Config`, and `parse_config` gives `parseconfig`."""
    forms = []
    for word in re.findall(r"\w+", chunk):
        if len(word) <= _LONGEST_WORD:
            parts = re.split(_HUMP, word)
            forms += parts * (len(parts) > 1)
            forms += [word.replace("_", "")] * ("_" in word.strip("_"))
    return " ".join(forms)
