"""Where sentences start and end. In doubt two are taken for one, so that none loses its "not"."""

from __future__ import annotations

import re

Span = tuple[int, int]

_LIST_ITEM = r"\s*(?:[-*+•]|\d{1,3}[.)])\s+"
_END = r"""(?<![.!?…])[.!?]{1,9}["'”’)\]*_`]{0,4}(?=\s)|[。！？]+[」』）”]?"""
_ABBREVIATIONS = frozenset(
    ("e.g", "i.e", "eg", "ie", "etc", "vs", "cf", "approx", "incl", "esp", "mr", "mrs", "ms", "dr")
)
# A line that ends in one of these goes on, whatever the next one starts with.
_DANGLING = frozenset(
    """a an and any at avoid but by cannot dont don't don’t except for from if in into is never no
    nor not of on only or run than that the to unless until use when with without""".split()  # noqa: SIM905
)
_WRAPPED = 60  # a longer line may have been broken by an editor, not by its author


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


def lead_in(text: str, start: int) -> int:
    """Where a passage really starts: what follows "Never do these:" needs those words."""
    listed = False  # whether the passage is in a list whose head is still to be found
    spans = [span for span in sentences(text) if span[0] <= start]
    for (begin, _), (before, end) in zip(spans[::-1], spans[-2::-1], strict=False):
        line = text[text.rfind("\n", 0, begin) + 1 : begin]
        listed = bool(re.match(_LIST_ITEM, line) or (listed and line[:1].isspace()))
        previous = text[before:end].rstrip("*_")
        heading = previous.startswith("#") and re.search(r"(?i)\b(not|never|avoid|don.t)", previous)
        if previous.endswith((":", "：")) or heading:
            return before
        if not listed:
            break
    return start


def _paragraphs(text: str) -> list[Span]:
    found: list[Span] = []
    position, fenced, previous = 0, False, ""
    for line in text.split("\n"):
        start, position, bare = position, position + len(line) + 1, line.strip()
        is_fence = bare.startswith(("```", "~~~"))
        fenced ^= is_fence and bare.count(bare[:3]) == 1
        if fenced or is_fence or not bare or bare.startswith(">"):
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
        marks += sum(map(passed.count, '"“”「」'))
        brackets = max(brackets + passed.count("(") - passed.count(")"), 0)
        words = text[max(start, match.start() - 12) : match.start()].lower().split()
        word = words[-1].lstrip("(") if words else ""
        abbreviated = match[0] == "." and word in _ABBREVIATIONS
        if not (ticks % 2 or marks % 2 or brackets or abbreviated or ".." in match[0]):
            stops.append(match.end())
    return [*stops, end]
