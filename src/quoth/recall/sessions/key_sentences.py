"""The sentences of an agent's reply that someone who goes on with the work would want."""

from __future__ import annotations

import re
from functools import lru_cache
from math import log

from quoth.ledger.text import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from quoth.ledger.exchanges import Exchange
    from quoth.ledger.records import Turn
    from quoth.ledger.text import Span

STATE, CAUSE, DECIDED, FAILED, LEFT, OFFER = "state", "cause", "decided", "failed", "left", "offer"
# What a sentence does, told by its words. These are plain phrases, since a hook cannot wait for
# patterns to compile. In another language, a sentence's place and length decide.
_CUES = {
    STATE: "now,added,fixed,implemented,created,removed,moved,replaced,renamed,opened,should",
    CAUSE: "root cause,because,caused,turns out,i was wrong,the issue,the problem,the bug,the fix",
    DECIDED: "instead,rather than,decided,decision,chose,going with,went with,recommend",
    FAILED: "tried,didn t work,did not work,doesn t work,does not work,reverted,rolled back"
    ",didn t help,did not help,ruled out,dead end,i was wrong",
    LEFT: "still,remaining,remains,not yet,not done,follow up,next step,next steps,todo,left to"
    ",what s left,unresolved,blocked,deferred,out of scope",
    OFFER: "want me,would you,let me,shall i,should i,if you want,if you d like,you re right",
}
_PHRASES = {phrase: role for role, phrases in _CUES.items() for phrase in phrases.split(",")}
_STARTS = frozenset(phrase.partition(" ")[0] for phrase in _PHRASES)
# Worth is in log-odds of being needed.
_ROLE_WORTH = {STATE: 0.45, CAUSE: 0.3, DECIDED: 0.4, FAILED: 0.3, LEFT: 0.3, OFFER: -1.0}
_NAMES_CODE = 0.5
_LATER = -0.5  # for each factor of e in the number of sentences before it
_USUAL_LENGTH, _FULL_LENGTH = 80, 160
_SHORTEST, _LONGEST = 20, 360
_HEADING = 60
_READ = 4000  # characters


class Sentence:
    """`span` is its place in the reply. `heading` is one that it would mislead without."""

    def __init__(self, text: str, span: Span, place: int, heading: Span | None) -> None:
        self.span = span
        self.text = text[span[0] : span[1]]
        self.roles = roles_of(self.text)
        self.heading = heading
        if heading:
            self.roles |= roles_of(text[heading[0] : heading[1]])
        self.worth = (
            sum(_ROLE_WORTH[role] for role in self.roles)
            + (_NAMES_CODE if "`" in self.text else 0)
            + _LATER * log(1 + place)
            + log(min(len(self.text), _FULL_LENGTH) / _USUAL_LENGTH)
        )


def conclusion_of(exchange: Exchange) -> Turn | None:
    """The agent's last word, unless that is only a postscript to the one before."""
    if not (replies := exchange.replies):
        return None
    return max(replies[-2:], key=lambda turn: len(turn.text) * (5 if turn is replies[-1] else 1))


def roles_of(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {
        _PHRASES[phrase]
        for at, word in enumerate(words)
        if word in _STARTS
        for length in range(1, 5)
        if (phrase := " ".join(words[at : at + length])) in _PHRASES
    }


@lru_cache(64)  # one briefing quotes mostly the same replies as the last
def key_sentences(text: str) -> tuple[Sentence, ...]:
    """A reply's statements in order, each once: no heading, table row or code."""
    found: dict[str, Sentence] = {}
    heading = None
    spans = sentences(text[:_READ])
    for start, end in spans[:-1] if len(text) > _READ else spans:
        said = text[start:end]
        bare = said.rstrip("*_")
        announces = bare.endswith(":") or (bare != said and said[0] in "*_")
        if said[0] == "#" or (announces and len(said) <= _HEADING):
            if roles_of(said) & {LEFT, FAILED} or _denies(said):
                heading = (start, end)
            elif said[0] == "#" or text[max(start - 2, 0) : start] == "\n\n":
                heading = None
        elif said[0] != "|" and _SHORTEST <= len(said) <= _LONGEST and said not in found:
            found[said] = Sentence(text, (start, end), len(found), heading)
    return tuple(found.values())


def excerpt_of(text: str, chosen: Iterable[Sentence]) -> str:
    """Some of a reply's sentences in order, with ` … ` wherever words between are left out."""
    spans = sorted({span for one in chosen for span in (one.heading, one.span) if span})
    parts: list[str] = []
    last = None
    for start, end in spans:
        if last is not None:
            between = text[last:start]
            parts.append(" … " if "─" in between or any(map(str.isalpha, between)) else between)
        parts.append(text[start:end])
        last = end
    return "".join(parts)


def gist(text: str, room: int) -> str:
    """A reply whole if it fits in `room` characters, else its best sentences that do."""
    if len(text) <= room:
        return text
    chosen: list[Sentence] = []
    for sentence in sorted(key_sentences(text), key=lambda one: -one.worth):
        if len(excerpt_of(text, [*chosen, sentence])) <= room:
            chosen.append(sentence)
    return excerpt_of(text, chosen) or text[: room - 1].rstrip() + "…"


def _denies(heading: str) -> bool:
    words = set(re.findall(r"\w+", heading.lower()))
    return not words.isdisjoint(("not", "no", "never", "t", "missing", "before", "option", "if"))
