import time

import pytest
from basics import git

import quoth

LABEL = ["from unmerged branch feature/tax"]


def work(project, name):
    (project / name).write_text(f"{name}\n", encoding="utf-8")
    git(project, "add", "-A")
    git(project, "commit", "-qm", name)


def labels(note):
    time.sleep(0.03)  # so that the answer is kept, and a stale one would show
    with quoth.open() as memory:
        return memory.show(note.id)["recheck"]["labels"]


@pytest.fixture
def note(project):
    git(project, "checkout", "-qb", "feature/tax")
    with quoth.open() as memory:
        note = memory.remember("Tax is added last")
    work(project, "one")
    work(project, "two")
    assert labels(note) == []
    git(project, "checkout", "-q", "main")
    work(project, "other")
    assert labels(note) == LABEL
    return note


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        ["merge --no-edit feature/tax"],
        ["merge --squash feature/tax", "commit -m Squashed"],
        ["cherry-pick main..feature/tax", "pack-refs --all"],
    ],
)
def test_the_label_goes_once_the_branch_is_merged(project, note, steps, deleted):
    for step in steps + ["branch -D feature/tax"] * deleted:
        git(project, *step.split())
    assert labels(note) == []


def test_an_abandoned_or_half_taken_branch_keeps_its_label(project, note):
    git(project, "cherry-pick", "feature/tax")
    assert labels(note) == LABEL
    git(project, "branch", "-D", "feature/tax")
    assert labels(note) == LABEL


def test_work_in_another_worktree_is_unmerged_before_its_first_commit(project, tmp_path):
    git(project, "worktree", "add", "-qb", "feature/tax", tmp_path / "tax")
    with quoth.open(tmp_path / "tax") as there, quoth.open() as here:
        assert labels(there.remember("Tax is added last")) == LABEL
        assert there.show(here.remember("From the trunk").id)["recheck"]["labels"] == []


def test_open_work_of_the_current_branch_comes_first(cli, project):
    cli("remember", "On the trunk", "--kind", "todo")
    git(project, "checkout", "-qb", "feature/tax")
    work(project, "one")
    cli("remember", "On the branch", "--kind", "todo")
    git(project, "checkout", "-q", "main")
    assert [todo["text"] for todo in cli.json("due")] == ["On the trunk", "On the branch"]
    assert LABEL[0] in cli("due")
