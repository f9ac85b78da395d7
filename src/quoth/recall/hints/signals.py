"""The signals by which a sentence is judged: how well it fits what a session is doing now."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from quoth.ledger.exchanges import Exchange
from quoth.recall.embedding import Floats, unit
from quoth.recall.hints import terms
from quoth.recall.hints.classifier import CLASSES, classify
from quoth.recall.hints.digests import TRAITS, fields_of
from quoth.recall.hints.index import HintIndex, Ints

CANDIDATES = 300
RECENT_EXCHANGES = 4
ACTIONS = ("read", "edit", "shell", "search")

_FADING = 0.7  # of a session's own exchanges, each earlier one counts this much
_READ_OF_PROMPT = 3000
_READ_OF_STEP = 1500
_FEWEST = 25  # in a small history, no word is yet known to be common
_SAMPLED = 400  # sentences, whose mean stands for what the whole project is about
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
_FIRST_BY_MEANING = {"meaning": 3, "topic": 2}


class Match:
    """How well each exchange, and each sentence, matches one cue: the signals, by name.

    It is kept while its cue stays the same, so a tool call works out only what it has changed.
    """

    def __init__(
        self,
        of_exchanges: dict[str, Floats],
        of_sentences: dict[str, Floats],
        overlap: dict[str, Floats] | None = None,
    ) -> None:
        self.of_exchanges = of_exchanges
        self.of_sentences = of_sentences
        self.overlap = overlap or {}  # of each sentence with a prompt
        every = of_exchanges | of_sentences
        self.best = {name: max(values.max(), 1e-3) for name, values in every.items()}


class _Standing(NamedTuple):
    """What holds for a session whatever its cue, while the index has the same rows."""

    allowed: np.ndarray  # of the exchanges
    open: np.ndarray  # the same for the sentences
    open_rows: Ints
    signals: dict[str, Floats]  # of the exchanges
    neighbours: tuple[
        Ints, Ints
    ]  # of each exchange: the one before and after in its session, or -1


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
            "prompt length now": log1p(terms.length(prompt)),
            "prompt words now": log1p(len(set(terms.words(prompt)))),
            "asks": float("?" in prompt[:600] or "？" in prompt[:600]),
            "opens session": float(not earlier),
            "on a branch": float(bool(self.branch)),
        }
        chances = classify(prompt, is_users=True).tolist()
        self.facts |= {f"{name} now": chance for name, chance in zip(CLASSES, chances, strict=True)}
        self.facts["steers"] = 1 - sum(chances)
        self.steps = 0
        self._done: Counter[int] = Counter()
        self._outputs: list[Counter[int]] = []
        self.matches: dict[str, Match] = {}  # by cue, while the index has the same rows
        self.firsts: dict[str, Floats] = {}  # and what each adds to the first ranking
        self.standing: _Standing | None = None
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


def signals(index: HintIndex, now: Situation) -> tuple[Ints, dict[str, Floats]]:
    """The candidates among the sentences that it lacks, and each signal's value for each."""
    if not now.standing or now.matched_in is not index.present:
        now.standing, now.matches, now.matched_in = _standing(index, now), {}, index.present
    standing, open_rows = now.standing, now.standing.open_rows
    if not len(open_rows):
        return open_rows, {}
    if now.vector is not None and "meaning" not in now.matches and index.compares(now.vector):
        topic, now.facts["keeps topic"] = _topic(index, now.vector, now.session, open_rows)
        for name, vector in (("meaning", now.vector), ("topic", topic)):
            now.matches[name] = _meaning(index, name, vector, standing)
            now.firsts[name] = _FIRST_BY_MEANING[name] * now.matches[name].of_sentences[name]
    for name, cue in now.cues.items():
        if name not in now.matches:
            now.matches[name] = _match(index, name, cue, standing)
            now.firsts[name] = _first_ranking(index, name, now.matches[name])

    of_exchanges = standing.signals
    whole = 0.7 * of_exchanges["same branch"] - 0.25 * of_exchanges["sessions since"]
    first = (whole - 0.08 * of_exchanges["age"])[index.exchange_of]
    for name in now.matches:
        first += now.firsts[name]
    first = first[open_rows]
    rows = open_rows[np.argpartition(-first, min(CANDIDATES, len(first) - 1))[:CANDIDATES]]
    exchanges = index.exchange_of[rows]
    found = {name: values[exchanges] for name, values in of_exchanges.items()}
    found |= zip(TRAITS, index.sentences["traits"][rows].astype(np.float32).T, strict=True)
    for match in now.matches.values():
        for signals, at in ((match.of_exchanges, exchanges), (match.of_sentences, rows)):
            for name, values in signals.items():
                found[name] = values[at]
                found[f"{name}, of the best"] = found[name] / match.best[name]
    # A sentence that only says the prompt again fits it best, and adds nothing.
    words = found.pop("terms")
    found |= {name: values[rows] for name, values in now.matches["prompt"].overlap.items()}
    found["echo"] = (found.pop("shared words") / words).clip(0, 1)
    found["copy"] = (found.pop("shared pairs") / words).clip(0, 1)
    found["user's echo"] = found["echo"] * found["user"]
    found |= _thread(index, now.matches, standing, exchanges)
    columns = np.array(list(now.facts.values()), np.float32)[:, None].repeat(len(rows), 1)
    found |= zip(now.facts, columns, strict=True)
    return rows, found | _combined(found, index.sessions[exchanges])


def _thread(
    index: HintIndex, matches: Mapping[str, Match], standing: _Standing, exchanges: Ints
) -> dict[str, Floats]:
    """How well the talk around each of these exchanges fits. A lone match is often chance."""
    fit = np.zeros(len(index.ids), np.float32)
    for cue in matches.keys() & {"prompt", "session", "steps"}:
        words = f"{cue} words"
        fit += _FIRST[cue]["words"] / matches[cue].best[words] * matches[cue].of_exchanges[words]
    if "topic" in matches:
        fit += 3 * matches["topic"].of_exchanges["topic of exchange"]
    by_session = np.bincount(index.sessions, np.expm1(2 * fit.clip(0)))
    before, after = (np.append(fit, 0)[rows[exchanges]] for rows in standing.neighbours)
    share = by_session[index.sessions[exchanges]] / (by_session.sum() + 1e-3)
    found = {"thread before": before, "thread after": after, "thread share": share}
    return {name: values.astype(np.float32) for name, values in found.items()}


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
        "substance": np.log(found["preference"] + found["knowledge"] + found["record"] + 0.02),
        "agent, at steering": agent * found["steers"],
        "request, at steering": user * found["steers"] * (1 - found["preference"]),
        "knowledge, asked": found["knowledge"] * found["asks"],
        "old at an opening": found["opens session"] * found["sessions since"],
        **{f"old {name}": found[name] * found["age"] for name in ("knowledge", "record", "state")},
    }
    if "meaning" in found:
        combined["knowledge, on the topic"] = found["knowledge"] * found["topic"]
        combined["user, alike"] = user * found["meaning"]
        combined["user, much alike"] = user * (found["meaning"] > 0.65)
    if "steps taken" in found:
        concluded = agent * (1 - found["in passing"]) * (1 - found["aside"]) * (1 - found["report"])
        at_file = (found["at read"] + found["at edit"]) * (found["steps sentence files"] > 0)
        combined["output repeats it"] = concluded * (found["output sentence pairs"] > 1)
        combined["steps files, a cause"] = concluded * found["cause"] * at_file
    return {name: values.astype(np.float32) for name, values in combined.items()}


def _match(index: HintIndex, name: str, cue: Mapping[int, float], standing: _Standing) -> Match:
    allowed = standing.allowed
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
    sums = np.bincount((fields * count)[which] + owners, weights[which] * held, 8 * count)
    by_field = (sums.reshape(8, count) * allowed).astype(np.float32)
    of_exchanges = {f"{name} {field}": row for field, row in zip(_FIELDS, by_field, strict=False)}
    by_session = _highest(by_field[terms.WORD], index.sessions)
    of_exchanges[f"{name} session words"] = by_session[index.sessions]

    count, of_sentences, overlap = len(index.sentences), {}, {}
    for label, field in _SENTENCE_FIELDS.items():
        some = np.flatnonzero(given & 7 == field)
        which, owners, held = index.sentence_terms.find(given[some])
        scores = np.bincount(owners, weights[some][which] * held, count).astype(np.float32)
        of_sentences[f"{name} sentence {label}"] = scores * standing.open
        if name == "prompt" and field != terms.FILE:
            overlap[f"shared {label}"] = np.bincount(owners, minlength=count).astype(np.float32)
        if name == "prompt" and field == terms.WORD:
            rare = rarity[some].astype(np.float32)
            covered = np.bincount(owners, rare[which] ** 2, count) / (rare @ rare + 0.3)
            overlap["prompt covered"] = covered.astype(np.float32)
            overlap["prompt rarest word"] = _highest(rare[which], owners, count)
    return Match(of_exchanges, of_sentences, overlap)


def _topic(index: HintIndex, prompt: Floats, session: str, open_rows: Ints) -> tuple[Floats, float]:
    """A vector for the prompt with the talk before it, and the cosine of those two.

    What all the project's sentences have in common is taken out of both.
    """
    common = unit(unit(index.vectors[open_rows[:: len(open_rows) // _SAMPLED + 1]]).sum(axis=0))
    own = np.flatnonzero(index.present & (index.sessions == index.session_numbers.get(session, -1)))
    talk = np.zeros_like(prompt)
    for back, row in enumerate(own[np.argsort(-index.times[own])[:RECENT_EXCHANGES]]):
        first, last = index.exchange_of.searchsorted([row, row + 1])
        talk += _FADING**back * unit(unit(index.vectors[first:last]).sum(axis=0))
    prompt, talk = (unit(vector - (vector @ common) * common) for vector in (prompt, talk))
    return unit(prompt + talk), float(prompt @ talk)


def _meaning(index: HintIndex, name: str, vector: Floats, standing: _Standing) -> Match:
    cosines, count, of = index.cosines(vector) * standing.open, len(index.ids), index.exchange_of
    sizes = np.bincount(of, minlength=count).clip(1)
    mean = (np.bincount(of, cosines, count) / sizes).astype(np.float32)
    of_exchanges = {
        f"{name} of exchange": mean,
        f"{name} of prompt": _highest(cosines[index.is_users], of[index.is_users], count),
        f"{name} of session": _highest(mean, index.sessions)[index.sessions],
    }
    return Match(of_exchanges, {name: cosines})


def _standing(index: HintIndex, now: Situation) -> _Standing:
    """Which exchanges the session lacks, how recent each is, and whether it is of this branch."""
    is_own = index.sessions == index.session_numbers.get(now.session, -1)
    allowed = index.present & ~(is_own & (index.times >= now.since))
    is_open, times = allowed[index.exchange_of], np.where(allowed, index.times, 0)
    neighbours = _neighbours(index)
    if not is_open.any():
        return _Standing(allowed, is_open, np.flatnonzero(is_open), {}, neighbours)
    ends = _highest(times, index.sessions)
    on_branch = np.zeros(len(times))
    if now.branch:
        branch = np.array([terms.hashed(now.branch, terms.BRANCH)], np.uint32)
        on_branch[index.terms.find(branch)[1]] = 1
    found = {
        # From the project's latest work and not the clock, so that a holiday changes nothing.
        "age": np.log1p((index.times[index.present].max() - times) / 3600),
        "sessions since": np.log1p(np.argsort(np.argsort(-ends)))[index.sessions],
        "exchanges since": np.log1p(np.argsort(np.argsort(-times))),
        "ends session": times == ends[index.sessions],
        "same branch": on_branch,
    }
    found = {name: values.astype(np.float32) for name, values in found.items()}
    return _Standing(allowed, is_open, np.flatnonzero(is_open), found, neighbours)


def _neighbours(index: HintIndex) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(index.present)
    rows = rows[np.lexsort((index.times[rows], index.sessions[rows]))]
    follows = np.diff(index.sessions[rows]) == 0
    before, after = np.full((2, len(index.ids)), -1)
    before[rows[1:][follows]], after[rows[:-1][follows]] = rows[:-1][follows], rows[1:][follows]
    return before, after


def _first_ranking(index: HintIndex, cue: str, match: Match) -> Floats:
    """What one cue adds for each sentence. The prompt's part also has the sentence's own worth."""
    whole, each = np.zeros(len(index.ids), np.float32), np.zeros(len(index.sentences), np.float32)
    if cue == "prompt":
        each += index.priors
    for field, weight in _FIRST[cue].items():
        name = f"{cue} {field}"
        if name in match.of_sentences:
            each += weight / match.best[name] * match.of_sentences[name]
        else:
            whole += weight / match.best[name] * match.of_exchanges[name]
    each += whole[index.exchange_of]
    return each


def _highest(values: np.ndarray, groups: Ints, count: int = 0) -> np.ndarray:
    highest = np.zeros(count or groups.max() + 1, values.dtype)
    np.maximum.at(highest, groups, values)
    return highest
