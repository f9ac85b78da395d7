"""A listed session says what it came to, and not only that it was committed."""

import pytest
from transcripts import Claude

WORK = "VAT is now rounded once for each invoice, since the tax office does so."


@pytest.mark.parametrize("errand", ["commit", "yep", "go ahead and comit", "bitte einchecken"])
def test_however_the_commit_was_asked_for(memory, project, errand):
    session = Claude(project).user("Invoice totals are a cent off").edit("tax.py").agent(WORK)
    session.user(errand).shell("git commit -am VAT").agent("Committed as `4be1a07`.")
    memory.ingest([session.path])
    assert memory.sessions()[0].outcome == WORK


def test_a_session_that_only_committed_says_so(memory, project):
    session = Claude(project).user("Commit what I have staged for the VAT")
    memory.ingest([session.shell("git commit -m VAT").agent("Committed as `4be1a07`.").path])
    assert memory.sessions()[0].outcome == "Committed as `4be1a07`."


def test_a_long_outcome_has_no_marks_of_headings_and_no_half_words(memory, project):
    session = Claude(project).user("Invoice totals are a cent off").edit("tax.py")
    memory.ingest(
        [session.agent("Mended.\n\n## Files\n\n" + "Now `a b c d e f` holds. " * 12).path]
    )
    outcome = memory.sessions()[0].outcome
    assert outcome.startswith("Mended. Files Now")
    assert outcome.endswith(("Now…", "holds.…", "f`…"))


def test_the_title_is_a_typed_request_rather_than_a_pasted_log(memory, project):
    log = "\n".join(
        f"2026-03-17 09:00:{n:02} ERROR invoice {n}: total != sum(lines)" for n in range(9)
    )
    request = "Round the VAT once for each invoice, and add a test"
    session = Claude(project).user(log).edit("log.py").agent("The lines are rounded one by one.")
    memory.ingest([session.user(request).edit("tax.py").agent(WORK).path])
    assert memory.sessions()[0].title == request
