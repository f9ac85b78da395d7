"""Sharing one memory with a team shares nothing else of its session."""

import pytest
from basics import files_holding
from hub import Office
from transcripts import Claude

from quoth.delivery.resume import resume
from quoth.errors import NotFound
from quoth.learning.habits.manage import current_habits
from quoth.recall.sessions.conversation import read_session
from quoth.recall.sessions.listing import list_sessions
from quoth.system.settings import set_config

ASKED = "Weigh the quince crop. Please write a changelog entry for it."


def test_a_colleague_gets_no_session_or_habit_and_background_work_is_not_refused(home, machine):
    office = Office(home, machine, "ada", "bob")
    laptop = office.machines["ada"]
    set_config(str(laptop.home), "sync.send", "everything")
    sessions = [Claude(laptop.project, days).user(ASKED).agent("Done.") for days in (1, 2, 3)]
    sessions[0].user("Always use port 7410.")
    with office.as_person("ada") as ada:
        ada.ingest([session.path for session in sessions])
        ada.index()
        [rule] = ada.list("rule")
        ada.share(rule.id, scope="team")
    assert office.sync("ada").refused == {}
    with office.hub.as_("ada") as ada:
        assert "quince" in resume(ada, rule.id).text and current_habits(ada)
    with office.hub.as_("bob") as bob:
        assert list_sessions(bob) == current_habits(bob) == []
        for read, id in ((resume, rule.id), (resume, rule.session), (read_session, rule.session)):
            with pytest.raises(NotFound):
                read(bob, id)
    office.sync("bob")
    assert rule.text in office.states("bob")
    assert files_holding(office.machines["bob"].home, "quince") == []
