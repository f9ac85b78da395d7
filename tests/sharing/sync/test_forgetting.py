"""What a forget keeps and blanks reaches the other machines."""

from basics import files_holding
from fleet import level
from transcripts import Claude

RULE = "Always use the quince mirror for previews."


def test_what_stays_on_another_sessions_word_stays_everywhere(server, machine):
    laptop, desk = (machine(name).connect(server.url, server.token()) for name in ("a", "b"))
    sessions = [Claude(laptop.project, days, gitBranch="zanzibar").user(RULE) for days in (2, 1)]
    with laptop.open() as agent:
        for session in sessions:
            agent.ingest([session.agent("Noted.").path])
    level(laptop, desk)
    with laptop.open(as_person=True) as person:
        person.forget(session=sessions[0].id)
        person.forget(text="zanzibar")
    level(laptop, desk)
    assert desk.texts(kind="rule") == laptop.texts(kind="rule") == [RULE]
    assert files_holding(desk.home, "zanzibar") == []
