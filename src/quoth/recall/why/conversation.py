"""The exchanges of a session that produced a change, and the words in them that say why."""

from __future__ import annotations

import re
from functools import lru_cache
from math import log

from quoth.capture.checkpoint import excerpts
from quoth.capture.commits.steps import changed_by, is_same_file
from quoth.ledger.exchanges import Exchange, exchanges, tasks, with_subagents_in_place
from quoth.ledger.languages import read_both_ways
from quoth.ledger.store import commit_links, turns
from quoth.recall.sessions import key_sentences as key
from quoth.recall.sessions.session import is_side_remark, says_little, task_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Turn

ASKED, PROPOSED, REASON, TURNED_DOWN = "asked", "proposed", "reason", "turned down"
DELEGATED, REPORTED = "delegated", "reported"
_ASK_ROOM = 300
_REASON_ROOM = 420
_LOOK_BACK = 4  # exchanges, for the request that a "yes" goes back to
_LAST_REPLIES = 40
_SHORT_REPLY = 60
_FIRST = 0.3
_SPEAKS_OF = 0.8  # the weight of a name from the code, or of two words of the subject
_DELEGATES_WITHIN = 600  # seconds, from a parent's last turn to the task that it hands over
_POINTS_BACK = r"(?i)[^`/\n]{0,90}\b(?:this|that|it|these|those|them)\W*"
_EXPLAINS = (
    r"(?i)\b(?:because|so that|otherwise|root cause|the (?:issue|problem|bug|reason)|since)\b"
)
_REJECTS = (
    r"(?i)\b(?:instead of|rather than|decided against|ruled out|(?:didn't|did not|won't) work"
    r"|reverted|rolled back|not worth|overkill)\b"
)
_OBJECTS = r"(?i)^(?:no|nope|don't|do not|stop|wait|revert|undo)\b|\b(?:instead|rather than)\b"
_NARRATES = r"(?i)(?:now |first,? |next,? )?(?:let me|let's|i'll|i will|i need to|i'm going to)\b"


class Quote:
    """Part of a turn. `role` is what it does; ` … ` stands wherever words are left out."""

    def __init__(self, role: str, turn: Turn, text: str) -> None:
        self.role = role
        self.id = turn.id
        self.time = turn.time
        self.speaker = "plan" if turn.data.get("plan") else turn.kind
        self.text = text


class Focus:
    """What is asked about: some files, and weighted words that tell this change from others."""

    def __init__(
        self, files: Collection[str], *, about: str = "", names: str = "", symbol: str = ""
    ) -> None:
        self.files = files
        words = re.findall(r"[^\W_]{4,}", read_both_ways(about).casefold())
        self.words = dict.fromkeys(words[:20], 0.4)
        # Only a name that is plainly code's is sure to mean the same in a sentence.
        for name in re.findall(r"\w{4,60}", names)[:300]:
            is_code = "_" in name or not (name[1:].islower() or name.isdigit())
            self.words.setdefault(name.casefold(), 1.0 if is_code else 0.15)
        if symbol:
            self.words[symbol.casefold()] = 3.0

    def weight_in(self, text: str) -> float:
        lowered = text.casefold()
        return sum(weight for word, weight in self.words.items() if word in lowered)

    def changed_by(self, step: Turn) -> set[str]:
        changed = changed_by(step)
        return {path for one in changed for path in self.files if is_same_file(one, path)}


class Conversation:
    """One session, as the caller may read it."""

    def __init__(self, ctx: Context, circles: Sequence[int], session: str) -> None:
        self.turns = with_subagents_in_place(turns.session_turns(ctx.db, circles, session))
        self.exchanges = exchanges(self.turns)
        self.host = self.turns[0].meta.get("host") if self.turns else None
        self._places = {t.id: n for n, one in enumerate(self.exchanges) for t in one.turns}
        self._order = {turn.id: number for number, turn in enumerate(self.turns)}
        work = commit_links.of_sessions(ctx.db, circles, [session]).get(session)
        self._commits = work.commits if work else []
        self._edits: dict[tuple[str, ...], list[tuple[Turn, set[str]]]] = {}

    def edits(self, focus: Focus) -> list[tuple[Turn, set[str]]]:
        """Each step that changed some of these files, with which. `blame` asks at every block."""
        if (paths := tuple(focus.files)) not in self._edits:
            steps = (turn for turn in self.turns if turn.kind == "tool")
            self._edits[paths] = [(one, files) for one in steps if (files := focus.changed_by(one))]
        return self._edits[paths]

    def producing(self, turn: str, focus: Focus, *, squashed: bool = False) -> list[Exchange]:
        """The exchanges up to a turn that made the change, the most telling first.

        What an earlier commit took is left out, unless that was `squashed` into this one.
        """
        last, end = self._places[turn], self._order[turn]
        taken = [
            number
            for one in self._commits
            if (number := self._order.get(one.link.turn, end)) < end
            and (one.merged or not squashed)
            and not set(one.commit.files).isdisjoint(focus.files)
        ]
        start = max(taken, default=-1)
        scored: list[tuple[float, Exchange]] = []
        by_place: dict[int, list[set[str]]] = {}
        for step, files in self.edits(focus):
            if start < self._order[step.id] <= end and self._places[step.id] <= last:
                by_place.setdefault(self._places[step.id], []).append(files)
        for place, edits in sorted(by_place.items()):
            exchange, size = self.exchanges[place], len(set().union(*edits)) + log(len(edits))
            lead = 0 if scored else _FIRST  # those after it are often its review
            scored.append((log(1 + size) + lead + _said_of(exchange, focus), exchange))
        if not scored:  # the shell made the change, or a subagent did
            recent = self.exchanges[max(last - _LOOK_BACK, 0) : last + 1]
            scored = [
                (_said_of(one, focus) + 0.1 * place, one)
                for place, one in enumerate(recent)
                if self._order[one.turns[0].id] > start or one is recent[-1]
            ]
        return [exchange for _, exchange in sorted(scored, key=lambda pair: -pair[0])]

    @property
    def has_own_turns(self) -> bool:
        """A host may start a session only to hand it to one subagent, as for a review."""
        return any("subagent" not in turn.meta for turn in self.turns)

    def holding(self, turn: str) -> Exchange:
        return self.exchanges[self._places[turn]]

    def task_of(self, turn: str) -> Exchange | None:
        """The subagent's task in which a turn was taken, if a subagent took it."""
        if not (subagent := self.turns[self._order[turn]].meta.get("subagent")):
            return None
        own = tasks(one for one in self.turns if one.meta.get("subagent") == subagent)
        return next(task for task in own if any(one.id == turn for one in task.turns))

    def delegating(self, task: Exchange) -> Exchange | None:
        """The exchange in which the parent handed over a task, unless that part was not kept."""
        first = task.turns[0]
        exchange = self.holding(first.id)
        own = [turn for turn in exchange.turns if "subagent" not in turn.meta]
        return exchange if own and own[-1].time > first.time - _DELEGATES_WITHIN else None

    def quotes(self, exchange: Exchange, focus: Focus, step: str) -> list[Quote]:
        """What was asked, the reason that was given, and what was turned down.

        `step` is the turn that ties the session to the change.
        """
        place = self._places[exchange.turns[0].id]
        remark = exchange.prompt if is_side_remark(self.exchanges, place) else None
        thread = self._thread(task_place(self.exchanges, place) if remark else place)
        exchange = self._own_part(exchange, focus, step)
        prompts = [one.prompt for one in thread if one.prompt]
        found = [_asked(prompt, focus) for prompt in prompts[:1]]
        if thread[1:]:
            if proposal := key.conclusion_of(thread[-2]):
                found.append(Quote(PROPOSED, proposal, _telling(proposal, focus, _ASK_ROOM)[1]))
            found += [_asked(prompt, focus) for prompt in prompts[1:][-1:]]
        if not remark:
            thread.pop()
        elif self._commits_between(remark.id, step):  # it was about earlier work
            exchange.turns.remove(remark)
        else:
            found.append(_asked(remark, focus))
        thread.append(exchange)
        conclusion = key.conclusion_of(exchange)
        told = [
            (*_telling(reply, focus, _REASON_ROOM), reply)
            for reply in exchange.replies[-_LAST_REPLIES:]
        ]
        if told := [one for one in told if one[1]]:
            _, text, reply = max(told, key=lambda one: one[0] + (one[2] is conclusion))
            found.append(Quote(REASON, reply, text))
        found = [quote for quote in found if quote.text]
        return found + _turned_down(thread, focus, "\n".join(quote.text for quote in found))

    def _own_part(self, exchange: Exchange, focus: Focus, step: str) -> Exchange:
        """An exchange without what was said around its commits of other files.

        Left to itself, an agent makes one commit after another and explains each in turn.
        """
        order, at = self._order, self._order[step]
        others = [
            order[one.link.turn]
            for one in self._commits
            if one.link.turn in order and set(one.commit.files).isdisjoint(focus.files)
        ]
        edits = [(order[one.id], one) for one in exchange.steps if changed_by(one)]
        began = next((number for number, one in edits if focus.changed_by(one)), -1)
        start = max((number for number in others if number < min(began, at)), default=-1)
        goes_on = edits and at < edits[-1][0] and any(at < number for number in others)
        conclusion = key.conclusion_of(exchange)
        sums_up = conclusion and focus.weight_in(conclusion.text) >= _SPEAKS_OF
        part = Exchange(exchange.turns[0])
        part.turns += [
            turn
            for turn in exchange.turns[1:]
            if start < order[turn.id]
            and (order[turn.id] <= at or not goes_on or (turn is conclusion and sums_up))
        ]
        return part

    def _commits_between(self, first: str, last: str) -> bool:
        steps = self.turns[self._order[first] : self._order[last]]
        committing = {one.link.turn for one in self._commits}
        return any(step.id in committing or step.data.get("commits") for step in steps)

    def _thread(self, last: int) -> list[Exchange]:
        """The exchange at a place, after those without which its prompt means nothing."""
        first = last
        while first > max(last - _LOOK_BACK, 0) and _leans(self.exchanges[first]):
            first -= 1
        return self.exchanges[task_place(self.exchanges, first) : last + 1]


def quotes_of_task(task: Exchange, focus: Focus) -> list[Quote]:
    """What a subagent was told to do, and what it reported."""
    replies = task.replies[-1:]
    found = [Quote(REPORTED, one, _telling(one, focus, _REASON_ROOM)[1]) for one in replies]
    if given := task.prompt:
        found.insert(0, Quote(DELEGATED, given, excerpts.request_of(given.text, _ASK_ROOM)[0]))
    return [quote for quote in found if quote.text]


def explanation_of(name: str, replies: Sequence[Turn]) -> tuple[Turn, Quote] | None:
    """The sentence among some replies that names a symbol and best gives a reason, if any does."""
    named = re.compile(rf"(?a)(?<!\w){re.escape(name)}(?!\w)")
    found = [
        (sentence.worth, reply, key.excerpt_of(reply.text, [sentence]))
        for reply in replies
        if named.search(reply.text)
        for sentence in key.key_sentences(reply.text)
        if named.search(sentence.text)
        and (re.search(_EXPLAINS, sentence.text) or re.search(_REJECTS, sentence.text))
    ]
    if not found:
        return None
    _, reply, text = max(found, key=lambda one: one[0])
    return reply, Quote(REASON, reply, text)


def _leans(exchange: Exchange) -> bool:
    if not (prompt := exchange.prompt) or prompt.data.get("slash"):
        return False
    answers = (
        r"(?i)(?:y(?:es|eah|ep)?|ok(?:ay)?|sure|option|both|do|go|let'?s (?:do|go)|[a-d1-4])\b"
    )
    if re.fullmatch(_POINTS_BACK, prompt.text):
        return True
    is_short = len(prompt.text) <= _SHORT_REPLY
    return says_little(prompt.text) or (is_short and bool(re.match(answers, prompt.text)))


def _said_of(exchange: Exchange, focus: Focus) -> float:
    said = [turn.text for turn in exchange.turns if turn.kind != "tool"]
    return min(focus.weight_in("\n".join(said)), 6) / 2


def _asked(prompt: Turn, focus: Focus) -> Quote:
    if not prompt.data.get("plan"):
        return Quote(ASKED, prompt, excerpts.request_of(prompt.text, _ASK_ROOM)[0])
    title = re.search(r"(?m)^# +(.+)", prompt.text)
    parts = [title[1][:120] if title else "", _telling(prompt, focus, _REASON_ROOM)[1]]
    return Quote(ASKED, prompt, " … ".join(filter(None, parts)))


def _telling(turn: Turn, focus: Focus, room: int) -> tuple[float, str]:
    """How much a turn explains, and those of its sentences that do and that fit the room."""
    scored = [
        (worth + min(focus.weight_in(sentence.text), 2), sentence)
        for worth, sentence in _explaining(turn.text)
    ]
    scored.sort(key=lambda pair: -pair[0])
    chosen: list[key.Sentence] = []
    for worth, sentence in scored[:6]:
        is_worth_it = not chosen or worth > scored[0][0] - 2
        if is_worth_it and len(key.excerpt_of(turn.text, [*chosen, sentence])) <= room:
            chosen.append(sentence)
    if not chosen:
        return -5, turn.text if len(turn.text) <= room else ""
    return scored[0][0], key.excerpt_of(turn.text, chosen)


@lru_cache(256)  # the blocks of a file mostly come from the same few replies
def _explaining(text: str) -> list[tuple[float, key.Sentence]]:
    """A reply's sentences, with how much each explains whatever is asked about."""
    return [
        (
            sentence.worth
            + (1 if re.search(_EXPLAINS, sentence.text) else 0)
            - (1.5 if re.match(_NARRATES, sentence.text) else 0),
            sentence,
        )
        for sentence in key.key_sentences(text)
    ]


def _turned_down(thread: Sequence[Exchange], focus: Focus, shown: str) -> list[Quote]:
    """The user's objection, and an option that the agent set aside."""
    found, aside = [], []
    for turn in (turn for exchange in thread for turn in exchange.turns):
        if turn.kind == "user" and len(turn.text) <= _ASK_ROOM and re.search(_OBJECTS, turn.text):
            found += [] if turn.text in shown else [Quote(TURNED_DOWN, turn, turn.text)]
        elif turn.kind == "assistant" and re.search(_REJECTS, turn.text):
            aside += [
                Quote(TURNED_DOWN, turn, key.excerpt_of(turn.text, [sentence]))
                for sentence in key.key_sentences(turn.text)
                if re.search(_REJECTS, sentence.text) and sentence.text not in shown
            ]
    apt = [quote for quote in aside if focus.weight_in(quote.text) >= _SPEAKS_OF]
    return found[-1:] + sorted(apt, key=lambda quote: focus.weight_in(quote.text))[-1:]
