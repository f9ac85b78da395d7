"""A remark that cuts into the agent's work does not take the place of its task."""

import pytest
from committing import caught_up, commit
from transcripts import Claude, Threaded

TASK = "I'd like to do a loop:\n\n- pick a claim of the review\n- mend it on a branch of its own"
REMARK = "just delete the scratch folder, we don't need to keep it"


def at_work(project, *, interrupted=True):
    session = Claude(project, days_ago=1, gitBranch="tax").user("take a look at review.md")
    session.agent("It makes two claims.").user(TASK).agent("I start with the tax. " * 12)
    session.edit("tax.py")
    return session.user("[Request interrupted by user]") if interrupted else session


@pytest.mark.parametrize("interrupted", [True, False])
def test_the_task_stays_the_title_and_the_goal(memory, project, interrupted):
    session = at_work(project, interrupted=interrupted)
    memory.ingest([session.path])  # the next checkpoint goes on from this one
    session.user(REMARK).shell("rm -r scratch").agent("It is gone.")
    session.fields["gitBranch"] = "menu"
    memory.ingest([session.agent("Next is the menu.").edit("menu.py").path])
    for branch in (None, "tax", "menu"):
        [found] = memory.sessions(branch=branch)
        assert found.title.startswith("I'd like to do a loop"), branch
    sections = memory.resume(session.id).sections
    for [line] in (sections["goal"], sections["next"]):
        assert "do a loop" in line
    assert f"In passing: {REMARK}" in sections["decisions"][0]
    assert "start with the tax" not in "".join(sections["state"])


def test_why_quotes_the_task_and_the_remark_only_for_the_change_that_it_cut_into(memory, project):
    session = at_work(project).user(REMARK).edit("tax.py").shell('git commit -qm "Mend the tax"')
    first = commit(project, "Mend the tax", session.time - 1, tax="ONCE = 1\n")
    session.time += 2000
    session.edit("menu.py").shell('git commit -qm "Mend the menu"').agent("Both are mended.")
    second = commit(project, "Mend the menu", session.time - 2, menu="SOUP = 1\n")
    caught_up(memory, session)
    for made, asked in ((first, [TASK, REMARK]), (second, [TASK])):
        [found] = memory.why(made)
        assert [quote.text for quote in found.quotes if quote.speaker == "user"] == asked


def test_why_goes_back_past_a_choice_in_a_dialog(memory, project):
    question = {"question": "How should it run?", "options": [{"label": "Fully autonomous"}]}
    session = Threaded(project, days_ago=1).user(TASK).call("AskUserQuestion", questions=[question])
    session.answered("Answered.", answers={question["question"]: "Fully autonomous"})
    session.edit("tax.py").shell('git commit -qm "Mend the tax"')
    made = commit(project, "Mend the tax", session.time - 1, tax="ONCE = 1\n")
    [found] = caught_up(memory, session).why(made)
    assert [q.text for q in found.quotes if q.role == "asked"] == [TASK, "Fully autonomous"]


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("", "Translate the lunch menu into French for the Geneva shop"),
        ("", "never mind the review, just translate the lunch menu"),
        ("", "Add a French lunch menu, and don't touch the prices"),
        ("Both claims are mended.", "just translate the lunch menu into French, please"),
    ],
)
def test_another_task_is_no_side_remark(memory, project, before, words):
    session = at_work(project)
    if before:
        session.agent(before)
    memory.ingest([session.user(words).edit("menu.py").path])
    sections = memory.resume(session.id).sections
    assert words in sections["goal"][-1]
    assert words in sections["next"][0]
