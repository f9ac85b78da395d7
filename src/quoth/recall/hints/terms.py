"""The terms by which hints are matched, as hashes: words, pairs of words, keys and file names."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from quoth.ledger.languages import spaced_out
from quoth.ledger.store.keywords import stems
from quoth.ledger.text import STOP_WORDS, UNSPACED, expanded

# A term's lowest three bits name its field, so that one index holds them all.
WORD, ASKED, RAN, PAIR, KEY, FILE, EDITED, BRANCH = range(8)

_WORD = re.compile(r"[^\x00-/:-@\[-`{-\x7f\s]+")
_FILE = re.compile(r"(?<![\w.-])[\w.-]{0,80}\w\.[a-z]{1,5}\b(?![/(])")
# Pull request and issue numbers, tickets, commit hashes and slash commands.
_KEY = re.compile(
    r"(?:#|/pulls?/|/issues/|\b(?i:pr|issue) (?:view |checks |diff )?)(\d{1,6})\b|\b(\d{3,5})\b"
    r"|\b([A-Z]{2,6}-\d+)\b|\b((?=[a-f]*\d)[0-9a-f]{7})[0-9a-f]*\b|(?<!\S)(/[a-z][\w:-]+)(?![\w/.])"
)
# A loan word in katakana; a Korean word, whose endings follow its first two syllables; or what
# stands between hiragana and the commonest grammatical characters of Chinese.
_PARTS = re.compile(
    r"([ァ-ヿ]+)|([가-힣]+)|([^ぁ-ヿ가-힣的了是在和我你们这那吗吧呢把被就也都请个]+)"
)
_LONGEST_WORD = 50
_MOST_KNOWN = 200_000
_known: dict[str, int] = {}


def hashed(text: str, field: int) -> int:
    return crc32(text.encode("utf-8", "replace")) & ~7 | field


def words(text: str) -> list[int]:
    """The stems of a text's words, in order, and then those of its identifiers' parts."""
    global _known
    found = _WORD.findall(expanded(text, _unspaced_words).lower().replace("’", "'"))
    found = [word for word in found if word not in STOP_WORDS and len(word) < _LONGEST_WORD]
    known = _known = _known if len(_known) < _MOST_KNOWN else {}
    if new := list({word for word in found if word not in known}):
        for word, stem in zip(new, stems(new), strict=True):
            known[word] = hashed(" ".join(sorted(stem)), WORD) if stem else 0
    return [known[word] for word in found if known[word]]


def _unspaced_words(run: str) -> str:
    """About one term for each word that bears meaning, as English has.

    Every character and pair would let two texts match by their grammar alone.
    """
    found = []
    for katakana, hangul, other in _PARTS.findall(run):
        pairs = [other[at : at + 2] for at in range(max(len(other) - 1, 1))]
        found += pairs if other else [katakana.rstrip("ー") or hangul[:2]]
    return " ".join(found)


def length(text: str) -> int:
    """About how many characters the same would take in English."""
    return len(text) + 3 * _unspaced(text) // 2


def usual_count(text: str) -> float:
    """About how many terms `words` gives."""
    return max(len(words(text)), 1) if _unspaced(text) else len(text) / 9


def _unspaced(text: str) -> int:
    return 0 if text.isascii() else sum(map(len, re.findall(UNSPACED, text)))


def pairs(stemmed: list[int]) -> list[int]:
    return [(a * 40_503 + b) & 0xFFFFFFF8 | PAIR for a, b in pairwise(stemmed)]


def keys(text: str) -> list[int]:
    return [hashed("".join(found).lower(), KEY) for found in _KEY.findall(spaced_out(text))]


def file_names(text: str) -> list[str]:
    return _FILE.findall(spaced_out(text))


def files(paths: Iterable[str], field: int = FILE) -> list[int]:
    """By name alone, since that is how people and agents mostly speak of a file."""
    return [hashed(path.replace("\\", "/").rpartition("/")[2], field) for path in paths]


def cue_of(text: str, paths: Iterable[str] = ()) -> Counter[int]:
    """All the terms of a text, and of the files that go with it."""
    stemmed = words(text)
    return Counter([*stemmed, *pairs(stemmed), *keys(text), *files([*file_names(text), *paths])])
