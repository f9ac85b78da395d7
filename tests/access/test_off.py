"""Off means off: for every folder inside, and for every way in, then and later."""

import json
import shutil
import time

import pytest
from basics import git, make_repo
from folders import clone, hold_session, note, plain, said, say_now, the_person
from hooks import hook
from transcripts import chat, write_rows

import quoth

AGENT = {"CLAUDE_CODE_CHILD_SESSION": "1"}


def switch(folder, on):
    with the_person(folder) as person:
        person.guild.switch_project(on=on)


def is_remembered(folder):
    try:
        return bool(note(folder, "A try"))
    except quoth.Forbidden:
        return False


def stored(sql):
    return sorted(text for (text,) in sql("SELECT text FROM records WHERE type = 'turn'"))


def test_off_covers_every_folder_inside(project, tmp_path):
    library, clients = make_repo(tmp_path / "library"), plain(tmp_path / "clients")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(project, "worktree", "add", "-q", tmp_path / "side")
    note(earlier := make_repo(clients / "earlier"), "Before")
    switch(project, False)
    switch(clients, False)
    inside = [project / "lib", make_repo(project / "vendor/x"), make_repo(tmp_path / "side/y")]
    inside += [earlier, plain(clients / "a" / "b")]
    assert [is_remembered(folder) for folder in inside] == [False] * 5
    assert is_remembered(library)
    assert is_remembered(plain(tmp_path / "clients-2"))
    switch(earlier, True)
    assert (is_remembered(earlier), is_remembered(clients)) == (True, False)
    switch(clients, False)
    assert not is_remembered(earlier)
    switch(project, True)
    assert is_remembered(project / "lib")


def test_off_follows_a_folder_and_stays_at_its_place(project, tmp_path):
    switch(diary := plain(tmp_path / "diary"), False)
    diary.rename(journal := tmp_path / "journal")
    assert not is_remembered(plain(journal / "june"))
    assert not is_remembered(journal)
    switch(work := clone(project, tmp_path / "work", "https://example.com/one"), False)
    shutil.rmtree(work)
    assert not is_remembered(make_repo(work))


def test_a_clone_that_parts_from_a_project_that_is_off_stays_off(project, tmp_path):
    clones = [clone(project, tmp_path / name, "https://example.com/one") for name in "ab"]
    for folder in clones:
        switch(folder, False)
    git(clones[1], "remote", "set-url", "origin", "https://example.com/two")
    assert not is_remembered(clones[1])


WAYS = {
    "an agent's backfill": lambda cli, path: cli("backfill", "--yes", env=AGENT),
    "a person's backfill": lambda cli, path: cli("backfill", "--yes", person=True),
    "an agent's ingest": lambda cli, path: cli("ingest", path, env=AGENT),
    "a person's ingest": lambda cli, path: cli("ingest", path, person=True),
    "ingest elsewhere": lambda cli, path: cli("ingest", path, "--project", path.parent),
    "a copy": lambda cli, path: cli("ingest", shutil.copy(path, "copy.jsonl"), env=AGENT),
    "a hook": lambda cli, path: hook("SessionStart", transcript_path=path),
}


@pytest.mark.parametrize("way", WAYS)
def test_what_was_said_while_off_is_never_stored(cli, project, sql, way):
    session = hold_session(project, "before")
    for word in ("between", "after"):
        switch(project, False)
        say_now(session, "while off")
        switch(project, True)
        say_now(session, word)
    WAYS[way](cli, session.path)
    assert stored(sql) == ["after", "before", "between"]


@pytest.mark.parametrize("way", WAYS)
def test_a_disabled_session_is_never_stored(cli, project, sql, way):
    session = hold_session(project, "while disabled")
    hook("SessionStart", session_id=session.id, env={"QUOTH_DISABLE": "1"})
    WAYS[way](cli, session.path)
    assert stored(sql) == []


def test_a_subfolders_stretch_outlasts_a_rename_of_its_parent(cli, tmp_path, sql):
    switch(diary := plain(tmp_path / "diary"), False)
    session = hold_session(plain(diary / "june"), "while off")
    switch(diary, True)
    say_now(session, "after")
    note(diary.rename(tmp_path / "journal"), "Renamed")
    cli("ingest", session.path)
    assert stored(sql) == ["after"]


def test_rows_with_no_time_count_from_their_file(memory, project, tmp_path):
    switch(project, False)
    time.sleep(0.02)
    during = chat(tmp_path / "during.jsonl", "topic medlars")
    switch(project, True)
    time.sleep(0.02)
    report = memory.ingest([during, chat(tmp_path / "after.jsonl", "topic quinces")])
    assert said(project) == ["topic quinces"]
    assert "was off" in report.skipped[str(during)]


def test_an_import_leaves_out_what_was_written_while_off(cli, project, tmp_path):
    files = plain(tmp_path / "memory")
    for on in (False, True):
        switch(project, on)
        time.sleep(0.02)
        (files / f"{on}.md").write_text(f"On: {on}", encoding="utf-8")
    cli("import", "claude-memory", files, "--project", project)
    assert [memory["text"] for memory in cli.json("list")] == ["On: True"]


@pytest.mark.sqlite_only  # on PostgreSQL, a copy of the home is the same store
def test_records_of_a_copy_that_had_not_heard_are_left_out(cli, project, home, tmp_path):
    note(project, "Before")
    shutil.copytree(home, other := tmp_path / "other")
    switch(project, False)
    with quoth.open(home=other) as memory:
        memory.remember("While off")
    switch(project, True)
    lines = cli("export", person=True, env={"QUOTH_HOME": str(other)}).splitlines()
    cli("import", "quoth", write_rows(tmp_path / "x.jsonl", map(json.loads, lines)), person=True)
    assert [memory["text"] for memory in cli.json("list")] == ["Before"]
