"""A correction keeps its files and branch, and `--file` follows anchors that are set later."""

import time

import pytest
from basics import git
from guilds import another, in_process, texts


@pytest.fixture(autouse=True)
def code(project):
    for name in ("pay", "ship"):
        (project / f"{name}.py").write_text(f"def {name}():\n    return 1\n")


def anchors(memory):
    return [(one["path"], one["symbol"], one["state"]) for one in memory.recheck.anchors]


def test_a_correction_keeps_the_anchors_and_holds_for_todays_code(project, memory):
    old = memory.remember("Amounts are in cents", files="pay.py::pay")
    (project / "pay.py").write_text("def pay():\n    return 2\n")
    memory.supersede(old.id, "Amounts are in euros, as in ship.py")
    [new] = memory.list()
    assert anchors(new) == [("pay.py", "pay", "unchanged"), ("ship.py", None, "unchanged")]
    assert texts(memory.search("amounts", file="pay.py")) == [new.text]


def test_it_keeps_anchors_as_they_were_last_set(memory):
    old = memory.remember("Amounts are in cents", files="pay.py")
    in_process("anchor", old.id, "ship.py")
    in_process("anchor", old.id, "pay.py", "--remove")
    memory.supersede(old.id, "Amounts are in euros")
    assert anchors(memory.list()[0]) == [("ship.py", None, "unchanged")]


def test_it_keeps_the_branch_and_the_anchors_from_anywhere(project, cli):
    git(project, "checkout", "-q", "-b", "refunds")
    id = cli.json("remember", "Amounts are in cents", "--file", "pay.py")["id"]
    git(project, "checkout", "-q", "main")
    id = cli.json("supersede", id, "Amounts are in euros")["id"]
    with another(project, as_person=True) as person:
        new = person.supersede(id, "Amounts are in pounds")
    assert (new.branch, new.data["files"]) == ("refunds", ["pay.py"])


def test_the_file_filter_follows_anchors(memory):
    def found(file, **options):
        return texts(memory.search("amounts", file=file, **options))

    one = memory.remember("Amounts are in cents", files="pay.py")
    bare = memory.remember("Amounts are rounded")
    time.sleep(0.01)
    before = time.time()
    time.sleep(0.01)
    in_process("anchor", bare.id, "ship.py::ship")
    in_process("anchor", one.id, "pay.py", "--remove")
    assert (found("pay.py"), found("ship.py")) == ([], [bare.text])
    assert (found("pay.py", as_of=before), found("ship.py", as_of=before)) == ([one.text], [])
