from concurrent.futures import ThreadPoolExecutor

import pytest
from guilds import another, texts

import quoth


def test_a_block_is_set_appended_to_and_keeps_its_history(cli):
    cli("block", "set", "Context", "Working on refunds")
    cli("block", "append", "context", "-", stdin="\ufeffNext: invoices\r\nThen: tax\r\n")
    assert cli("block", "get", "context") == "Working on refunds\nNext: invoices\nThen: tax\n"
    history = cli.json("block", "history", "context")
    assert [version["status"] for version in history] == ["live", "superseded"]
    cli("block", "clear", "context")
    assert cli.json("block", "get", "context")["text"] == ""


def test_context_is_the_projects_and_the_rest_are_the_persons(project, memory, person):
    memory.set_block("context", "Refunds")
    proposed = memory.set_block("style", "Short answers")
    assert proposed.status == "pending"
    person.approve(proposed.id)
    with another(project) as ferry:
        assert {b.label: b.text for b in ferry.blocks() if b.text} == {"style": "Short answers"}
        person.guild.grant("ferry", keys=["shop"], clearances=["shop"])
        assert ferry.block("context").text == ""


def test_concurrent_appends_lose_nothing(project):
    def append(number):
        with quoth.open() as client:
            client.append_block("context", f"line {number}")

    append(0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(1, 12)))
    with quoth.open() as client:
        lines = client.block("context").text.splitlines()
    assert sorted(lines) == sorted(f"line {number}" for number in range(12))


def test_proposals_and_edits_made_meanwhile_are_all_kept(memory, person):
    person.set_block("user", "Ada\nLives in Oslo")
    first = memory.append_block("user", "Likes tabs")
    second = memory.append_block("user", "Uses fish")
    person.set_block("user", "Ada\nLives in Bergen")
    person.approve(second.id)
    person.approve(first.id)
    lines = ["Ada", "Likes tabs", "Lives in Bergen", "Uses fish"]
    assert sorted(memory.block("user").text.splitlines()) == lines
    person.append_block("user", "Has a cat")
    assert len(person.block("user").versions) == 1
    assert sorted(person.block("user").text.splitlines()) == sorted([*lines, "Has a cat"])


def test_an_edit_of_an_older_version_keeps_what_came_since(memory):
    read = memory.set_block("context", "one\ntwo")
    memory.append_block("context", "three")
    memory.set_block("context", "one\nfour", base=read.id[:8])
    assert memory.block("context").text == "one\nthree\nfour"


def test_a_block_can_go_back_to_an_earlier_text(memory):
    for text in ("one", "two", "one"):
        memory.set_block("context", text)
    assert texts(memory.block_history("context")) == ["one", "two", "one"]


def test_no_side_door_makes_a_block_too_long(memory, person):
    version = person.set_block("user", "x" * 5000)
    waiting = memory.set_block("user", "short")
    for attempt in (
        lambda: person.append_block("user", "y"),
        lambda: person.supersede(version.id, "y" * 5001),
        lambda: person.remember("y" * 5001, kind="block"),
        lambda: person.approve(waiting.id, edit="y" * 5001),
    ):
        with pytest.raises(quoth.Invalid):
            attempt()
    assert person.block("user").text == "x" * 5000


@pytest.mark.parametrize("label", ["", "../user", "two words", "x" * 41])
def test_a_bad_label_is_refused(memory, label):
    with pytest.raises(quoth.Invalid, match="label"):
        memory.set_block(label, "text")
