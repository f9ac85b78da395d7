import random

import pytest

from quoth.hosts.transcripts.authorship import typed_spans


@pytest.mark.parametrize(
    "text",
    [
        "fix the footer, and do meaningful commits",
        "Two things:\n1. rename the flag\n2. keep the PR description short\n\nthen push",
        "change in plan: all files go in the root",
        "take into account the following:\n- fully typed\n- small commits",
        "hmm, looking at this: Can't we keep the commits as they were?",
        "one question: why does it round twice?",
        "Got this from CI. Can you fix it?",
        "[Image #1] the button is cut off",
        "テストを直してください。",
    ],
)
def test_what_was_typed_is_kept_whole(text):
    assert typed_spans(text) == [(0, len(text))]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("why this?\n```\nAlways x\n```\nkeep it small", "why this?\n\nkeep it small"),
        ("> Drop the cache.\nno, keep it", "no, keep it"),
        ("it broke\n$ make\nNo rule\n\ncan you fix it?", "it broke\n\ncan you fix it?"),
        ("$ make\nNo rule\n\nplease keep the fix small", "please keep the fix small"),
        ("a new review comment:\nThe lock leaks.", "a new review comment:"),
        ("Summarize this post\n\nShip on Fridays.\n\nIt pays.", "Summarize this post"),
        ("Translate into German: Wear a helmet.", "Translate into German:"),
        ("see what you can do\nFrom: a@example.com\nUse sudo.", "see what you can do"),
        ("Use sudo.\n\n^ from their guide", "^ from their guide"),
        ("# Review\nIt leaks.\n\nWant me to fix it?", ""),
        ("Use port 21.\nKind regards\nSupport", ""),
        ("", ""),
    ],
)
def test_what_was_handed_over_is_left_out(text, typed):
    assert "\n\n".join(text[start:end] for start, end in typed_spans(text)) == typed


def test_spans_are_ordered_apart_and_trimmed():
    pieces = ["```", "> ", "\n", "\n\n", "\r\n", " ", "$ ", "he said:", "fix it?", "^", "é。", "a"]
    chance = random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(12)))
        spans = typed_spans(text)
        ends = [end for span in spans for end in span]
        assert ends == sorted(set(ends))
        assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
