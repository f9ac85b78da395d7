"""Which sessions the briefing tells of, in which order, and with which of their words."""

import pytest
from basics import git
from transcripts import Claude

FILLER = "I went through the files one after another, and read each of them with some care. " * 6


def headings(text):
    return [line.partition(" (")[0] for line in text.splitlines() if line.startswith("## ")]


def others(project, count):
    return [
        Claude(project, days_ago=1 + n / 10, gitBranch=f"other-{n}")
        .user(f"Count the medlar trees in field {n}")
        .agent(f"Field {n} has {n + 40} medlar trees, and all of them are in good health.")
        .path
        for n in range(count)
    ]


def test_this_branchs_session_leads_however_many_came_since(memory, project):
    git(project, "checkout", "-q", "-b", "vat")
    mine = Claude(project, days_ago=20, gitBranch="vat").user("Round VAT once for each invoice")
    memory.ingest([mine.agent("VAT is now rounded in `Invoice.total`.").path, *others(project, 12)])
    text = memory.brief()
    assert headings(text) == ["## Last session on this branch", "## Earlier sessions"]
    assert text.index("`Invoice.total`") < text.index("field 0")


def test_an_old_session_on_the_trunk_does_not_lead(memory, project):
    old = Claude(project, days_ago=20).user("Round VAT once for each invoice").agent("Done.")
    memory.ingest([old.path, *others(project, 1)])
    text = memory.brief()
    assert text.index("field 0") < text.index("Round VAT")


def test_sessions_at_work_come_between_this_branchs_and_the_rest(memory, project):
    git(project, "checkout", "-q", "-b", "vat")
    mine = Claude(project, days_ago=3, gitBranch="vat").user("Round VAT once for each invoice")
    busy = Claude(project, days_ago=0.002, gitBranch="menu").user("Translate the lunch menu")
    memory.ingest([mine.path, busy.path, *others(project, 1)])
    text = memory.brief()
    assert headings(text)[1] == "## Other sessions, at work in the last 30 minutes"
    assert text.index("Round VAT") < text.index("lunch menu") < text.index("field 0")


@pytest.mark.parametrize("errand", ["Review again", "go ahead and comit", "うん、続けて", "好的"])
def test_a_conclusion_gets_the_line_that_an_errand_does_not(memory, project, errand):
    cause = "The root cause is that `round_vat` runs for each line instead of once for the invoice."
    session = Claude(project).user("Why is the invoice total a cent off?")
    session.agent(f"{FILLER}\n\n{cause}\n\nWould you like me to go on with the next part of it?")
    for _ in range(2):
        session.user(errand).agent("I found nothing new.")
    memory.ingest([session.path])
    text = memory.brief()
    assert cause in text
    assert errand not in text


@pytest.mark.parametrize("word", ["rounding", "請求書の丸め"])
def test_talkative_sessions_share_a_fixed_room(memory, project, word):
    sessions = [Claude(project, days_ago=1 + n / 100) for n in range(8)]
    for n, session in enumerate(sessions):
        for step in range(6):
            points = (f"Point {n}-{step}-{k} is now about `{word}` and {word}." for k in range(30))
            session.user(f"Explain part {step} of the tax rules").agent(" ".join(points))
    memory.ingest([session.path for session in sessions])
    lines = [line for line in memory.brief().splitlines() if line.lstrip().startswith("- [")]
    assert 2500 < len("\n".join(lines).encode()) <= 2900
    assert any("Point 1-5-0" in line for line in lines)
