"""What the briefing picks from a session, and whose words it says they are."""

import pytest
from transcripts import Claude

LOG = "\n".join(f"12:00:{n:02} INFO step {n}" for n in range(20)) + "\n12:01:00 ERROR no disk"
FINDING = "Medium Severity\n\n" + "The basket is summed before the discount is applied. " * 5
REPORT = "Build + tests are clean.\n\n## Verdict\n\n" + "**Fine.** Nothing blocks it. " * 30


def line_with(memory, session, words):
    memory.ingest([session.path])
    [line] = [line for line in memory.brief().splitlines() if words in line]
    return line


@pytest.mark.parametrize(
    ("paste", "words"), [(LOG, "no disk"), (FINDING, "basket"), (REPORT, "tests are clean")]
)
def test_a_paste_is_not_the_users_words(memory, project, paste, words):
    assert line_with(memory, Claude(project).user(paste), words).startswith("- [pasted, ")


def test_a_paste_is_set_apart_from_the_words_that_hand_it_over(memory, project):
    line = line_with(memory, Claude(project).user(f"can you look:\n\n{LOG}"), "can you look")
    assert line.endswith("can you look: … (pasted: 12:01:00 ERROR no disk)")


def test_a_request_at_the_end_of_a_long_message_is_kept(memory, project):
    session = Claude(project).user("We sell bread in a few towns. " * 20 + "Please add a map.")
    assert line_with(memory, session, "We sell").endswith("… Please add a map.")


def test_a_short_reply_to_a_question_is_not_the_latest_request(memory, project):
    session = Claude(project).user("Add a licence file").agent("Who holds the copyright?")
    session.user("Quince Ltd").agent("I added it.")
    assert "Asked: Add a licence file" in line_with(memory, session, "licence")
    assert "Quince" not in memory.brief()


def test_an_errand_does_not_hide_what_the_work_came_to(memory, project):
    session = Claude(project).user("Why is the total wrong?").agent("VAT was rounded twice.")
    session.user("commit and push").agent("Pushed.")
    assert line_with(memory, session, "VAT").endswith("Answered: VAT was rounded twice.")
    assert "Closed with: Pushed." in memory.brief()


def test_a_thin_opening_is_followed_by_substance_under_its_heading(memory, project):
    missing = "- Refunds of gift cards still go to the wrong account.\n" * 12
    opening = "The work on gift cards is finished, as far as it could be."
    answer = f"{opening} Run:\n```\nmake\n```\n\n## Not done\n\n{missing}"
    session = Claude(project).user("Add gift cards").agent(answer)
    assert "could be. … Not done - Refunds of gift cards" in line_with(memory, session, "finished")


def test_an_earlier_session_shows_the_request_that_undid_its_first(memory, project):
    earlier = Claude(project, days_ago=2).user("Please hide the start command from the help")
    earlier.edit("cli.py").user("On second thought, remove the start command").edit("cli.py")
    memory.ingest([earlier.path])
    line = line_with(memory, Claude(project).user("Fix the cart total"), "second thought")
    assert "Then: On second thought" in line
