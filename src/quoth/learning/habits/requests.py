"""What the user asks for again and again, in their own clearest words.

People seldom say "always". A preference is a clause on the end of a request, so messages are cut
into clauses, and a habit is a clause whose words keep coming back together in other sessions.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log
from typing import NamedTuple

from quoth.learning.chores import chores_named
from quoth.ledger.records import Turn
from quoth.ledger.store.habits import REQUEST, Habit
from quoth.ledger.text import Span, is_under_prohibition, passages
from quoth.ledger.times import DAY
from quoth.recall.hints import terms
from quoth.recall.hints.pastes import own_spans

FEWEST_SESSIONS = 3
_LEAST_SHARE = 0.02  # of the sessions; among hundreds, anything comes up three times

_READ = 1500  # characters of a message; past that, it is mostly a task's description
_LONGEST = 160
_MOST_WORDS = 10
# The share of its weight that a habit's wording, and a repeat of it, must have in common.
_OF_WORDING, _OF_REPEAT = 0.65, 0.3
_NEARBY = 3
_BREAK = re.compile(
    r"[,;，、；]\s*|\s+[-–—]\s+|\s+(?:and(?: then| also)?|then|but|und|puis|et|y|e|и)\s+|\n", re.I
)
_OPENER = re.compile(
    r"(?i)(?:\W|\d[.)]|(?:ok(?:ay)?|yes|yeah|yep|sure|great|cool|so|now|also|and|then|please|just"
    r"|can (?:you|we)|could you|let'?s|go ahead and|(?:i'd like|i want) (?:you )?to)\b)*(?=[\w/`])"
)
_CLOSER = re.compile(r"(?i)(?: (?:too|then|now|please|again))?[ .!?。]*$")
_PROHIBITS = re.compile(r"(?i)\b(?:not?|never|without|stop|avoid|nicht|kein\w*|pas|не)\b|n['’]?t\b")
_LAST_OF_LIST = re.compile(r"(?i)\s(?:n?or|oder|noch|ou|ni|или|ни)\s")
_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|you|this|that|and|with|can|it|we|to)\b")
_ASKS = re.compile(
    r"(?i)(?:add|address|always|ask|avoid|bump|check|clean|commit|create|delete|don'?t|draft|ff"
    r"|do(?! (?:we|you|i|they)\b)|follow|give|include|keep|log|make|never|no|open|prefer|push|put"
    r"|rebase|remove|reply|resolve|respond|review|run|skip|spawn|split|squash|update|use|using"
    r"|verify|write)\b"
)
# An order for the moment. "Don't commit" would mislead at the next request for a commit.
_FOR_NOW = re.compile(
    r"(?i)^do(?:n'?t| not) (?:commit|push|merge)(?: it| this| anything)?(?:$| but| and| until)"
    r"|\b(?:yet|again|for now|current|two|three)\b"
)
# A clause of only these words steers the work in hand, and tells nothing of how it is wanted.
_STEERING = (
    "add address again ahead all another branch change changes check code comment comments commit"
    " continue create do done everything file first fix fixes go going good great issue issues"
    " keep latest let lets local look looks main make merge need new next now ok one open pr push"
    " remove review run see thanks them things think try update want work yes"
)


class _Clause(NamedTuple):
    turn: Turn
    span: Span
    words: tuple[int, ...]
    forbids: bool

    @property
    def text(self) -> str:
        return self.turn.text[self.span[0] : self.span[1]]


def repeated_requests(said: Sequence[Turn]) -> list[Habit]:
    """From the user's messages in one project."""
    steering = set(terms.words(_STEERING))
    is_english = 3 * sum(bool(_ENGLISH.search(turn.text)) for turn in said) > len(said)
    every = [clause for turn in said for clause in _clauses(turn)]
    holders = Counter(word for clause in every for word in set(clause.words))
    weights = {word: log(1 + len(every) / count) for word, count in holders.items()}
    clauses = [clause for clause in every if not steering.issuperset(clause.words)]
    by_pair: dict[tuple[int, int], set[int]] = defaultdict(set)
    for number, clause in enumerate(clauses):
        for pair in _pairs(clause.words, steering):
            by_pair[pair].add(number)

    groups = {}
    for number, clause in enumerate(clauses):
        if _is_request(clause, is_english):
            near = set().union(*(by_pair[pair] for pair in _pairs(clause.words, steering)))
            groups[number] = {n for n in near if _are_alike(clause, clauses[n], weights)}
    fewest = max(FEWEST_SESSIONS, _LEAST_SHARE * len({turn.session for turn in said}))
    kept: dict[int, list[_Clause]] = {}  # by the clause that words it
    taken: set[int] = set()
    for number in sorted(groups, key=lambda n: -_clarity(clauses, n, groups[n])):
        members = [clauses[n] for n in sorted(groups[number] - taken)]
        if 2 * len(members) > len(groups[number]) and _recurs(members, fewest):
            taken |= groups[number]
            # "Delete stale branches" and "clean up stale branches" are one habit.
            twins = (n for n in kept if _end_alike(clauses[n], clauses[number]))
            kept.setdefault(next(twins, number), []).extend(members)
    return [_habit(clauses[number], members) for number, members in kept.items()]


def _recurs(members: list[_Clause], fewest: float) -> bool:
    """Several sessions on one day are one task, and what a program printed is no request."""
    times = [member.turn.time for member in members]
    text, copies = Counter(member.text for member in members).most_common(1)[0]
    is_printed = bool(re.search(r"\s['\"`]", text)) and 2 * copies > len(members)
    sessions = len({member.turn.session for member in members})
    return sessions >= fewest and max(times) - min(times) > DAY and not is_printed


def _end_alike(one: _Clause, other: _Clause) -> bool:
    return one.forbids == other.forbids and one.words[-2:] == other.words[-2:]


def _habit(wording: _Clause, members: list[_Clause]) -> Habit:
    repeats = {one.turn.session: (one.turn.id, one.span[0], one.turn.time) for one in members}
    chore = "".join(chores_named(wording.text)[:1])
    return Habit(REQUEST, chore, len(repeats), wording.turn.id, wording.span, [*repeats.values()])


def _clauses(turn: Turn) -> Iterator[_Clause]:
    text = turn.text[:_READ]
    for begin, stop in own_spans(turn):  # of the whole message, since its end may mark a paste
        sentences = passages(typed := text[begin:stop])
        for number, (first, last) in enumerate(sentences):
            if is_under_prohibition(typed, sentences[: number + 1]):
                continue
            for start, end in _cut(text, begin + first, begin + last):
                words = tuple(terms.words(text[start:end]))
                fits = 2 <= len(set(words)) <= _MOST_WORDS and end - start <= _LONGEST
                if fits and "█" not in text[start:end]:
                    forbids = bool(_PROHIBITS.search(text, start, end))
                    yield _Clause(turn, (start, end), words, forbids)


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence's clauses. One that forbids stays whole, since its "not" may cover the rest."""
    while start < end:
        gap = _BREAK.search(text, start, end)
        if gap and _PROHIBITS.search(text, start, gap.start()):
            # After a comma comes what is wanted instead, unless it is the rest of a list.
            goes_on = len(gap[0].strip()) > 1 or _LAST_OF_LIST.search(text, gap.start(), end)
            gap = None if goes_on else gap
        stop = gap.start() if gap else end
        opener = _OPENER.match(text, start, stop)
        first = opener.end() if opener else start
        yield first, first + len(_CLOSER.sub("", text[first:stop]))
        start = gap.end() if gap else end


def _pairs(words: tuple[int, ...], steering: set[int]) -> set[tuple[int, int]]:
    return {
        (min(a, b), max(a, b))
        for (i, a), (j, b) in combinations(enumerate(words), 2)
        if j - i <= _NEARBY and a != b and not (a in steering and b in steering)
    }


def _is_request(clause: _Clause, is_english: bool) -> bool:
    """In another language its grammar is not known, so it must only not be a question."""
    # A slash command says how it is done by itself, and the others belong to one task.
    if clause.text.startswith("/") or clause.text.endswith(":") or "://" in clause.text:
        return False
    if _FOR_NOW.search(clause.text):
        return False
    if is_english:
        return bool(_ASKS.match(clause.text))
    return len(clause.text) > 12 and clause.turn.text[clause.span[1] :][:1] not in ("?", "？")


def _are_alike(one: _Clause, other: _Clause, weights: dict[int, float]) -> bool:
    """A request and its opposite share their words, and are never one habit."""
    ours, theirs = set(one.words), set(other.words)
    shared = sum(weights[word] for word in ours & theirs)
    return (
        one.forbids == other.forbids
        and shared >= _OF_WORDING * sum(weights[word] for word in ours)
        and shared >= _OF_REPEAT * sum(weights[word] for word in theirs)
    )


def _clarity(clauses: list[_Clause], number: int, group: set[int]) -> float:
    """The wording that most sessions bear out comes first, and a fuller one before a curt one."""
    clause = clauses[number]
    sessions = len({clauses[n].turn.session for n in group})
    support = Counter(word for n in group for word in set(clauses[n].words))
    borne_out = sum(support[word] / len(group) - 0.4 for word in set(clause.words))
    return log(max(sessions, 1)) + 0.3 * borne_out + 0.1 * log(len(clause.text))
