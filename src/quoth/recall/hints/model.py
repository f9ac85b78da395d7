"""The fitted model that judges sentences. `benchmarks/fit_hints.py` writes its weights."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TypedDict

import numpy as np

from quoth.recall.embedding import Floats

# A part of a signal's name, and what it says of a sentence. The first that fits counts.
_REASONS = {
    " keys": "the same pull request, issue or commit",
    " files": "the same file",
    " edited": "the same file",
    "output ": "like the command's output",
    "steps ": "like what the agent is doing",
    "meaning": "like the prompt",
    "topic": "like this session's work",
    "prompt ": "like the prompt",
    "same branch": "the same branch",
    "session ": "like this session's work",
    " since": "recent work",
    "age": "recent work",
}
# With no vectors. In another language the classes of sentences are less sure, so weights differ.
KEYWORDS, FOREIGN_KEYWORDS = "off", "off, in another language"
BEST_FEW = 6
_PLAIN = 1.6  # enough to be given alone, however long it is


class Regression(TypedDict):
    """A logistic regression."""

    bias: float
    weights: dict[str, float]  # by signal


class Judge(TypedDict):
    needed: Regression  # the chance that a sentence is the very thing that the agent lacks
    useful: Regression  # the chance that a reader would be glad of it
    threshold: float


def name_of(at_tool: bool, profile: str) -> str:
    """Of the judge for an embedding profile, or for keywords alone."""
    return f"{'tool' if at_tool else 'prompt'}, {profile}"


@cache
def judges() -> dict[str, Judge]:
    fitted: dict[str, Judge] = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return fitted


def chances(judge: Judge, signals: Mapping[str, Floats]) -> Floats:
    """Two rows: that each candidate is needed, and that it is useful."""
    both = judge["needed"], judge["useful"]  # fitted on the same signals, in the same order
    given = np.array([signals[name] for name in both[0]["weights"]])
    weights = np.array([list(one["weights"].values()) for one in both], np.float32)
    odds = weights @ given + np.array([[one["bias"]] for one in both], np.float32)
    return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))))


def worth(judge: Judge, signals: Mapping[str, Floats]) -> Floats:
    """Of each candidate. quoth speaks when the best few are worth 1 together."""
    needed, useful = chances(judge, signals)
    fitted = needed * useful * _adds_something(signals)
    # Whether to speak at all rests more on use than the choice among sentences does.
    fitted *= useful[np.argsort(-fitted)[:BEST_FEW]].mean() / judge["threshold"]
    return np.asarray(np.maximum(fitted, _PLAIN * _plainly_bears(signals)), np.float32)


def _adds_something(signals: Mapping[str, Floats]) -> np.ndarray:
    """False for the sorts of sentence that fit well and tell nothing."""
    repeats = (signals["copy"] > 0.5) | (signals["all echo"] > 0)
    only_asks = (signals["user"] > 0) & (signals["preference"] + signals["knowledge"] < 0.12)
    only_announces = (signals["lead-in"] > 0) & (signals["knowledge"] < 0.2)
    is_status = signals["status"] * (signals["knowledge"] + signals["record"] < 0.35) > 0
    is_other_work = (signals["same branch"] == 0) & (signals["sessions since"] > 1)
    has_expired = (is_status | (signals["state"] > 0.25)) & is_other_work
    return np.asarray(~(repeats | only_asks | only_announces | has_expired))


def _plainly_bears(signals: Mapping[str, Floats]) -> np.ndarray:
    if "steps taken" not in signals:
        # The fit favours recent work, but a problem that returns needs its cause at any age.
        told = 1 - signals["user"] - signals["in passing"] - signals["aside"]
        returns = (signals["prompt asked"] > 1.5) & (signals["prompt sentence words"] > 0.5)
        returns |= (signals["asks"] > 0) & (signals["session sentence words"] > 0.35)
        return np.asarray(told * signals["cause"] * returns * (signals["copy"] <= 0.5) > 0)
    # The labels are at prompts, so the fit undervalues what bears on the call alone.
    in_file = signals["steps files, a cause"] * (signals["steps sentence words"] > 0.3)
    in_output = signals["output repeats it"] * (signals["output sentence pairs"] > 1.5)
    return np.asarray(in_file + in_output > 0)


def reasons(judge: Judge, signals: Mapping[str, Floats], places: Sequence[int]) -> list[str]:
    """For some candidates, what most lifted each above the others, in words."""
    weights, said = judge["needed"]["weights"], list(dict.fromkeys(_REASONS.values()))
    given = np.array([signals[name] for name in weights])
    lifts = np.zeros((len(said), len(places)))
    above = given[:, places] - given.mean(axis=1, keepdims=True)
    for (name, weight), own in zip(weights.items(), above, strict=True):
        if words := _reason_of(name):
            lifts[said.index(words)] += weight * own
    return [said[best] for best in lifts.argmax(axis=0)]


@cache
def _reason_of(signal: str) -> str | None:
    return next((words for part, words in _REASONS.items() if part in signal), None)
