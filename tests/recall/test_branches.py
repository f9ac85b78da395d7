"""One session that goes through several branches, as a long one often does."""

import pytest
from basics import git
from committing import caught_up, commit
from transcripts import Claude

VAT = "VAT is now rounded once in `Invoice.total`, because the tax office rounds only the total."
MENU = "The lunch menu is now read from `menu.toml`, because the cook changes it every day."


@pytest.fixture
def session(project, memory):
    session = Claude(project, days_ago=1)
    for number, (branch, request, answer) in enumerate(
        [
            ("vat", "Round the VAT once for each invoice", VAT),
            ("menu", "Read the lunch menu from a file", MENU),
        ]
    ):
        session.user(request).shell(f"git checkout -qb {branch} main")
        git(project, "checkout", "-qb", branch, "main")
        session.fields["gitBranch"] = branch
        session.agent("On it.").edit(f"{branch}.py").shell(f'git commit -qam "Mend the {branch}"')
        commit(project, f"Mend the {branch}", session.time - 1, **{branch: "pass\n"})
        session.agent(f"{answer} See https://example.com/team/shop/pull/{number + 1}")
    git(project, "checkout", "-q", "vat")
    caught_up(memory, session)
    return session


def test_the_list_tells_of_the_branch_that_was_asked_for(session, memory):
    [found] = memory.sessions(branch="vat")
    assert (found.id, found.branch, found.files) == (session.id, "vat", ["vat.py"])
    assert found.title == "Round the VAT once for each invoice"
    assert found.outcome.startswith(VAT)
    assert list(found.subjects.values()) == ["Mend the vat"]
    assert found.pull_request.endswith("/pull/1")
    assert [one.branch for one in memory.sessions()] == ["menu"]


@pytest.mark.parametrize("door", ["brief", "resume"])
def test_back_on_a_branch_its_own_work_is_told(session, memory, cli, door):
    text = cli.json(door)["text"]
    assert "branch vat" in text
    assert VAT in text
    assert "Mend the vat" in text
    assert "menu" not in text
    assert "Cut off" not in text


def test_a_new_branch_does_not_take_over_the_work_that_it_began_from(session, memory, project):
    git(project, "checkout", "-qb", "tips")
    assert "on this branch" not in memory.brief()


def test_search_keeps_to_the_branch_within_one_exchange(project, memory):
    session = Claude(project).user("Work through the findings of the review")
    for branch, answer in (("vat", VAT), ("menu", MENU)):
        session.fields["gitBranch"] = branch
        session.agent(answer).shell(f"pytest tests/{branch}")
    memory.ingest([session.path])
    assert [hit.text for hit in memory.search(branch="vat")] == [VAT]
    assert memory.search("lunch", deep=True, branch="vat") == []
    [step] = memory.search("pytest", deep=True, branch="vat", kinds=["tool"])
    assert "tests/vat" in step.text


def test_why_quotes_what_was_said_of_its_own_commit(project, memory):
    session = Claude(project, days_ago=1).user("Work through the findings of the review")
    made = {}
    for name, answer in (("vat", "The total was rounded twice."), ("menu", MENU)):
        session.agent(answer).edit(f"{name}.py").shell(f'git commit -qam "Mend the {name}"')
        made[answer] = commit(project, f"Mend the {name}", session.time - 1, **{name: "pass\n"})
    caught_up(memory, session)
    for answer, hash in made.items():
        assert [q.text for q in memory.why(hash)[0].quotes if q.role == "reason"] == [answer]


def test_a_commit_made_by_the_shell_does_not_borrow_the_reason_of_the_one_before(project, memory):
    session = Claude(project, days_ago=1).user("Round the VAT once for each invoice").edit("vat.py")
    session.shell('git commit -qam "Round the VAT once"')
    commit(project, "Round the VAT once", session.time - 1, vat="x=1\n")
    session.agent(VAT).user("The formatting check is red on the server")
    session.shell('make tidy && git commit -qam "Tidy the spacing"')
    made = commit(project, "Tidy the spacing", session.time - 1, vat="x = 1\n")
    [found] = caught_up(memory, session.agent("Spaces were missing.")).why(made)
    assert "formatting check" in found.text
    assert "VAT" not in found.text
