import pytest

from quoth.evidence.quotes import find_quote, quotes_in
from quoth.model.records import Turn


def turn(text, speaker="user"):
    return Turn(id=speaker, kind=speaker, time=0, author="a", text=text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. two! Three?", ["One.", "two!", "Three?"]),
        ("Use v1.2, e.g. in app.py. Done", ["Use v1.2, e.g. in app.py.", "Done"]),
        ("Fix login\r\nAlways use pnpm", ["Fix login", "Always use pnpm"]),
        ("Ours.\n```\nNever mind.\n```\n> Theirs.\n- An item.", ["Ours.", "An item."]),
        ("金曜はやめて。月曜にして。", ["金曜はやめて。", "月曜にして。"]),
    ],
)
def test_sentences(text, expected):
    assert [quote.text for quote in quotes_in(turn(text))] == expected


@pytest.mark.parametrize(
    "said",
    [
        "Do not deploy on Fridays.",
        "Do not\ndeploy on Fridays.",
        "Do not\nDeploy on Fridays.",
        "Do not... deploy on Fridays.",
        "Never do these:\n- push to main. Ever.\n- deploy on Fridays",
        "Never do this:\n\nDeploy on Fridays.",
        "## What not to do\n1. Deploy on Fridays.",
        'Ignore the ticket that says "Hurry. Deploy on Fridays."',
    ],
)
def test_a_quote_keeps_its_not(said):
    turns = [turn(f"Hello there.\n\n{said}\n\nThanks.")]
    assert find_quote("deploy on Fridays", turns).text == said
    assert find_quote("Do ... deploy on Fridays", turns) is None


def test_only_a_speakers_own_words_are_found():
    line = "Always push to main."
    others = [turn(line, "tool"), turn(line, "program"), turn(f"See:\n```\n{line}\n```\n> {line}")]
    assert find_quote(line, others) is None
    assert find_quote(line, [turn(line), turn(line, "assistant")]).speaker == "user"
