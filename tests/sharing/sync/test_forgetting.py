"""What a forget keeps and blanks reaches the other machines."""

import time

import pytest
from basics import files_holding, git
from committing import commit, git_at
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


def messages(one):
    with one.open() as agent:
        agent.index()
        return sorted(hit.text for hit in agent.search("crop", kinds=["commit"]))


@pytest.mark.parametrize("words", [None, "quince"])
@pytest.mark.parametrize("has_it", ["before", "later", "rebased"])
def test_a_forgotten_commit_message_goes_on_the_other_machine(server, machine, has_it, words):
    laptop, desk, then = machine("a"), machine("b"), time.time() - 500
    commit(laptop.project, "Count the plum crop", then - 100, plums="1")
    made = commit(laptop.project, "Weigh the quince crop", then, scales="1")
    assert messages(desk) == []  # so it has an id of its own for the project

    def pull():
        git(desk.project, "fetch", "-q", str(laptop.project), "main")
        git(desk.project, "reset", "-q", "--hard", "FETCH_HEAD")
        if has_it == "rebased":
            git_at(desk.project, then + 50, "commit", "-q", "--amend", "--no-edit")

    if has_it != "later":
        pull()
        assert len(messages(desk)) == 2
    with laptop.open(as_person=True) as person:
        person.index()
        person.forget(person.search("quince", kinds=["commit"])[0].id, text=words)
    level(*(one.connect(server.url, server.token()) for one in (laptop, desk)))
    if has_it == "later":
        git(desk.project, "fetch", "-q", str(laptop.project), "main")
        with desk.open() as agent:
            assert "quince" not in agent.why(made)[0].text
        pull()
    rest = ["Weigh the ██████ crop"] if words and has_it != "rebased" else []
    assert messages(desk) == ["Count the plum crop", *rest]
    assert files_holding(desk.home, "quince") == []
    level(laptop, desk)
    assert len(messages(laptop)) == (2 if words else 1)
