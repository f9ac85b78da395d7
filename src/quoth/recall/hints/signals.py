"""The signals by which a sentence is judged: how well it fits what a session is doing now."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log1p
from typing import NamedTuple

import numpy as np

from quoth.ledger.exchanges import Exchange
from quoth.recall.embedding import Floats, unit
from quoth.recall.hints import terms
from quoth.recall.hints.classifier import CLASSES, classify
from quoth.recall.hints.cues import Cue, Scores, highest
from quoth.recall.hints.digests import TRAITS, fields_of
from quoth.recall.hints.embedding import Embedder
from quoth.recall.hints.index import HintIndex, Ints

CANDIDATES = 300
RECENT_EXCHANGES = 4
ACTIONS = ("read", "edit", "shell", "search")

_FADING = 0.7  # of a session's own exchanges, each earlier one counts this much
_READ_OF_PROMPT, _EMBEDDED = 3000, 600  # characters
_READ_OF_STEP = 1500
_SAMPLED = 400  # sentences, whose mean stands for what the whole project is about
_TRUNKS = ("", "main", "master", "trunk", "HEAD")

# The first ranking, which only picks the candidates that the fitted model then judges.
_FIRST = {
    **{"prompt words": 1, "prompt sentence words": 0.7, "prompt keys": 0.4, "prompt files": 0.2},
    **{"session words": 0.7, "session sentence words": 0.3},
    **{"session files": 0.4, "session keys": 0.2},
    **{"steps words": 0.7, "steps sentence words": 0.5, "steps files": 0.6, "steps keys": 0.3},
    **{"output words": 0.5, "output sentence pairs": 0.3, "output keys": 0.5},
}
_FIRST_BY_MEANING = {"meaning": 3, "topic": 2}
_IN_THREAD = {name: _FIRST[name] for name in ("prompt words", "session words", "steps words")}


class _Match(NamedTuple):
    """How well everything fits one cue. It is kept while the cue and the index stay the same."""

    of_exchanges: Scores
    of_sentences: Scores
    first: Floats  # what it adds to the first ranking, for each sentence
    in_thread: Floats  # and to each exchange's fit, as a part of a thread


class _Standing(NamedTuple):
    """What holds for a session whatever its cue, while the index has the same rows."""

    allowed: np.ndarray  # of the exchanges
    open: np.ndarray  # the same for the sentences
    open_rows: Ints
    signals: dict[str, Floats]  # of the exchanges
    first: Floats  # where each sentence starts in the first ranking
    neighbours: tuple[Ints, Ints]  # the exchange before each in its session, and after; or -1


class Situation:
    """What a session is doing: a prompt, the exchanges before it, and the steps taken since.

    It holds terms and a vector, and none of the text.
    """

    def __init__(
        self,
        session: str,
        prompt: str,
        embedder: Embedder | None,
        earlier: Sequence[Exchange],
        branch: str | None,
        since: float = 0,
    ) -> None:
        prompt = prompt[:_READ_OF_PROMPT]
        self.session = session
        self.since = since  # its own exchanges from before then were compacted away
        self.vector = embedder.embed([prompt[:_EMBEDDED]])[0] if embedder else None
        self.branch = None if (branch or "") in _TRUNKS else branch
        self.cues = {
            "prompt": Cue("prompt", terms.cue_of(prompt)),
            "session": Cue("session", _session_cue(earlier, self.branch)),
        }
        self.facts = {
            "prompt length now": log1p(terms.length(prompt)),
            "prompt words now": log1p(len(set(terms.words(prompt)))),
            "asks": float("?" in prompt[:600] or "？" in prompt[:600]),
            "opens session": float(not earlier),
            "on a branch": float(bool(self.branch)),
        }
        meaning = self.vector if embedder and embedder.is_multilingual else None
        chances = classify(prompt, is_users=True, meaning=meaning).tolist()
        self.facts |= {f"{name} now": chance for name, chance in zip(CLASSES, chances, strict=True)}
        self.facts["steers"] = 1 - sum(chances)
        self.steps = 0
        self._outputs: list[Counter[int]] = []
        # These hold while the index has the same rows.
        self.matches: dict[str, _Match] = {}  # by cue
        self.overlap: dict[str, Floats] = {}  # of each sentence with the prompt
        self.standing: _Standing | None = None
        self.matched_in: object = None

    def add_step(
        self, action: str, text: str, paths: Sequence[str], output: str, failed: bool
    ) -> None:
        if "steps" not in self.cues:
            self.cues["steps"] = Cue("steps", {}, skips_common=True)
        self.cues["steps"].add(terms.cue_of(text[:_READ_OF_STEP], paths))
        self.matches.pop("steps", None)
        if output or "output" not in self.cues:
            # What was run is at the start of an output, and what went wrong at its end.
            half = _READ_OF_STEP // 2
            ends = f"{output[:half]}\n{output[half:][-half:]}"
            self.cues["output"] = Cue("output", latest := terms.cue_of(ends), skips_common=True)
            for earlier in self._outputs:
                self.cues["output"].add(earlier)
            self._outputs = [*self._outputs[-1:], latest]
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
    for name, cue in now.cues.items():
        if name not in now.matches:
            now.matches[name] = _match(index, cue, standing)
            if name == "prompt":
                now.overlap = cue.overlap(index)

    first = standing.first.copy()
    for match in now.matches.values():
        first += match.first
    rows = np.argpartition(-first, (count := min(CANDIDATES, len(open_rows))) - 1)[:count]
    exchanges = index.exchange_of[rows]
    found = {name: values[exchanges] for name, values in standing.signals.items()}
    found |= zip(TRAITS, index.sentences["traits"][rows].astype(np.float32).T, strict=True)
    for match in now.matches.values():
        found |= match.of_exchanges.at(exchanges) | match.of_sentences.at(rows)
    # A sentence that only says the prompt again fits it best, and adds nothing.
    words = found.pop("terms")
    found |= {name: values[rows] for name, values in now.overlap.items()}
    found["echo"] = (found.pop("shared words") / words).clip(0, 1)
    found["copy"] = (found.pop("shared pairs") / words).clip(0, 1)
    found["user's echo"] = found["echo"] * found["user"]
    found |= _thread(index, now.matches, standing, exchanges)
    columns = np.array(list(now.facts.values()), np.float32)[:, None].repeat(len(rows), 1)
    found |= zip(now.facts, columns, strict=True)
    return rows, found | _combined(found, index.sessions[exchanges])


def _thread(
    index: HintIndex, matches: Mapping[str, _Match], standing: _Standing, exchanges: Ints
) -> dict[str, Floats]:
    """How well the talk around each of these exchanges fits. A lone match is often chance."""
    fit = np.sum([match.in_thread for match in matches.values()], axis=0)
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


def _match(index: HintIndex, cue: Cue, standing: _Standing) -> _Match:
    whole, each = cue.match(index, standing.allowed)
    first = each.mixed(_FIRST) + whole.mixed(_FIRST)[index.exchange_of]
    return _Match(whole, each, first, whole.mixed(_IN_THREAD))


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


def _meaning(index: HintIndex, name: str, vector: Floats, standing: _Standing) -> _Match:
    cosines, count, of = index.cosines(vector) * standing.open, len(index.ids), index.exchange_of
    sizes = np.bincount(of, minlength=count).clip(1)
    mean = (np.bincount(of, cosines, count) / sizes).astype(np.float32)
    whole = {
        f"{name} of exchange": mean,
        f"{name} of prompt": highest(cosines[index.is_users], of[index.is_users], count),
        f"{name} of session": highest(mean, index.sessions)[index.sessions],
    }
    scores = Scores(list(whole), np.array(list(whole.values()))), Scores([name], cosines[None])
    return _Match(*scores, _FIRST_BY_MEANING[name] * cosines, mean * (3 if name == "topic" else 0))


def _standing(index: HintIndex, now: Situation) -> _Standing:
    """Which exchanges the session lacks, how recent each is, and whether it is of this branch."""
    is_own = index.sessions == index.session_numbers.get(now.session, -1)
    allowed = index.present & ~(is_own & (index.times >= now.since))
    is_open, times = allowed[index.exchange_of], np.where(allowed, index.times, 0)
    neighbours = _neighbours(index)
    if not is_open.any():
        return _Standing(allowed, is_open, np.flatnonzero(is_open), {}, index.priors, neighbours)
    ends = highest(times, index.sessions)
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
    whole = 0.7 * found["same branch"] - 0.25 * found["sessions since"] - 0.08 * found["age"]
    first = np.where(is_open, index.priors + whole[index.exchange_of], -np.inf)
    return _Standing(allowed, is_open, np.flatnonzero(is_open), found, first, neighbours)


def _neighbours(index: HintIndex) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(index.present)
    rows = rows[np.lexsort((index.times[rows], index.sessions[rows]))]
    follows = np.diff(index.sessions[rows]) == 0
    before, after = np.full((2, len(index.ids)), -1)
    before[rows[1:][follows]], after[rows[:-1][follows]] = rows[:-1][follows], rows[1:][follows]
    return before, after
