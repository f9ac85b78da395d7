"""Commit messages keep the promises that turns keep: off, forgetting, and projects apart."""

import time

import pytest
from basics import files_holding, git
from committing import commit, git_at
from folders import clone, plain, set_origin, the_person
from transcripts import Claude

from quoth.access.gate import PERSON
from quoth.sharing.backup import restore


def messages(folder):
    with the_person(folder) as person:
        person.index()
        return found(person)


def found(person):
    return sorted(hit.text for hit in person.search("topic", kinds=["commit"], limit=50))


@pytest.mark.parametrize("switched", ["itself", "around"])
def test_what_was_committed_while_off_is_never_stored(project, cli, home, tmp_path, switched):
    around = plain(tmp_path / "clients")
    repo = clone(project, around / "acme", "https://example.com/acme")
    commit(repo, "topic before", time.time() - 100, tax="1")
    commit(repo, "topic draft", time.time() - 90, tax="2")
    where = repo if switched == "itself" else around
    cli("project", "off", cwd=where, person=True)
    git(repo, "commit", "-q", "--amend", "-m", "topic quince, amended")
    commit(repo, "topic quince", time.time(), tax="3")
    cli("project", "on", cwd=where, person=True)
    commit(repo, "topic after", time.time() + 100, tax="4")
    assert messages(repo) == ["topic after", "topic before"]
    git_at(repo, time.time() + 200, "cherry-pick", "-X", "theirs", "HEAD~1")
    assert messages(repo) == ["topic after", "topic before"]
    assert files_holding(home, "quince") == []


def test_why_keeps_a_forgotten_text_out_of_a_message_that_it_reads_from_git(project, person):
    person.remember("The client is Zurich Re")
    person.forget(text="Zurich Re")
    git(project, "switch", "-qc", "unread")
    made = commit(project, "Round as Zurich Re wants", time.time(), tax="1")
    git(project, "switch", "-q", "main")
    [reason] = person.why(made)
    assert "Round as" in reason.text and "Zurich" not in reason.text


@pytest.fixture
def clones(project, tmp_path):
    """Two clones of one origin, and so one project, each with commits of its own."""
    folders = [clone(project, tmp_path / n, "https://example.com/base") for n in ("acme", "globex")]
    for age, folder in enumerate(folders):
        commit(folder, f"topic {folder.name}", time.time() - 100 - 50 * age, tax="1")
        messages(folder)
    assert messages(folders[0]) == ["topic acme", "topic globex"]
    return folders


@pytest.mark.parametrize("parted", [False, True])
@pytest.mark.sqlite_only
def test_a_split_takes_the_folders_commits_and_outlasts_a_restore(cli, clones, tmp_path, parted):
    acme, globex = clones
    cli("backup", tmp_path / "before.db", person=True)
    if parted:
        set_origin(globex, "https://example.com/globex")
    cli("project", "split", globex, "--yes", person=True)
    for _ in range(2):
        with the_person(acme) as person:
            assert "topic globex" not in found(person)
        assert (messages(acme), messages(globex)) == (["topic acme"], ["topic globex"])
        restore(None, PERSON, str(tmp_path / "before.db"))


@pytest.mark.parametrize("words", [None, "quince"])
def test_a_split_brings_no_forgotten_message_back(cli, clones, home, words):
    globex = clones[1]
    commit(globex, "Weigh the quince crop", time.time(), tax="2")
    with the_person(globex) as person:
        person.index()
        [hit] = person.search("quince", kinds=["commit"])
        person.forget(hit.id, text=words)
    cli("project", "split", globex, "--yes", person=True)
    assert messages(globex) == ["topic globex"]
    assert files_holding(home, "quince") == []


@pytest.mark.parametrize("what", ["session", "project", "text"])
@pytest.mark.sqlite_only
def test_a_forgotten_branch_is_left_nowhere_even_by_a_restore(project, cli, home, tmp_path, what):
    session = Claude(project, gitBranch="buy-out-initech").user("Draft the offer.")
    cli("ingest", session.path)
    cli("backup", tmp_path / "before.db", person=True)
    assert files_holding(home, "initech")
    with the_person(project) as person:
        person.forget(**{what: {"session": session.id, "project": "shop"}.get(what, "initech")})
    assert files_holding(home, "initech") == []
    restore(None, PERSON, str(tmp_path / "before.db"))
    assert files_holding(home, "initech") == []


@pytest.mark.parametrize("amended", [False, True])
def test_why_reads_no_message_from_git_that_was_written_while_off(project, cli, amended):
    commit(project, "Round up", time.time() - 100, tax="1")
    cli("project", "off", person=True)
    (project / "tax.py").write_text("2", encoding="utf-8")
    git(project, "commit", "-qam", "Round as Zurich Re wants", *(["--amend"] if amended else []))
    cli("project", "on", person=True)
    with the_person(project) as person:
        for asked in ("HEAD", "tax.py", "tax.py:1"):
            reasons = person.why(asked)
            assert reasons[0].commit == git(project, "rev-parse", "HEAD")
            assert "Zurich" not in str([reason.to_json() for reason in reasons])
