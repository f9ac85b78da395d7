"""Text: the words that index it, where its sentences end, and how a person is shown it.

The index lower-cases, drops accents and stems. This adds what it cannot see: the parts of an
identifier, the whole of a compound, and pairs of characters in scripts written without spaces.
"""

from __future__ import annotations

import re
from functools import lru_cache

from quoth.ledger.languages import FORBIDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


_JOINERS = "\n\t\u200c\u200d\u00a0\u3000"  # which ordinary writing needs

STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be been being both but by can could d did
    do does doing for from had has have having he her here hers him his how i if in into is it
    its just ll m me might more most much must my no nor not now of on or other our out please re
    s shall she should so some such t than that the their them then there these they this those
    to too up us use used uses using ve very was we were what when where whether which while who
    whom whose why will with would yes you your""".split()  # noqa: SIM905
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, whose words carry their particles.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\U00020000-\U0003134f]+"
)
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_VERSION = r"[0-9](?<![0-9]{2})[0-9]*(?:\.[0-9]+)+"  # kept as one word: 2.9.1 gives 2v9v1
_LONGEST_WORD = 80
_LONGEST_TITLE = 200

Span = tuple[int, int]

_LIST_ITEM = r"\s*(?:[-*+•]|\d{1,3}[.)])\s+"
_END = r"""(?<![.!?…])[.!?]{1,9}["'”’)\]*_`]{0,4}(?=\s)|[。！？।؟]+[」』）”]?"""
_INITIAL = r"(?<![\w'’])[^\W\d]\.$|\s\.$"  # or the dot of `git add .`
_TABLE_RULE = r"\s*\|[ :]*-"
_BOX_EDGE = r"`?(?:★ \w+ )?─{8,}`?"  # as Claude Code draws around an explanation
_FENCE = r"(`{3,}(?!.*`)|~{3,}(?!.*~))"
_FORBIDS = rf"(?i)\b(?:not?|never|avoid|don.?ts?|forbidden|banned|bad)\b|{FORBIDS}"
_ABBREVIATIONS = frozenset(
    "e.g i.e eg ie etc vs cf approx incl esp mr mrs ms dr bzw ggf inkl usw sr sra".split()  # noqa: SIM905
)
# A line that ends in one of these goes on, whatever the next one starts with.
_DANGLING = frozenset(
    """a an and any at avoid but by cannot dont don't don’t except for from if in into is never no
    nor not of on only or run than that the to unless until use when with without""".split()  # noqa: SIM905
)
_WRAPPED = 60  # a longer line may have been broken by an editor, not by its author


def folded(text: str) -> str:
    """The text in lower case and with single spaces, for comparing."""
    return " ".join(text.casefold().split())


def visible(text: str) -> str:
    """The text with control and invisible characters spelled out, for whoever answers for it."""
    return "".join(
        char if char.isprintable() or char in _JOINERS else f"<U+{ord(char):04X}>" for char in text
    )


def without_hidden(text: str) -> str:
    """The text less the characters that `visible` spells out. An odd space becomes a plain one."""
    return "".join(
        char if char.isprintable() or char in _JOINERS else " " if char.isspace() else ""
        for char in text.replace("\r\n", "\n")
    )


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def index_terms(text: str) -> str:
    """The text as the index should read it."""
    return expanded(text, lambda run: " ".join([*run, *_pairs(run)]))


def title(text: str) -> str:
    """A short first line that is no sentence and has a blank line under it, as a report has."""
    line, _, rest = text[:_LONGEST_TITLE].partition("\n")
    stands_apart = rest.lstrip(" \r").startswith("\n")
    return line if stands_apart and not line.rstrip().endswith((".", "!", "?", ":")) else ""


def query_terms(query: str) -> list[str]:
    """The distinct words of a query that are worth looking up. No string is syntax."""
    text = expanded(query, lambda run: " ".join(_pairs(run) or run)).lower()
    words = re.findall(r"[^\x00-/:-@\[-`{-\x7f\s]+", text.replace("’", "'"))
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))


def expanded(text: str, spaced: Callable[[str], str]) -> str:
    """With its identifiers' parts added, and each run of `UNSPACED` script as `spaced` has it."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "")
        if max(text, default="") >= "\u0e00":
            text = re.sub(UNSPACED, lambda run: f" {spaced(run[0])} ", text)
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
            if len(parts) > 1:
                forms += parts
            if "_" in word.strip("_"):
                forms.append(word.replace("_", ""))
    return " ".join(forms)


def sentences(text: str) -> list[Span]:
    """The writer's own sentences: none from a fenced block or a quoted passage."""
    found = []
    for start, end in _paragraphs(text):
        for stop in _stops(text, start, end):
            piece = text[start:stop]
            if piece.strip():
                found.append((stop - len(piece.lstrip()), start + len(piece.rstrip())))
            start = stop
    return found


def passages(text: str) -> list[Span]:
    """Sentences, joined wherever the stop between them could be that of "the U.S. region"."""
    found: list[Span] = []
    for start, end in sentences(text):
        if found and "\n" not in text[found[-1][1] : start]:
            first, stop = found[-1]
            stays_small = text[first].isupper() and (text[start].islower() or text[start].isdigit())
            if stays_small or re.search(_INITIAL, text[max(stop - 3, 0) : stop]):
                start = found.pop()[0]
        found.append((start, end))
    return found


def lead_in(text: str, spans: list[Span]) -> int:
    """Where the last of `spans` really starts: what follows "Never do these:" needs those words."""
    start, listed = spans[-1][0], False  # in a list whose head is still to be found
    for (begin, _), (before, end) in zip(spans[::-1], spans[-2::-1], strict=False):
        previous = text[before:end].rstrip("*_")
        is_item, has_stop = _is_listed(text, before, False), previous[-1:] in ".!?。"
        listed = _is_listed(text, begin, listed)
        is_title = previous.startswith("#") or (listed and not (has_stop or is_item))
        is_title = is_title or bool(re.match(_TABLE_RULE, text[end : end + 20]))
        if previous.endswith((":", "：")) or (is_title and re.search(_FORBIDS, previous)):
            start = before
            if not is_item:
                break
        # Lines with no full stops are a list too, though they have no bullets.
        elif not listed and (has_stop or text.count("\n", end, begin) != 1):
            break
    return start


def is_under_prohibition(text: str, spans: list[Span]) -> bool:
    """Whether the last of `spans` follows a lead-in such as "Never do these:", and so needs it."""
    start = lead_in(text, spans)
    return start < spans[-1][0] and bool(re.search(_FORBIDS, text[start:].partition("\n")[0]))


def _is_listed(text: str, at: int, is_next_listed: bool) -> bool:
    line = text[text.rfind("\n", 0, at) + 1 : at + 1]
    return bool(re.match(rf"{_LIST_ITEM}|\|", line) or (is_next_listed and line[:1].isspace()))


def _paragraphs(text: str) -> list[Span]:
    found: list[Span] = []
    position, fence, previous = 0, "", ""
    for line in text.split("\n"):
        start, position, bare = position, position + len(line) + 1, line.strip()
        was_fenced = bool(fence)
        if fence:
            fence = "" if bare.startswith(fence) or bare.endswith(fence) else fence
        elif opening := re.match(_FENCE, bare):
            fence = opening[1]
        is_edge = "─" in bare and re.fullmatch(_BOX_EDGE, bare)
        if was_fenced or is_edge or not bare or bare.startswith(("```", "~~~", ">")):
            previous = ""
            continue
        item = re.match(_LIST_ITEM, line)
        if previous and not item and _runs_on(previous, bare):
            start = found.pop()[0]
        found.append((start + (item.end() if item else 0), position - 1))
        previous = bare
    return found


def _runs_on(line: str, following: str) -> bool:
    if line.startswith(("#", "|")) or following.startswith(("#", "|")):
        return False
    unfinished = line.endswith((",", "(", "-")) or line.split()[-1].lower() in _DANGLING
    return unfinished or len(line) > _WRAPPED or not following[0].isupper()


def _stops(text: str, start: int, end: int) -> list[int]:
    stops: list[int] = []
    scanned, ticks, marks, brackets = start, 0, 0, 0
    for match in re.compile(_END).finditer(text, start, end):
        passed, scanned = text[scanned : match.end()], match.end()
        ticks += passed.count("`")
        marks += sum(map(passed.count, '"“”„«»「」'))
        brackets = max(brackets + passed.count("(") - passed.count(")"), 0)
        words = text[max(start, match.start() - 12) : match.start()].lower().split()
        word = words[-1].lstrip("(") if words else ""
        abbreviated = match[0] == "." and word in _ABBREVIATIONS
        if not (ticks % 2 or marks % 2 or brackets or abbreviated or ".." in match[0]):
            stops.append(match.end())
    return [*stops, end]
