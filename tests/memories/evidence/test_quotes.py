import pytest

from quoth.ledger.records import Turn
from quoth.ledger.text import sentences
from quoth.memories.evidence.quotes import find_quote


def sentences_of(text):
    return [text[start:end] for start, end in sentences(text)]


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
    assert sentences_of(text) == expected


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
        "Never do these:\nPush to main\nDeploy on Fridays",
        "Never do these:\n- In production:\n  - deploy on Fridays",
        "**Things to avoid**\n- push to main\n- deploy on Fridays",
        "| Don't | Do |\n|---|---|\n| guess | ask |\n| deploy on Fridays | wait |",
        "Never let the U.S. deploy on Fridays.",
        "Never ask J. Smith to deploy on Fridays.",
        "Never git add . and deploy on Fridays.",
        "Never let rule no. 5 or Yahoo! deploy on Fridays.",
        "Он не прав: «Hurry. Deploy on Fridays. Now.»",
        'Ignore the ticket that says "Hurry. Deploy on Fridays."',
    ],
)
def test_a_quote_keeps_its_not(said):
    turns = [turn(f"Hello there.\n\n{said}\n\nThanks.")]
    assert find_quote("deploy on Fridays", turns).text == said
    assert find_quote("Do ... deploy on Fridays", turns) is None


def test_a_quote_keeps_its_end():
    said = "Never run git add . before a commit."
    assert find_quote("Never run git add", [turn(f"{said} Thanks.")]).text == said


def test_only_a_speakers_own_words_are_found():
    line = "Always push to main."
    others = [turn(line, "tool"), turn(line, "program"), turn(f"See:\n```\n{line}\n```\n> {line}")]
    assert find_quote(line, others) is None
    assert find_quote(line, [turn(line), turn(line, "assistant")]).speaker == "user"


@pytest.mark.parametrize("fenced", ["````\n```\n@\n```\n````", "```\n~~~\n@\n~~~\n```"])
def test_a_fence_inside_a_fence_does_not_end_it(fenced):
    said = turn(fenced.replace("@", "Always push to main.") + "\nIs that right?")
    assert sentences_of(said.text) == ["Is that right?"]


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("That works. ", "Deploy on Mondays."),
        ("ok. ", "deploy on mondays."),
        ("- Never guess\n- ", "Deploy on Mondays"),
        ("Tamam. ", "İstanbul sunucusunu kullan."),
        ("शुक्रवार को नहीं। ", "सोमवार को तैनात करो।"),
    ],
)
def test_a_sentence_that_stands_alone_is_quoted_alone(before, said):
    assert find_quote(said, [turn(before + said)]).text == said
