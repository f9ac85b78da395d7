"""Who is whose project: apart when the signs disagree, and the same through a move."""

import os
import shutil
import time

import pytest
from basics import git, make_repo, needs
from folders import clone, hold_session, known, note, notes, plain, said, set_origin, the_person

import quoth
from quoth.system.birth import folder_fingerprint

BOILERPLATE, ACME, GLOBEX = (f"https://example.com/{n}" for n in ("boilerplate", "acme", "globex"))


@pytest.fixture
def template(tmp_path):
    return make_repo(tmp_path / "template")


@pytest.fixture
def births(tmp_path):
    needs(folder_fingerprint(str(tmp_path)), "a file system that tells when a folder was made")


@pytest.mark.parametrize("seen_after_change", [True, False])
@pytest.mark.parametrize("origin", [BOILERPLATE, GLOBEX])
def test_a_former_origin_attracts_no_clone(template, tmp_path, origin, seen_after_change):
    note(acme := clone(template, tmp_path / "acme", BOILERPLATE), "acme's")
    set_origin(acme, ACME)
    if seen_after_change:
        notes(acme)
    globex = clone(template, tmp_path / "globex", origin)
    assert notes(globex) == []
    set_origin(globex, GLOBEX)
    assert (notes(globex), notes(acme)) == ([], ["acme's"])
    assert notes(clone(template, tmp_path / "again", ACME)) == ["acme's"]


@pytest.mark.parametrize("changed", ["acme", "globex"])
@pytest.mark.parametrize("first_used", ["acme", "globex"])
def test_two_clones_part_when_their_origins_do(template, tmp_path, changed, first_used):
    note(acme := clone(template, tmp_path / "acme", BOILERPLATE), "acme's")
    assert notes(globex := clone(template, tmp_path / "globex", BOILERPLATE)) == ["acme's"]
    set_origin(tmp_path / changed, "https://example.com/own")
    notes(tmp_path / first_used)
    assert (notes(globex), notes(acme)) == ([], ["acme's"])


def test_a_remote_that_is_renamed_in_every_clone_keeps_them_together(template, tmp_path):
    clones = [clone(template, tmp_path / name, ACME) for name in ("one", "two")]
    note(clones[0], "kept")
    notes(clones[1])
    for folder in clones:
        set_origin(folder, GLOBEX)
    assert [notes(folder) for folder in clones[::-1]] == [["kept"], ["kept"]]


@pytest.mark.parametrize("name", ["acme", "globex"])
@pytest.mark.parametrize(
    ("first", "second"), [(ACME, GLOBEX), (None, GLOBEX), (ACME, None), (None, None)]
)
def test_a_clone_inherits_nothing_from_a_deleted_one(template, tmp_path, name, first, second):
    note(clone(template, tmp_path / "acme", first), "acme's")
    shutil.rmtree(tmp_path / "acme")
    assert notes(clone(template, tmp_path / name, second)) == []


@pytest.mark.parametrize("make", [plain, make_repo, lambda folder: make_repo(folder, ACME)])
@pytest.mark.parametrize("commits", [True, False])
def test_a_fresh_repository_at_a_used_path_is_new(tmp_path, births, make, commits):
    note(folder := make(tmp_path / "work"), "the first's")
    shutil.rmtree(folder)
    git(plain(folder), "init", "-q")
    if commits:
        git(folder, "commit", "-q", "--allow-empty", "-m", "Another start")
    assert notes(folder) == []


def test_cloning_again_or_moving_to_another_disk_keeps_the_project(template, tmp_path):
    note(acme := clone(template, tmp_path / "acme", ACME), "acme's")
    shutil.rmtree(acme)
    assert notes(clone(template, acme, ACME)) == ["acme's"]
    note(template, "no origin")
    shutil.copytree(template, moved := tmp_path / "disk" / "template")
    shutil.rmtree(template)
    assert notes(moved) == ["no origin"]


def test_a_repository_unpacked_from_an_archive_of_itself_is_the_same(template):
    note(template, "kept")
    shutil.copytree(template, archive := template.with_name("archive"))
    shutil.rmtree(template)
    seconds = int((archive / ".git/description").stat().st_mtime)
    os.utime(archive / ".git/description", (seconds, seconds))
    assert notes(archive.rename(template)) == ["kept"]


def test_transcripts_of_what_was_at_a_path_before_go_to_that_project(template, tmp_path, cli):
    note(work := clone(template, tmp_path / "work", ACME), "acme's")
    hold_session(work, "topic medlars")
    work.rename(away := tmp_path / "away")
    time.sleep(0.05)
    hold_session(clone(template, work, GLOBEX), "topic quinces")
    notes(work)
    cli("backfill", "--yes", cwd=work)
    cli("ingest", os.path.expanduser("~/.claude"))
    assert (said(work), said(away)) == (["topic quinces"], ["topic medlars"])


def test_history_may_be_swapped_within_one_repository(template, tmp_path):
    other = make_repo(tmp_path / "other")
    git(folder := plain(tmp_path / "replay"), "init", "-q")
    stores = "".join(f"{source}/.git/objects\n" for source in (template, other))
    (folder / ".git/objects/info/alternates").write_text(stores, encoding="utf-8")
    note(folder, "0")
    for number, source in enumerate((template, other, template), 1):
        git(folder, "symbolic-ref", "HEAD", f"refs/heads/branch-{number}")
        git(folder, "reset", "-q", "--hard", git(source, "rev-parse", "HEAD"))
        git(folder, "gc", "-q")
        note(folder, str(number))
    assert notes(folder) == ["0", "1", "2", "3"]
    assert len(known()) == 1


@pytest.mark.parametrize("above", ["user", "user/dev"])
def test_git_init_above_plain_projects_leaves_each_itself(tmp_path, above):
    shop, diary = (plain(tmp_path / above / name) for name in ("shop", "diary"))
    note(shop, "shop's")
    with the_person(diary) as person:
        person.guild.switch_project(on=False)
    git(tmp_path / above, "init", "-q")
    note(tmp_path / above, "the repository's")
    assert (notes(shop), notes(diary), notes(plain(shop / "src"))) == (["shop's"], [], [])
    with pytest.raises(quoth.Forbidden):
        note(diary, "while off")
    later = notes(plain(tmp_path / above / "later"))
    assert later == ([] if above == "user" else ["the repository's"])


@pytest.mark.parametrize("used_between", [True, False])
def test_a_plain_folder_is_followed_through_git_init_and_renames(tmp_path, births, used_between):
    note(folder := plain(tmp_path / "draft"), "kept")
    steps = [
        lambda: folder.rename(tmp_path / "second"),
        lambda: git(folder, "init", "-q") or folder,
        lambda: git(folder, "commit", "-q", "--allow-empty", "-m", "Start") or folder,
        lambda: folder.rename(tmp_path / "third"),
        lambda: set_origin(folder, ACME),
    ]
    for step in steps:
        folder = step()
        assert not used_between or notes(folder) == ["kept"]
    assert notes(plain(tmp_path / "draft")) == []
    assert notes(folder) == ["kept"]


def test_a_subfolder_or_submodule_points_to_its_parent(template, tmp_path, project):
    note(folder := plain(tmp_path / "thesis"), "kept")
    note(project, "kept")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", template, "lib")
    for inner, parent in ((plain(folder / "figures"), "thesis"), (project / "lib", "shop")):
        with the_person(inner) as person:
            assert f"inside the project {parent}" in person.brief()
            person.guild.link_projects(parent)
            assert "project link" not in person.brief()
        assert notes(inner) == ["kept"]


def test_each_repositorys_own_memory_files_are_imported(cli, tmp_path):
    folders = [make_repo(tmp_path / name) for name in ("acme", "globex")]
    for folder in folders:
        memory = plain(folder / ".claude" / "memory")
        (memory / "MEMORY.md").write_text(f"Of {folder.name}", encoding="utf-8")
    for added in (1, 0):
        for folder in folders:
            words = ("claude-memory", folder / ".claude/memory", "--project", folder)
            assert cli.json("import", *words)["added"] == added
    assert [notes(folder) for folder in folders] == [["Of acme"], ["Of globex"]]


def test_the_pointer_to_a_project_with_the_same_history_does_not_name_it(template, tmp_path):
    note(clone(template, tmp_path / "acme", ACME), "kept")
    with the_person(clone(template, tmp_path / "globex", GLOBEX)) as person:
        assert "quoth project link" in person.brief()
        assert "acme" not in person.brief()
