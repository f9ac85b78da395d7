"""Projects that are skipped or off stay on their machine."""

import time

import pytest
from basics import Quoth, files_holding, make_repo
from fleet import level
from folders import plain

from quoth.system.settings import set_config


def arrived(server, machine):
    """All that the server gives a new machine."""
    return Quoth()(
        "export", person=True, **machine("new").connect(server.url, server.token()).options
    )


def remember(laptop, folder, text):
    with laptop.open(project=folder) as memory:
        memory.remember(text)


def test_a_skipped_project_stays_home_when_renamed_with_all_inside_it(server, machine, tmp_path):
    laptop = machine("laptop").connect(server.url, server.token())
    set_config(str(laptop.home), "sync.skip_projects", ["diary"])
    remember(laptop, diary := plain(tmp_path / "diary"), "medlar one")
    journal = diary.rename(tmp_path / "journal")
    remember(laptop, make_repo(journal / "medlar-drafts"), "medlar two")
    remember(laptop, journal, "medlar three")
    laptop.remember("quince")
    level(laptop)
    sent = arrived(server, machine)
    assert ("quince" in sent, "medlar" in sent) == (True, False)
    assert "skip_projects" not in Quoth().run("doctor", **laptop.options).stdout
    set_config(str(laptop.home), "sync.skip_projects", ["dairy"])
    assert "'dairy', which is no project" in Quoth().run("doctor", **laptop.options).stdout


def test_connect_lists_what_would_go_and_lets_the_person_choose(server, machine, tmp_path):
    laptop = machine("laptop")
    laptop.remember("quince")
    for name in ("diary", "medical"):
        remember(laptop, make_repo(tmp_path / name), f"medlar of {name}")
    options = laptop.options | {"person": True}
    options["env"] = options["env"] | {"QUOTH_TOKEN": server.token()}
    asked = Quoth().fails("connect", server.url, stdin="\n", **options)
    assert all(words in asked for words in ("1. diary", "2. medical", "3. shop", "word for word"))
    assert "quince" not in arrived(server, lambda name: machine("early"))
    Quoth()("connect", server.url, "--skip", "medical", stdin="1\ny\n", **options)
    sent = arrived(server, machine)
    assert ("quince" in sent, "medlar" in sent) == (True, False)


@pytest.mark.sqlite_only
def test_what_another_machine_stored_while_off_goes_no_further(pair):
    laptop, desk = pair
    level(*pair)
    with laptop.open(as_person=True) as person:
        person.guild.switch_project(on=False)
        laptop.sync()
        desk.remember("medlar")
        time.sleep(0.002)
        person.guild.switch_project(on=True)
    level(*pair)
    assert files_holding(laptop.home, "medlar") == []


def test_a_split_reaches_the_other_machine_and_is_not_linked_again(pair, tmp_path):
    laptop, desk = pair
    fork = make_repo(tmp_path / "fork", "https://example.com/team/shop.git")
    laptop.remember("shop's")
    with laptop.open(project=fork, as_person=True) as person:
        its_note = person.remember("fork's")
        level(*pair)
        person.guild.split_project(str(fork), also=its_note.id)
    level(*pair)
    assert (laptop.texts(), laptop.texts(fork), desk.texts()) == (
        ["shop's"],
        ["fork's"],
        ["shop's"],
    )
