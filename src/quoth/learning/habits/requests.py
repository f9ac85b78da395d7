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

from quoth.hosts.transcripts.authorship import own_spans
from quoth.learning.chores import chores_asked, chores_meant
from quoth.ledger.languages import FORBIDS
from quoth.ledger.records import Turn
from quoth.ledger.store.habits import REQUEST, Habit
from quoth.ledger.text import Span, is_under_prohibition, passages
from quoth.ledger.times import DAY
from quoth.recall.hints import terms

FEWEST_SESSIONS = 3
# Among hundreds of sessions, anything comes up three times. So a habit needs this share of them
# all, or of those that use its rarest word.
_OF_ALL, _OF_ITS_SUBJECT = 0.04, 0.3

_READ = 1500  # characters of a message; past that, it is mostly a task's description
_LONGEST = 160
_MOST_WORDS = 10
# The share of its weight that a habit's wording, and a repeat of it, must have in common.
_OF_WORDING, _OF_REPEAT = 0.65, 0.3
_NEARBY = 3
_OF_ITS_CHORE = 0.15  # of the sessions that ask for a chore; fewer, and it is one kind of it
_BREAK = re.compile(
    r"[,;，、；]\s*|\s+[-–—]\s+|\s+(?:and(?: then| also)?|then|but|und|puis|et|y|e|и)\s+|\n", re.I
)
_OPENER = re.compile(
    r"(?i)(?:\W|\d[.)]|(?:ok(?:ay)?|yes|yeah|yep|sure|great|cool|so|now|also|and|then|please|just"
    r"|maybe|(?:can|could|should) (?:you|we)|(?:you|we) (?:can|could|should|need to)|let'?s"
    r"|go ahead and|(?:remember|(?:i'd like|i want)(?: you)?) to)\b)*(?=[\w/`])"
)
_CLOSER = re.compile(r"(?i)(?: (?:too|then|now|please|again))?[ .!?。！？]*$")
_PROHIBITS = re.compile(
    rf"(?i)\b(?:not?|never|without|stop|avoid|ohne|sans|sem|sin|без)\b|n['’]?t\b|{FORBIDS}"
    r"|[せさ]ず|不用|(?<![分特区类级识])别|지 ?마|말고"
)
_LAST_OF_LIST = re.compile(r"(?i)\s(?:n?or|oder|noch|ou|ni|или|ни)\s")
_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|you|this|that|and|with|can|it|we|to)\b")
_ASKS = re.compile(
    r"(?i)(?:add|address|always|answer|ask|avoid|be|bump|check|clean|commit|create|delete|deploy"
    r"|dispatch|do(?! (?:we|you|i|they)\b)|document|don'?t|draft|ensure|explain|ff|file|follow"
    r"|format|give|include|keep|launch|leave|link|log|make|mention|never|no|only|open|post"
    r"|prefer|push|put|rebase|remove|reply|resolve|respond|reuse|review|run|show|sign|skip|spawn"
    r"|split|squash|stick|update|use|using|verify|wait|write)\b"
)
# In Japanese and Korean, a request is known by its ending.
_ENDS_AS_REQUEST = re.compile(
    r"(?:[てで](?:ね|よ|ください|下さい|ほしい|欲しい|くれ|くれる|もらえる)?|お願い(?:します)?|こと|ように"
    r"|[よこそおろ]う|줘|세요|십시오|해|자|라|것)$"
)
_HAS_ENDINGS = re.compile("[ぁ-ん가-힣]")
# An order for the moment. "Don't commit" would mislead at the next request for a commit.
# A number points at one item or version, unless it is a measure.
_FOR_NOW = re.compile(
    r"(?i)^do(?:n'?t| not) (?:commit|push|merge)(?: it| this| anything)?(?:$| but| and| until)"
    r"|\b(?:yet|again|for now|current|two|three)\b"
    r"|\b\d+\b(?![ -]?(?:%|(?:char(?:acter)?|col(?:umn)?|space|line|word|second)s?\b))"
)
_POINTS = re.compile(r"(?i)\b(?:now|some|more|here|these|those)\b")  # at the work in hand
# A clause of only these words steers the work in hand, and tells nothing of how it is wanted.
_STEERING = (
    "add address again ahead all another branch change changes check code comment comments commit"
    " continue create do done everything file first fix fixes go going good great issue issues"
    " keep latest let lets local look looks main make merge need new next now ok one open pr push"
    " remove review run see thanks them things think try update want work yes"
    " 全部 対応 確認 変更 修正 更新 作成 実行 削除 続 見 直 作 出 消 切 新 願"
    " コミット プッシュ ブランチ マージ レビュー コード コメント ファイル"
    " 继续 确认 修改 修复 检查 提交 推送 代码 分支 合并 一下 问题"
    " 계속 확인 수정 변경 커밋 푸시 코드 리뷰 브랜 진행 해줘"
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
    # A question or a remark in the same words is no repeat of a request.
    clauses = [c for c in every if _is_request(c, is_english) and not steering.issuperset(c.words)]
    by_pair: dict[tuple[int, int], set[int]] = defaultdict(set)
    for number, clause in enumerate(clauses):
        for pair in _pairs(clause.words, steering):
            by_pair[pair].add(number)

    groups = {}
    for number, clause in enumerate(clauses):
        near = set().union(*(by_pair[pair] for pair in _pairs(clause.words, steering)))
        groups[number] = {n for n in near if _are_alike(clause, clauses[n], weights)}
    users = Counter(word for _, word in {(c.turn.session, w) for c in every for w in c.words})
    often = _OF_ALL * len({turn.session for turn in said})
    kept: dict[int, list[_Clause]] = {}  # by the clause that words it
    taken: set[int] = set()
    for number in sorted(groups, key=lambda n: -_clarity(clauses, n, groups[n])):
        members = [clauses[n] for n in sorted(groups[number] - taken)]
        rarest = min(users[word] for word in clauses[number].words)
        fewest = max(FEWEST_SESSIONS, min(often, _OF_ITS_SUBJECT * rarest))
        if 2 * len(members) > len(groups[number]) and _recurs(members, fewest):
            taken |= groups[number]
            # "Delete stale branches" and "clean up stale branches" are one habit.
            twins = (n for n in kept if _end_alike(clauses[n], clauses[number]))
            kept.setdefault(next(twins, number), []).extend(members)
    asking = Counter(
        chore for _, chore in {(c.turn.session, one) for c in every for one in chores_asked(c.text)}
    )
    return [_habit(_fullest(clauses[n], members), members, asking) for n, members in kept.items()]


def _recurs(members: list[_Clause], fewest: float) -> bool:
    """Several sessions on one day are one task, and what a program printed is no request."""
    times = [member.turn.time for member in members]
    text, copies = Counter(member.text for member in members).most_common(1)[0]
    is_printed = bool(re.search(r"\s['\"`]", text)) and 2 * copies > len(members)
    sessions = len({member.turn.session for member in members})
    return sessions >= fewest and max(times) - min(times) > DAY and not is_printed


def _end_alike(one: _Clause, other: _Clause) -> bool:
    return one.forbids == other.forbids and one.words[-2:] == other.words[-2:]


def _fullest(wording: _Clause, members: list[_Clause]) -> _Clause:
    """The repeat that also has what most of their messages add, such as which project to use."""
    near = (m.turn.text[m.span[0] : m.span[1] + _LONGEST // 2] for m in members)
    support = Counter(word for text in near for word in set(terms.words(text)))

    def borne_out(clause: _Clause) -> float:
        return sum(support[word] / len(members) - 0.45 for word in set(clause.words))

    fuller = (m for m in members if borne_out(m) > borne_out(wording) + 0.2)
    return max(fuller, key=borne_out, default=wording)


def _habit(wording: _Clause, members: list[_Clause], asking: Counter[str]) -> Habit:
    """`asking` has the number of sessions that asked for each chore."""
    repeats = {one.turn.session: (one.turn.id, one.span[0], one.turn.time) for one in members}
    chores = [c for c in chores_meant(wording.text) if len(repeats) >= _OF_ITS_CHORE * asking[c]]
    chore = "".join(chores[:1])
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
    """In a language whose grammar is not known, it must only not be a question."""
    # A slash command says how it is done by itself, and the others belong to one task.
    if clause.text.startswith("/") or clause.text.endswith(":") or "://" in clause.text:
        return False
    if _FOR_NOW.search(clause.text):
        return False
    if is_english:
        return bool(_ASKS.match(clause.text))
    if _HAS_ENDINGS.search(clause.text):
        return bool(_ENDS_AS_REQUEST.search(clause.text))
    is_name = clause.text.isascii() and " " not in clause.text
    is_question = clause.turn.text[clause.span[1] :][:1] in ("?", "？") or clause.text[-1] == "吗"
    return terms.length(clause.text) > 12 and not (is_name or is_question)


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
    borne_out -= len(_POINTS.findall(clause.text))
    return log(max(sessions, 1)) + 0.3 * borne_out + 0.1 * log(len(clause.text))
