"""`why` in partial clones, a bare repository and its worktree, and submodules."""

import pytest
from basics import git, make_repo
from committing import commit

import quoth
from quoth.errors import Invalid, Unavailable


@pytest.fixture
def origin(tmp_path):
    """A repository, and the commit of the first line of its `tax.py`."""
    folder = make_repo(tmp_path / "origin")
    git(folder, "config", "uploadpack.allowFilter", "true")
    commit(folder, "Add the menu", 1_700_000_000, menu="SOUP = 1\n")
    made = commit(folder, "Set the rate", 1_700_000_100, tax="RATE = 7\n", menu="SOUP = 2\n")
    commit(folder, "Round", 1_700_000_200, tax="RATE = 7\nROUND = True\n", menu="SOUP = 3\n")
    return folder, made


def opened(folder):
    memory = quoth.open(folder)
    memory.remember("We invoice in EUR")
    return memory


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_says_what_it_lacks_and_its_advice_works(
    origin, tmp_path, monkeypatch, filter
):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    clone = tmp_path / "partial"
    git(tmp_path, "clone", "-q", f"--filter={filter}", origin[0].as_uri(), str(clone))
    with opened(clone) as memory:
        assert memory.why(origin[1])[0].message == "Set the rate"
        for ask in (lambda: memory.why("tax.py:1"), lambda: memory.blame("tax.py")):
            with pytest.raises(Unavailable, match="Run `git blame`"):
                ask()
        git(clone, "blame", "tax.py")
        assert memory.why("tax.py:1")[0].commit == origin[1]
        assert [reason.message for reason in memory.why("tax.py")] == ["Round", "Set the rate"]
        (clone / "new.py").write_text("NEW = 1\n", encoding="utf-8")
        assert not memory.why("new.py:1")


def test_a_bare_repositorys_worktree(origin, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(origin[0]), "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", "-q", str(tmp_path / "tree"))
    with opened(tmp_path / "tree") as memory:
        assert memory.why("tax.py:1")[0].commit == origin[1]


def test_a_bare_repository_has_commits_and_no_lines(origin, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(origin[0]), "bare.git")
    with opened(tmp_path / "bare.git") as memory:
        assert memory.why("HEAD~1")[0].commit == origin[1]
        assert memory.why("HEAD")[0].message == "Round"
        assert [reason.message for reason in memory.why("tax.py")] == ["Round", "Set the rate"]
        with pytest.raises(Invalid, match="name a commit"):
            memory.why("tax.py:1")


def test_a_submodules_file_is_asked_about_in_its_own_folder(origin, project, memory):
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(origin[0]), "lib")
    added = commit(project, "Add the library", 1_700_000_300)
    for what in ("lib/tax.py", "lib/tax.py:1"):
        with pytest.raises(Invalid, match="another repository"):
            memory.why(what)
    assert memory.why("lib")[0].commit == added
    with opened(project / "lib") as inner:
        assert inner.why("tax.py:1")[0].commit == origin[1]
