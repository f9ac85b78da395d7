"""Finding secrets that are named in another language than English.

The name and its verb are put into English, so that `secret_values` judges every value alike.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from quoth.ledger import languages as known
from quoth.ledger.redaction import occurrences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

_ENGLISH = {word: english for english, words in known.SECRET_NAMES.items() for word in words}
_BORROWED = ("password", "passphrase", "token", "secret", "key")  # "o token é ..."
_IN_COMPOUNDS = ("passwort", "kennwort", "schlüssel")
_MAY_BE_VALUE = r"[!-~]{4}"
# "Wachtwoord wijzigen": by the spelling of English, the second word would look random.
_NEXT_WORD = r"(?<=[a-z]) [a-z]{4,}[.,]?(?:\s|$)"
_REACH = 200
_WORD = r" [\w.@'’-]{1,30}+"
_WHOSE = rf" (?:{known.OF})(?:{_WORD}){{1,3}}?"
_UNSPACED_VERB = rf" ?(?:{known.IS_UNSPACED})[、，]? ?[:：]? ?"
_VERB = (
    rf"(?:{_WORD})??(?:{_WHOSE})? (?:{'|'.join(known.IS)})(?: (?:{known.NOW}))?(?: ?:)? "
    rf"|{_WHOSE}(?: ?:| [—–-]|(?<=[а-я])(?= [!-~]{{6}})) "
)
# "The password, as of v1.2.3, ...": a sentence's topic is followed by more than its value.
_NO_SECRET = (
    r"(?i)v?\d+(?:[.-]\d+)+(?:T[\d:]+Z?)?|#\d+|[\w/-]+\.(?:py|[jt]s|json|ya?ml|toml|env|md|txt)"
    rf"|[\w./-]+\.[a-z]{{1,4}}:\d+|(?:{known.NO_VALUE})[a-z]*"
)


def translated_values(text: str, spaced: str) -> Iterator[Span]:
    """Where those secrets stand in a text. `spaced` is what `spaced_out` makes of it."""
    english, done, length = [], 0, 0
    ends, shifts = [0], [0]  # after each translation, how far the text has moved
    for start, end, words in _translations(text, spaced):
        english += [spaced[done:start], words]
        done, length = end, length + start - done + len(words)
        ends.append(length)
        shifts.append(end - length)
    if not english:
        return
    from quoth.ledger.secret_values import named_values

    for span in named_values("".join(english) + spaced[done:]):
        start, end = (at + shifts[bisect_right(ends, at) - 1] for at in span)
        if start < end and not re.fullmatch(_NO_SECRET, spaced[start:end]):
            yield start, end


def _translations(text: str, spaced: str) -> Iterator[tuple[int, int, str]]:
    """Each name of a secret, with its verb if it has one, and the English for them."""
    lowered, done = known.lower_in_place(text).replace("\u00a0", " "), 0
    names = [span for name in (*_ENGLISH, *_BORROWED) for span in occurrences(lowered, name)]
    for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
        word = lowered[start:end]
        has_value = re.compile(_MAY_BE_VALUE).search(spaced, end, end + _REACH)
        if not has_value or lowered.startswith(known.NOT_A_NAME, end):
            continue
        if lowered.startswith(known.IN_ENGLISH, start):
            continue
        english = _ENGLISH.get(word, word)
        is_unspaced = not spaced[start].isalpha()
        is_inside = text[start].islower() and spaced[start - 1 : start].isalpha()
        if start < done or (is_inside and word not in _IN_COMPOUNDS):
            continue
        if english == "key" and (kind := re.compile(known.SECRET_KEY).match(lowered, end)):
            english, end = "token", kind.end()
        if text[start:end].isupper():
            english = english.upper()
        elif text[start].isupper():
            english = english.title()
        goes_on_unspaced = re.compile(f" ?{known.OTHER_SCRIPT}").match(text, end)
        verb = re.compile(_UNSPACED_VERB if goes_on_unspaced else _VERB).match(lowered, end)
        if not verb and word in _ENGLISH:
            verb = re.compile(f" (?:{known.CHANGED_TO}) ").match(lowered, end)
        if verb:
            end, english = verb.end(), f"{english} is "
            # A Latin word that ends a sentence in another script is no word of that sentence.
            if is_unspaced and re.compile(f"(?m)[a-z]++ ?(?:{known.ENDS})").match(lowered, end):
                english = f"the {english}"
        elif word not in _ENGLISH or re.compile(_NEXT_WORD).match(spaced, end):
            continue
        elif is_unspaced and spaced[end : end + 1].isalnum():
            english += " "
        done = end
        yield start, end, f" {english}" if is_unspaced else english
