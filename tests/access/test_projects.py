import shutil

import pytest
from basics import git, make_repo

import quoth


def note(folder, text):
    with quoth.open(project=folder) as memory:
        memory.remember(text)


def notes(folder):
    with quoth.open(project=folder) as memory:
        return [m.text for m in memory.list(kind="note")]


def test_repositories_with_like_names_keep_apart(tmp_path):
    folders = [make_repo(tmp_path / name) for name in ("bakery/api", "ferry/api", "ferry-api")]
    for folder in folders:
        note(folder, str(folder))
    assert [notes(folder) for folder in folders] == [[str(folder)] for folder in folders]


def test_a_worktree_shares_its_repositorys_memory(project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    note(tmp_path / "side", "from the side")
    git(project, "worktree", "remove", str(tmp_path / "side"))
    (project / "src").mkdir()
    assert notes(project / "src") == ["from the side"]


def test_clones_are_matched_by_any_spelling_of_their_origin(tmp_path):
    note(make_repo(tmp_path / "a", "git@example.com:Team/shop.git"), "one project")
    assert notes(make_repo(tmp_path / "b", "https://me:pw@example.com/team/shop/")) == [
        "one project"
    ]


def test_a_moved_repository_is_known_again_but_a_copy_is_not(tmp_path):
    note(make_repo(tmp_path / "old"), "kept")
    shutil.copytree(tmp_path / "old", tmp_path / "copy")
    assert notes(tmp_path / "copy") == []
    (tmp_path / "old").rename(tmp_path / "new")
    assert notes(tmp_path / "new") == ["kept"]


def test_another_repository_at_the_same_path_is_another_project(tmp_path):
    folder = make_repo(tmp_path / "work", "https://example.com/one")
    note(folder, "first")
    folder.rename(tmp_path / "away")
    make_repo(tmp_path / "other", "https://example.com/two").rename(folder)
    assert notes(folder) == []
    assert notes(tmp_path / "away") == ["first"]


def test_inside_a_host_no_argument_leads_to_another_project(project, tmp_path, monkeypatch):
    note(make_repo(tmp_path / "vault"), "quince-4471")
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    for arguments in ({"project": tmp_path / "vault"}, {"agent": "vault"}, {"as_person": True}):
        with pytest.raises(quoth.Forbidden):
            quoth.open(**arguments)
    assert notes(project) == []


def test_a_mistyped_folder_founds_no_project_and_one_that_is_gone_is_still_found(cli, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    cli("remember", "Kept", "--project", gone)
    gone.rmdir()
    assert "Kept" in cli("list", "--project", gone)
    for slip in (tmp_path / "goen", "gone"):
        assert "no folder" in cli.fails("remember", "Lost", "--project", slip)
    cli.fails("list", "--project", tmp_path, env={"CLAUDECODE": "1"})
    assert [project["name"] for project in cli.json("project", "list")] == ["gone", "shop"]
