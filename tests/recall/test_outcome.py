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
