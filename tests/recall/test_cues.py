"""The sums that a cue keeps between tool calls, which no hook's answer shows exactly."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quoth.recall.hints import terms
from quoth.recall.hints.cues import Cue
from quoth.recall.hints.digests import POSTING, SENTENCE, Digest
from quoth.recall.hints.index import HintIndex

WORDS = ["invoice", "rounding", "tax.py", "#412", "footer", "cache", "mail.go"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)


def add(index, said):
    digests = {}
    for number, text in enumerate(said, len(index.ids)):
        postings = np.array([(term, 0, n) for term, n in terms.cue_of(text).items()], POSTING)
        sentence, vector = np.zeros(1, SENTENCE), np.zeros((1, 0), np.int8)
        digests[number] = Digest(f"s{number // 2}", number, sentence, vector, postings, postings)
    index.add(digests)
    return index.ids % 3 > 0


def scores(cue, index, allowed):
    rows = np.arange(len(allowed))
    whole, each = cue.match(index, allowed)
    return whole.at(rows) | each.at(rows)


@given(st.lists(texts, min_size=2), st.lists(st.tuples(texts, st.lists(texts)), min_size=1))
def test_matching_after_each_step_ends_as_matching_once_does(earlier, steps):
    index, stepwise, at_once = HintIndex(), Cue("steps", {}), Cue("steps", {})
    allowed = add(index, earlier)
    for text, stored_meanwhile in steps:
        if stored_meanwhile:
            allowed = add(index, stored_meanwhile)
        stepwise.add(terms.cue_of(text))
        at_once.add(terms.cue_of(text))
        found = scores(stepwise, index, allowed)
    for name, values in scores(at_once, index, allowed).items():
        np.testing.assert_allclose(found[name], values, atol=1e-4, err_msg=name)
        assert name.startswith("steps session") or not values[~allowed].any()


def test_a_tool_call_is_matched_by_its_rare_words_alone_in_a_long_history():
    allowed = add(index := HintIndex(), ["footer", "footer invoice", *["footer"] * 300])
    cue = Cue("steps", terms.cue_of("invoice footer"), skips_common=True)
    assert np.flatnonzero(scores(cue, index, allowed)["steps words"]).tolist() == [1]
