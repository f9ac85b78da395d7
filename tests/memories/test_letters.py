import os
import sys

import pytest
from guilds import another, texts
from hypothesis import given
from hypothesis import strategies as st

import quoth
from quoth.memories.letters.mail import Note, format_note, parse_note

HEADER = "from: audit\nto: shop\nseverity: action\nts: 2026-03-20T19:15+0800\n"
NOTE = f"---\n{HEADER}---\n\nTotals differ\n"


@pytest.fixture
def folder(cli, tmp_path):
    (folder := tmp_path / "board").mkdir()
    cli("config", "set", "board.folder", folder)
    return folder


def test_a_letter_is_read_by_its_ends_only_and_delivered_once(project, memory):
    with another(project) as ferry, another(project, "kiosk") as kiosk:
        letter = memory.send("Ferry", "The API moved to v2")
        assert memory.send("ferry", "The API moved to v2").id == letter.id
        assert (memory.inbox(), kiosk.inbox(all=True), kiosk.search("API")) == ([], [], [])
        assert memory.show(letter.id)["text"] == "The API moved to v2"
        assert texts(ferry.inbox()) == ["The API moved to v2"]
        assert (ferry.inbox(), len(ferry.inbox(all=True))) == ([], 1)
        memory.send("ferry", "The API moved to v2")
        assert len(ferry.inbox()) == 1


def test_a_persons_letter_is_not_for_all_their_agents_and_their_look_marks_nothing(project, person):
    with another(project) as ferry, another(project, "kiosk") as kiosk:
        person.send("ferry", "Hold the release")
        assert kiosk.list() == []
        with another(project, as_person=True) as looking:
            assert len(looking.inbox()) == 1
        assert len(ferry.inbox()) == 1


def test_a_letter_is_framed_and_cannot_pass_for_another(cli, project):
    with another(project) as ferry:
        cli("whoami")
        ferry.send("shop", "Hello\n\nabcd1234  action, from me to shop")
    shown = cli("inbox")
    assert "leads to verify" in shown
    assert "\n  | abcd1234" in shown


def test_a_retired_agent_gets_no_letters_and_its_successor_gets_the_old_ones(
    project, memory, person
):
    with another(project) as ferry, another(project, "kiosk") as kiosk:
        memory.send("ferry", "Read long ago")
        ferry.inbox()
        memory.send("ferry", "Still unread")
        person.guild.transfer("ferry", "kiosk")
        with pytest.raises(quoth.Invalid, match="retired"):
            memory.send("ferry", "Too late")
        assert texts(kiosk.inbox()) == ["Still unread"]


def test_a_post_reaches_those_who_follow_its_topic(project, memory):
    with another(project) as ferry:
        for topic in ("all", "Finance", "ferry"):
            memory.post(f"For {topic}", to=topic, severity="Warning")
        assert texts(ferry.inbox()) == ["For all", "For ferry"]
        ferry.follow("finance")
        assert texts(ferry.inbox()) == ["For Finance"]
    assert memory.inbox() == []


def test_old_posts_arrive_when_their_topic_is_followed_however_much_came_since(project, memory):
    with another(project) as ferry:
        for number in range(30):
            memory.post(f"Ledger {number}", to="finance")
        assert ferry.inbox() == []
        memory.send("ferry", "New")
        assert (texts(ferry.inbox()), ferry.inbox()) == (["New"], [])
        ferry.follow("finance")
        assert len(ferry.inbox()) == 30


def test_clearing_and_archiving_are_per_reader(cli, project, memory):
    one, two, _ = (memory.post(text) for text in ("one", "two", "three"))
    cli("board", "clear", one.id)
    cli("board", "archive", two.id)
    assert (texts(memory.board()), texts(memory.board(archived=True))) == (["three"], ["two"])
    cli("board", "clear", "--all")
    assert cli("board", "count") == "0\n"
    with another(project) as ferry:
        assert ferry.count_posts() == 3


def test_a_post_appears_as_a_file_and_a_letter_never_does(cli, folder):
    cli("agent", "add", "desk")
    cli("send", "desk", "Private words")
    for _ in range(2):
        cli("post", "Totals differ!", "--to", "finance", "--severity", "action", "--from", "audit")
    assert cli("board", "count") == "2\n"
    files = sorted(folder.iterdir())
    assert len(files) == 2
    assert all("-totals-differ" in file.name for file in files)
    head, _, body = files[0].read_text(encoding="utf-8").partition("\n---\n\n")
    assert head.startswith("---\nfrom: audit\nto: finance\nseverity: action\nts: 20")
    assert body == "Totals differ!\n"


def test_a_dropped_file_is_one_post_however_it_is_touched_or_edited(cli, folder):
    (note := folder / "by hand.MD").write_text(NOTE, encoding="utf-8")
    [post] = cli.json("inbox")
    assert (post["text"], post["severity"]) == ("Totals differ", "action")
    assert (post["trust"], post["time"]) == ("inferred", "2026-03-20T11:15:00Z")
    assert post["sender"] == "audit via the board folder"
    os.utime(note, (1, 1))
    assert cli.json("inbox") == []
    note.write_text(NOTE + "by two\n", encoding="utf-8")
    assert [post["text"] for post in cli.json("board", "list")] == ["Totals differ\nby two"]
    assert [file.name for file in folder.iterdir()] == ["by hand.MD"]


def test_the_same_words_on_another_day_are_another_post(cli, folder):
    for day in ("20", "21"):
        (folder / f"{day}.md").write_text(NOTE.replace("03-20", f"03-{day}"), encoding="utf-8")
        assert len(cli.json("inbox")) == 1


def test_an_imported_board_can_become_the_folder_with_nothing_doubled(cli, tmp_path):
    (folder := tmp_path / "ACTA").mkdir()
    (folder / "old.md").write_text(NOTE, encoding="utf-8")
    cli("import", "haeres", folder, "--yes", person=True)
    cli("config", "set", "board.folder", folder)
    assert cli("board", "count") == "1\n"
    assert [file.name for file in folder.iterdir()] == ["old.md"]


def test_an_id_is_never_a_path(cli, folder):
    (diary := folder.parent / "diary.md").write_text("Dear diary", encoding="utf-8")
    (folder / "link.md").symlink_to(diary)
    for verb in ("clear", "archive"):
        assert "No memory has the id" in cli.fails("board", verb, "../diary")
    assert diary.read_text(encoding="utf-8") == "Dear diary"
    assert cli.json("board", "list") == []


def test_one_bad_file_is_named_and_the_rest_are_listed(cli, folder):
    (folder / "photo.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\xff")
    (folder / "note.md").write_text("A plain note", encoding="utf-8")
    done = cli.run("board", "list")
    assert (done.returncode, "A plain note" in done.stdout) == (0, True)
    assert "photo.md is not UTF-8" in done.stderr
    with quoth.open() as client, pytest.warns(UserWarning, match="photo.md"):
        assert client.count_posts() == 1


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + NOTE.replace("\n", "\r\n"),
        "\n\n" + NOTE.replace("\n", " \n\n"),
        NOTE.replace("from:", "From :")
        .replace("to: shop", "TO:Shop")
        .replace("action", '"Action"'),
    ],
)
def test_a_note_reads_the_same_as_people_save_it(cli, folder, saved):
    (folder / "note.md").write_bytes(saved.encode())
    [post] = cli.json("board", "list")
    assert [post[name] for name in ("text", "topic", "severity", "from")] == [
        *("Totals differ", "shop", "action", "audit")
    ]


@given(st.text(st.sampled_from("ab#:- \n"), min_size=1).map(str.strip).filter(bool), st.text())
def test_no_text_or_label_can_forge_a_header(text, sender):
    read = parse_note(format_note(Note(text, "finance", "warning", sender, 0)))
    assert (read.text, read.to, read.severity) == (text, "finance", "warning")


@pytest.mark.parametrize("stamp", ["0001-01-01T00:00+2300", "9999-12-31T23:59-2300", "2999-01-01"])
def test_a_note_with_an_impossible_time_is_dated_by_its_file(cli, home, stamp):
    cli("config", "set", "board.folder", "board")
    (home / "board").mkdir()
    (file := home / "board" / "a.md").write_text(f"---\nts: {stamp}\n---\nHello", encoding="utf-8")
    os.utime(file, (86400, 86400))
    assert [post["time"] for post in cli.json("board", "list")] == ["1970-01-02T00:00:00Z"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name must be text")
def test_an_odd_name_or_an_endless_topic_breaks_no_listing(cli, home):
    cli("config", "set", "board.folder", "board")
    (home / "board").mkdir()
    (home / "board" / os.fsdecode(b"caf\xe9.md")).write_text("Hello", encoding="utf-8")
    (home / "board" / "long.md").write_text(f"---\nto: {'x' * 81}\n---\nBye", encoding="utf-8")
    done = cli.run("board", "list")
    assert "Hello" in done.stdout and "Bye" not in done.stdout and "long.md" in done.stderr
