"""The best rows of many are those that a whole sort would give."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quoth.recall.ranking import top


@given(
    size=st.sampled_from([0, 5, 300, 20_000]),
    count=st.integers(1, 60),
    share=st.sampled_from([0, 0.001, 0.1, 1]),
    usual=st.sampled_from([0, -np.inf]),
    seed=st.integers(0, 99),
)
def test_the_highest_finite_scores_come_first_and_the_newer_among_equals(
    size, count, share, usual, seed
):
    chance = np.random.default_rng(seed)
    odd = chance.integers(-5, 50, size) / 7
    scores = np.where(chance.random(size) < share, odd, usual).astype(np.float32)
    rows = sorted(np.flatnonzero(np.isfinite(scores)), key=lambda row: (-scores[row], -row))
    assert top(scores, count).tolist() == rows[:count]
