"""`quoth project split` undoes a merge, whoever made it."""

import shutil
import time

import pytest
from basics import git, make_repo
from folders import (
    another_home,
    clone,
    hold_session,
    note,
    notes,
    plain,
    said,
    say_now,
    set_origin,
    the_person,
)

import quoth
from quoth.access import entities
from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.sharing.backup import restore

BOILERPLATE, ACME, GLOBEX = (f"https://example.com/{n}" for n in ("boilerplate", "acme", "globex"))


def ingest(folder, session):
    with quoth.open(project=folder) as memory:
        memory.ingest([session.path])
    return session


def as_released(folders, urls):
    """One project with these folders and origins, in the facts that version 0.1.0 wrote."""
    with open_home(None, role=PERSON) as ctx:
        db, guild = ctx.db, ctx.guild
        project = entities.create(db, "project", folders[0].name, guild.person, guild=guild.id)
        entities.add_agent(db, guild, folders[0].name, project)
        root = git(folders[0], "rev-list", "--max-parents=0", "HEAD")
        slots = [f"path:{guild.machine}:{folder}" for folder in folders]
        for slot in [*slots, f"commit:{root}", *(f"url:{url[8:]}" for url in urls)]:
            time.sleep(0.002)
            entities.set_fact(db, project, slot, "yes", guild.person)


@pytest.fixture
def merged(project, tmp_path):
    """Two clones of a boilerplate, each with a session and a note, in one project."""
    folders = [clone(project, tmp_path / name, BOILERPLATE) for name in ("acme", "globex")]
    made = [note(folder, f"{folder.name}'s") for folder in folders]
    sessions = [ingest(f, hold_session(f, f"topic {f.name}")) for f in folders]
    return *folders, made[1], sessions[1]


@pytest.mark.parametrize("parted", [False, True])
def test_a_folder_takes_its_sessions_and_the_memories_named(cli, merged, parted):
    acme, globex, its_note, session = merged
    if parted:
        set_origin(globex, GLOBEX)
    assert "Only a person" in cli.fails("project", "split", globex, "--yes")
    preview = cli.run("project", "split", globex, stdin="n\n", person=True)
    assert its_note.id[:8] in preview.stdout + preview.stderr
    assert said(acme) == ["topic acme", "topic globex"]

    cli("project", "split", "--with", its_note.id[:8], "--yes", cwd=globex, person=True)

    ingest(globex, say_now(session, "topic more"))
    assert (notes(acme), said(acme)) == (["acme's"], ["topic acme"])
    assert (notes(globex), said(globex)) == (["globex's"], ["topic globex", "topic more"])
    assert "topic globex" not in cli("brief", cwd=acme)
    assert "topic globex" in cli("brief", cwd=globex)


@pytest.mark.sqlite_only
def test_a_split_outlasts_a_restore_and_an_export(cli, merged, tmp_path, monkeypatch):
    acme, globex, *_ = merged
    copy = cli.json("backup")["backup"]
    cli("export", "--output", before := tmp_path / "before.jsonl", person=True)
    cli("project", "split", globex, "--yes", person=True)
    restore(None, PERSON, copy)
    cli("import", "quoth", before, person=True)
    assert (said(acme), said(globex)) == (["topic acme"], ["topic globex"])
    cli("export", "--output", after := tmp_path / "after.jsonl", person=True)
    monkeypatch.setenv("QUOTH_HOME", another_home(tmp_path / "second"))
    for file in (before, after):
        cli("import", "quoth", file, person=True)
    assert "topic globex" not in cli("export", "--agent", "acme")
    assert "topic globex" in cli("export", "--agent", "globex")


def test_a_link_is_undone(project, tmp_path):
    folders = [project, make_repo(tmp_path / "ferry")]
    for folder in folders:
        note(folder, f"{folder.name} before")
    with the_person(project) as person:
        person.guild.link_projects("ferry")
        for folder in folders:
            note(folder, f"{folder.name} while linked")
        person.guild.split_project(str(folders[1]))
    for folder in folders:
        assert notes(folder) == [f"{folder.name} before", f"{folder.name} while linked"]


def test_clones_that_the_released_version_merged_part_by_themselves(project, tmp_path):
    folders = [clone(project, tmp_path / "acme", ACME), clone(project, tmp_path / "globex", GLOBEX)]
    as_released(folders, [BOILERPLATE, ACME, GLOBEX])
    with quoth.open(agent="acme") as memory:
        memory.remember("acme's")
    assert notes(clone(project, tmp_path / "third", BOILERPLATE)) == []
    assert [notes(folder) for folder in folders[::-1]] == [[], ["acme's"]]


def test_the_released_versions_projects_are_still_themselves(project, tmp_path):
    as_released([project], [])
    with quoth.open(agent="shop") as memory:
        memory.remember("kept")
    assert notes(project.rename(tmp_path / "moved")) == ["kept"]


def test_a_released_project_is_not_what_stands_at_its_path_now(tmp_path):
    as_released([work := make_repo(tmp_path / "work")], [])
    with quoth.open(agent="work") as memory:
        memory.remember("the first's")
    shutil.rmtree(work)
    git(tmp_path, "init", "-q", str(work))
    assert notes(work) == []


def test_two_repositories_that_had_one_path_are_split_by_time(project):
    note(project, "the first's")
    time.sleep(0.01)
    began = time.time() - 0.005
    note(project, "the second's")
    with the_person(project) as person:
        with pytest.raises(quoth.Invalid, match="--since"):
            person.guild.split_project(".")
        person.guild.split_project(".", since=began)
    assert notes(project) == ["the second's"]
    with quoth.open(agent="shop") as memory:
        assert [m.text for m in memory.list()] == ["the first's"]


def test_a_plain_folder_takes_back_what_a_repository_around_it_got(tmp_path):
    git(home := tmp_path / "user", "init", "-q")
    session = hold_session(thesis := plain(home / "thesis"), "topic thesis")
    with the_person(home) as person:
        person.ingest([session.path], project=home)  # where version 0.1.0 put it
        person.guild.split_project(str(thesis))
    assert (said(home), said(thesis)) == ([], ["topic thesis"])
