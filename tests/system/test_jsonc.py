import json

from hypothesis import given
from hypothesis import strategies as st

from quoth.system import jsonc

words = st.text('ab/*",]}\\é\n', max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(st.sampled_from("abc"), values)
indents = st.sampled_from([None, 2, "\t"])


def commented(value, indent):
    return json.dumps(value, indent=indent).replace("\n", ' // "note", }\n')


@given(objects, objects, indents)
def test_a_rewritten_text_means_what_was_wanted(before, wanted, indent):
    assert json.loads(jsonc.rewrite(json.dumps(before, indent=indent), wanted)) == wanted
    assert jsonc.parse(jsonc.rewrite(commented(before, indent), wanted), comments=True) == wanted


@given(objects, values, indents)
def test_taking_a_member_out_again_gives_back_the_text(before, added, indent):
    text = commented(before, indent)
    assert jsonc.rewrite(jsonc.rewrite(text, {**before, "quoth": added}), before) == text
