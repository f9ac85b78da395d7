"""The signals by which a sentence is judged: how well it fits what a session is doing now."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from quoth.ledger.exchanges import Exchange
from quoth.recall.embedding import Floats
from quoth.recall.hints import terms
from quoth.recall.hints.digests import TRAITS, fields_of
from quoth.recall.hints.index import HintIndex, Ints

CANDIDATES = 300
RECENT_EXCHANGES = 4
ACTIONS = ("read", "edit", "shell", "search")

_FADING = 0.7  # of a session's own exchanges, each earlier one counts this much
_READ_OF_PROMPT = 3000
_READ_OF_STEP = 1500
_FEWEST = 25  # in a small history, no word is yet known to be common
_TRUNKS = ("", "main", "master", "trunk", "HEAD")
_FIELDS = ("words", "asked", "ran", "pairs", "keys", "files", "edited")
_SENTENCE_FIELDS = {"words": terms.WORD, "pairs": terms.PAIR, "files": terms.FILE}

# The first ranking, which only picks the candidates that the fitted model then judges.
_FIRST = {
    "prompt": {"words": 1, "sentence words": 0.7, "keys": 0.4, "files": 0.2},
    "session": {"words": 0.7, "sentence words": 0.3, "files": 0.4, "keys": 0.2},
    "steps": {"words": 0.7, "sentence words": 0.5, "files": 0.6, "keys": 0.3},
    "output": {"words": 0.5, "sentence pairs": 0.3, "keys": 0.5},
}


class Match(NamedTuple):
    """How well each exchange, and each sentence, matches one cue, in each field."""

    of_exchanges: dict[str, Floats]
    of_sentences: dict[str, Floats]
    shared_words: Floats  # for each sentence, how many of its words the cue has


class Situation:
    """What a session is doing: a prompt, the exchanges before it, and the steps taken since.

    It holds terms and a vector, and none of the text.
    """

    def __init__(
        self,
        session: str,
        prompt: str,
        vector: Floats | None,
        earlier: Sequence[Exchange],
        branch: str | None,
        since: float = 0,
    ) -> None:
        prompt = prompt[:_READ_OF_PROMPT]
        self.session = session
        self.since = since  # its own exchanges from before then were compacted away
        self.vector = vector
        self.branch = None if (branch or "") in _TRUNKS else branch
        self.cues: dict[str, Mapping[int, float]] = {
            "prompt": terms.cue_of(prompt),
            "session": _session_cue(earlier, self.branch),
        }
        self.facts = {
            "prompt length now": log1p(len(prompt)),
            "prompt words now": log1p(len(set(terms.words(prompt)))),
            "asks": float("?" in prompt[:600] or "？" in prompt[:600]),
            "opens session": float(not earlier),
            "on a branch": float(bool(self.branch)),
        }
        self.steps = 0
        self._done: Counter[int] = Counter()
        self._outputs: list[Counter[int]] = []
        self.matches: dict[str, Match] = {}  # by cue, while the index has the same rows
        self.cosines: Floats | None = None
        self.matched_in: object = None

    def add_step(
        self, action: str, text: str, paths: Sequence[str], output: str, failed: bool
    ) -> None:
        self._done += terms.cue_of(text[:_READ_OF_STEP], paths)
        self.cues["steps"] = self._done
        self.matches.pop("steps", None)
        if output or "output" not in self.cues:
            # What was run is at the start of an output, and what went wrong at its end.
            half = _READ_OF_STEP // 2
            ends = f"{output[:half]}\n{output[half:][-half:]}"
            self._outputs = [*self._outputs[-2:], terms.cue_of(ends)]
            self.cues["output"] = sum(self._outputs, Counter())
            self.matches.pop("output", None)
        self.facts |= {f"at {name}": float(name == action) for name in ACTIONS}
        self.facts |= {"failed": float(failed), "steps taken": log1p(self.steps)}
        self.steps += 1


def _session_cue(earlier: Sequence[Exchange], branch: str | None) -> dict[int, float]:
    cue: dict[int, float] = dict.fromkeys(terms.words(branch or ""), 1.0)
    for back, exchange in enumerate(reversed(earlier[-RECENT_EXCHANGES:])):
        fields = fields_of(exchange)
        for term in {*fields[terms.WORD], *fields[terms.KEY], *fields[terms.FILE]}:
            cue[term] = cue.get(term, 0) + _FADING**back
    return cue


def signals(index: HintIndex, now: Situation, time: float) -> tuple[Ints, dict[str, Floats]]:
    """The candidates among the sentences that it lacks, and each signal's value for each."""
    is_own = index.sessions == index.session_numbers.get(now.session, -1)
    allowed = index.present & ~(is_own & (index.times >= now.since))
    open_rows = np.flatnonzero(allowed[index.exchange_of])
    if not len(open_rows):
        return open_rows, {}
    if now.matched_in is not index.ids:
        now.matches, now.cosines, now.matched_in = {}, None, index.ids
    for name, cue in now.cues.items():
        if name not in now.matches:
            now.matches[name] = _match(index, cue, allowed)
    if now.vector is not None and now.cosines is None and index.compares(now.vector):
        now.cosines = index.cosines(now.vector) * allowed[index.exchange_of]
    standing = _standing(index, allowed, now.branch, time)

    first = _first_ranking(index, now, standing)[open_rows]
    rows = open_rows[np.argpartition(-first, min(CANDIDATES, len(first) - 1))[:CANDIDATES]]
    exchanges = index.exchange_of[rows]
    found = {name: values[exchanges] for name, values in standing.items()}
    found |= zip(TRAITS, index.sentences["traits"][rows].astype(np.float32).T, strict=True)

    def add(name: str, values: Floats, at: Ints) -> None:
        found[name] = values[at]
        found[f"{name}, of the best"] = found[name] / max(values.max(), 1e-3)

    for cue_name, match in now.matches.items():
        for field, values in match.of_exchanges.items():
            add(f"{cue_name} {field}", values, exchanges)
        for field, values in match.of_sentences.items():
            add(f"{cue_name} {field}", values, rows)
        by_session = _highest(match.of_exchanges["words"], index.sessions)
        add(f"{cue_name} session words", by_session, index.sessions[exchanges])
    if now.cosines is not None:
        count, of = len(index.ids), index.exchange_of
        sizes = np.bincount(of, minlength=count).clip(1)
        mean = (np.bincount(of, now.cosines, count) / sizes).astype(np.float32)
        add("meaning", now.cosines, rows)
        add("meaning of exchange", mean, exchanges)
        asked = _highest(now.cosines[index.is_users], of[index.is_users], count)
        add("meaning of prompt", asked, exchanges)
        add("meaning of session", _highest(mean, index.sessions), index.sessions[exchanges])
    # A sentence that only says the prompt again fits it best, and adds nothing.
    words = np.exp(found["length"]) / 9
    found["echo"] = (now.matches["prompt"].shared_words[rows] / words).clip(0, 1)
    found["user's echo"] = found["echo"] * found["user"]
    facts = now.facts | {"history": log(len(open_rows))}
    found |= {name: np.full(len(rows), value, np.float32) for name, value in facts.items()}
    return rows, found | _combined(found, index.sessions[exchanges])


def _combined(found: Mapping[str, Floats], sessions: Ints) -> dict[str, Floats]:
    """Signals that matter only together. What was pushed last week is no news at today's push."""
    user, agent, echo = found["user"], 1 - found["user"], found["echo"]
    elsewhere = 1 - found["same branch"]
    old = agent * found["age"] * elsewhere
    routine = log1p(len(set(sessions[user * echo >= 0.5].tolist())))
    combined = {
        "routine": np.full(len(user), routine),
        "old": old,
        "old at a routine": old * routine,
        "old at a long prompt": old * found["prompt words now"],
        "old report": old * found["report"],
        "old opening": old * found["first"],
        "other work": agent * elsewhere * found["on a branch"],
        "all echo": user * echo >= 0.7,
    }
    if "steps taken" in found:
        concluded = agent * (1 - found["in passing"]) * (1 - found["aside"]) * (1 - found["report"])
        at_file = (found["at read"] + found["at edit"]) * (found["steps sentence files"] > 0)
        combined["output repeats it"] = concluded * (found["output sentence pairs"] > 1)
        combined["steps files, a cause"] = concluded * found["cause"] * at_file
    return {name: values.astype(np.float32) for name, values in combined.items()}


def _match(index: HintIndex, cue: Mapping[int, float], allowed: np.ndarray) -> Match:
    given = np.fromiter(cue, np.uint32, len(cue))
    counts = np.fromiter(cue.values(), np.float32, len(cue))
    is_word, is_file = given & 7 == terms.WORD, given & 7 == terms.FILE
    words, edited = given[is_word], given[is_file] - terms.FILE + terms.EDITED
    wanted = np.concatenate([given, words | terms.ASKED, words | terms.RAN, edited])
    counts = np.concatenate([counts, counts[is_word], counts[is_word], counts[is_file]])
    fields = (wanted & 7).astype(np.intp)

    which, owners, held = index.terms.find(wanted)
    holders = np.bincount(which, allowed[owners], len(wanted))
    among = max(int(allowed.sum()), _FEWEST)
    rarity = np.log1p((among - holders + 0.5) / (holders + 0.5)) / log(among) * (holders > 0)
    weights = (rarity * 2 * counts / (counts + 1)) ** 2
    # So that a long prompt's many words do not add up to more than a short one's few.
    weights /= np.sqrt(np.bincount(fields, weights, 8) + 1)[fields]

    count = len(allowed)
    sums = np.bincount(fields[which] * count + owners, weights[which] * held, 8 * count)
    by_field = (sums.reshape(8, count) * allowed).astype(np.float32)
    which, owners, held = index.sentence_terms.find(given)
    held = held * allowed[index.exchange_of[owners]]
    count, of_sentences = len(index.sentences), {}
    for name, field in _SENTENCE_FIELDS.items():
        some = fields[which] == field
        scores = np.bincount(owners[some], (weights[which] * held)[some], count)
        of_sentences[f"sentence {name}"] = scores.astype(np.float32)
    shared = np.bincount(owners[fields[which] == terms.WORD], minlength=count).astype(np.float32)
    return Match(dict(zip(_FIELDS, by_field, strict=False)), of_sentences, shared)


def _standing(
    index: HintIndex, allowed: np.ndarray, branch: str | None, time: float
) -> dict[str, Floats]:
    """How recent each exchange is, and whether it is of this branch.

    Ages are counted from the project's latest work, so that a holiday changes nothing.
    """
    times = np.where(allowed, index.times, 0)
    ends = _highest(times, index.sessions)
    pause = max(time - times.max() - 86_400, 0)
    on_branch = np.zeros(len(times))
    if branch:
        on_branch[
            index.terms.find(np.array([terms.hashed(branch, terms.BRANCH)], np.uint32))[1]
        ] = 1
    found = {
        "age": np.log1p((time - pause - times).clip(0) / 3600),
        "sessions since": np.log1p(np.argsort(np.argsort(-ends)))[index.sessions],
        "exchanges since": np.log1p(np.argsort(np.argsort(-times))),
        "ends session": times == ends[index.sessions],
        "same branch": on_branch,
    }
    return {name: values.astype(np.float32) for name, values in found.items()}


def _first_ranking(index: HintIndex, now: Situation, standing: dict[str, Floats]) -> Floats:
    whole = 0.7 * standing["same branch"] - 0.25 * standing["sessions since"]
    whole -= 0.08 * standing["age"]
    each = 0.5 * index.is_users - 0.2 * index.sentences["traits"][:, TRAITS.index("place")]
    if now.cosines is not None:
        each += 4 * now.cosines
    for cue, match in now.matches.items():
        for field, weight in _FIRST[cue].items():
            is_own = field in match.of_sentences
            values = match.of_sentences[field] if is_own else match.of_exchanges[field]
            total = each if is_own else whole
            total += weight / max(values.max(), 1e-3) * values
    return np.asarray(each + whole[index.exchange_of], np.float32)


def _highest(values: np.ndarray, groups: Ints, count: int = 0) -> np.ndarray:
    highest = np.zeros(count or groups.max() + 1, values.dtype)
    np.maximum.at(highest, groups, values)
    return highest
