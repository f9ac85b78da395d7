"""The fitted model that judges sentences. `benchmarks/fit_hints.py` writes its weights."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import TypedDict

import numpy as np

from quoth.recall.embedding import Floats


class Regression(TypedDict):
    """A logistic regression."""

    bias: float
    weights: dict[str, float]  # by signal


class Judge(TypedDict):
    needed: Regression  # the chance that a sentence is the very thing that the agent lacks
    useful: Regression  # the chance that a reader would be glad of it
    to_speak: float  # what the best few sentences must be worth together
    to_quote: float  # and each one alone


def name_of(at_tool: bool, by_meaning: bool) -> str:
    return f"{'tool' if at_tool else 'prompt'}, by {'meaning' if by_meaning else 'keyword'}"


@cache
def judges() -> dict[str, Judge]:
    fitted: dict[str, Judge] = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return fitted


def chances(regression: Regression, signals: Mapping[str, Floats]) -> Floats:
    weights = regression["weights"]
    given = np.array([signals[name] for name in weights])
    odds = np.fromiter(weights.values(), np.float32) @ given + regression["bias"]
    return np.asarray(1 / (1 + np.exp(-odds.clip(-30, 30))))


def worth(judge: Judge, signals: Mapping[str, Floats]) -> Floats:
    return chances(judge["needed"], signals) * chances(judge["useful"], signals)
