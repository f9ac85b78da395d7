"""A restore never undoes a choice that made things more private."""

import pytest
from basics import make_repo
from folders import another_home

import quoth
from quoth.access.gate import PERSON
from quoth.sharing.backup import restore

pytestmark = pytest.mark.sqlite_only


def damage(home):
    with (home / "quoth.db").open("r+b") as file:
        file.write(b"\0" * 100)


def damage_with_no_journal(home):
    (home / "choices.jsonl").unlink()
    damage(home)


def tear_the_journal(home):
    with (home / "choices.jsonl").open("ab") as file:
        file.write(b'\n{"id": "cut \xff')
    damage(home)


FATES = {
    "sound": lambda home: None,
    "damaged": damage,
    "deleted": lambda home: (home / "quoth.db").unlink(),
    "no journal": damage_with_no_journal,
    "torn journal": tear_the_journal,
}


@pytest.mark.parametrize("fate", FATES)
def test_private_choices_outlast_a_restore(cli, home, project, tmp_path, fate):
    ferry, later = make_repo(tmp_path / "ferry"), make_repo(tmp_path / "later")
    with quoth.open(project=ferry), quoth.open(as_person=True) as person:
        shared, secret = person.remember("Shared once"), person.remember("codename medlar")
        person.remember("Stays")
        person.share(shared.id)
        person.guild.grant("ferry", keys="shop", clearances="shop")
    copy = cli.json("backup")["backup"]
    with quoth.open(as_person=True) as person:
        person.unshare(shared.id)
        person.forget(secret.id)
        person.guild.revoke("ferry", keys="shop", clearances="shop")
        person.guild.switch_project("shop", on=False)
        person.guild.switch_project(str(later), on=False)  # the backup does not know it

    FATES[fate](home)
    restore(None, PERSON, copy)

    with quoth.open(project=ferry) as other:
        assert other.list() == []
    with quoth.open(as_person=True) as person:
        assert {m.text for m in person.list()} == {"Shared once", "Stays"}
    for folder in (project, later):
        with quoth.open(project=folder) as memory, pytest.raises(quoth.QuothError, match="not rem"):
            memory.remember("Said while off")


def test_a_dry_run_makes_no_choice(cli, home, tmp_path):
    note = cli.json("remember", "Kept")
    copy = cli.json("backup")["backup"]
    twin = {"env": {"QUOTH_HOME": another_home(tmp_path / "twin")}, "person": True}
    cli("restore", copy, "--yes", **twin)
    cli("forget", note["id"], "--yes", **twin)
    cli("export", "--output", tmp_path / "twin.jsonl", **twin)
    cli("import", "quoth", tmp_path / "twin.jsonl", "--dry-run", person=True)
    restore(None, PERSON, copy)
    assert "Kept" in cli("list")


def test_off_outlasts_the_restore_of_another_stores_backup(cli, tmp_path, monkeypatch):
    cli("remember", "On the old machine")
    copy = cli.json("backup")["backup"]
    monkeypatch.setenv("QUOTH_HOME", another_home(tmp_path / "new"))
    cli("project", "off", person=True)
    restore(None, PERSON, copy)
    assert "not remembered" in cli.fails("remember", "Said while off")
