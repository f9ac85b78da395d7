import subprocess
import sys
import time

import pytest
from basics import git

import quoth

BILLING = '''\
import os
import math


class Invoice:
    def total(self, items):
        """Sum them."""
        return round(sum(i['price'] for i in items), 2)

    def due(self):
        return 30


def parse_amount(text):
    return (int(text) + 1) * 100
'''


def commit(project, message="Work"):
    git(project, "add", "-A")
    git(project, "commit", "-qm", message)
    return git(project, "rev-parse", "HEAD")


@pytest.fixture
def billing(project):
    (project / "src").mkdir()
    file = project / "src/billing.py"
    file.write_text(BILLING, encoding="utf-8")
    commit(project)
    return file


def labels(memory, note):
    return memory.show(note.id)["recheck"]["labels"]


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def test_unchanged_then_changed_then_gone(cli, project, billing):
    made = git(project, "rev-parse", "--short=7", "HEAD")
    id = cli.json("remember", "Sums round to cents", "--file", "src/billing.py::total")["id"]
    edit(billing, "return 30", "return 60")
    assert "src/billing.py::Invoice.total unchanged" in cli("show", id)
    edit(billing, ", 2)", ", 3)")
    assert f"Invoice.total changed since {made}" in cli("show", id)
    assert f"changed since {made}" in cli("list")
    assert "Invoice.total unchanged" in cli("anchor", id)
    edit(billing, "def total", "def sum_up")
    assert "Invoice.total gone" in cli("show", id)
    assert "no anchors" in cli("anchor", id, "--remove")


def test_the_commit_that_changed_it_is_named(memory, project, billing, monkeypatch):
    monkeypatch.setattr(
        "quoth.memories.evidence.anchors.compare._SECONDS", 60
    )  # however busy the machine is
    note = memory.remember("parse_amount returns cents")
    edit(billing, "30", "60")
    commit(project)
    edit(billing, "100", "200")
    time.sleep(0.05)  # so that the finding is kept
    assert "by commit" not in labels(memory, note)[0]
    culprit = commit(project)
    assert labels(memory, note)[0].endswith(f", by commit {culprit[:7]}")
    edit(billing, "60", "90")
    commit(project)
    assert labels(memory, note)[0].endswith(f", by commit {culprit[:7]}")


# (file, symbol, as it was, reformatted, really changed)
LANGUAGES = [
    (
        "a.py", "f",
        "def f(a, b):\n  x, y = a, 'b' 'c'\n  return (a + b) * 2\n",
        '# Note\ndef f(\n    a,\n    b,\n):\n    (x, y) = (a, "bc")\n    return ((a + b) * 2)\n',
        "def f(a, b):\n  x, y = a, 'b' 'c'\n  return a + b * 2\n",
    ),
    ("b.py", "f", "def f():\n if a:\n  b()\n c()\n", "def f():\n if a: b()\n c()\n",
     "def f():\n if a:\n  b()\n  c()\n"),
    ("c.py", "T", "T = (a,)\n", "T = a,\n", "T = (a)\n"),
    ("d.py", "f", "@a\ndef f(): return 'x y'\n", '@a\ndef f():\n return "x y"\n',
     "@a\ndef f(): return 'x  y'\n"),
    ("e.py", "T", "T = f'{a+1} ' 'b'\n", 'T = f"{a + 1} b"\n', "T = '{a+1} ' 'b'\n"),
    ("b.js", "t", "const t = `a ${f('x')}`", 'const t = `a ${f("x")}`;',
     "const t = `a  ${f('x')}`"),
    ("a.js", "f", "const f = x => ({'a': x})\n", "const f = (x) => ({\n  a: x,\n});\n",
     "let f = x => ({'a': x})\n"),
    ("a.ts", "U", "type U = 'a' | 'b'", 'type U =\n  | "a"\n  | "b";\n', "type U = 'a' | 'c'"),
    ("a.tsx", "App", "function App() { return <b>Hi there</b> }",
     "function App() {\n  return (\n    <b>\n      Hi there\n    </b>\n  );\n}\n",
     "function App() { return <i>Hi there</i> }"),
    ("a.go", "S.M", "package a\nfunc (s *S) M() int { return g(1, 2) }\n",
     "package a\n\n// M.\nfunc (s *S) M() int {\n\treturn g(\n\t\t1,\n\t\t2,\n\t)\n}\n",
     "package a\nfunc (s *S) M() int { return g(2, 1) }\n"),
    ("a.rs", "S", "#[derive(A)]\nstruct S { a: u8 }", "#[derive(A)]\nstruct S {\n    a: u8,\n}\n",
     "#[derive(B)]\nstruct S { a: u8 }"),
    ("A.java", "m", "class A { int m() { return 1; } }", "class A {\n int m()\n {\n return 1;\n }}",
     "class A { long m() { return 1; } }"),
    ("a.c", "f", "int *f(int a){return a+1;}", "int *\nf(int a)\n{\n\treturn a + 1;\n}\n",
     "int *f(int a){return a-1;}"),
    ("a.cpp", "A::f", "int A::f(){return 1;}", "int A::f() {\n  return 1;\n}", "int A::f(){}"),
    ("a.cs", "M", "class A {\n public void M(){ B(); }\n}",
     "class A\n{\n public void M()\n {\n  B();\n }\n}", "class A {\n public void M(){ C(); }\n}"),
    ("a.rb", "A#m", "class A\n def m; 'x'; end\nend\n", 'class A\n  def m\n    "x"\n  end\nend\n',
     "class A\n def m; 'y'; end\nend\n"),
    ("a.php", "m", "<?php function m(){return 1;}", "<?php\nfunction m()\n{\n  return 1;\n}\n",
     "<?php function m(){return 2;}"),
    ("run", "f", '#!/bin/sh\nf() { echo "$a"; }\n', '#!/bin/sh\nf() {\n  echo "$a"\n}\n',
     "#!/bin/sh\nf() { echo '$a'; }\n"),
    ("a.kt", "f", "fun f() {\n  g(1,2)\n}\n", "\nfun f()\n{\n    g(1, 2)\n}\n",
     "fun f() {\n  g(1,3)\n}\n"),
    ("b.cs", "A.M", "class A {\n [Get]\n public int M => 1; // one\n}",
     "class A\n{\n /// Doc.\n [Get]\n public int M => /* two */ 1;\n}",
     "class A {\n [Put]\n public int M => 1; // one\n}"),
    ("b.kt", "URL", 'const val URL = "a // b"\n', 'const val URL =\n  "a // b" // c\n',
     'const val URL = "a // c"\n'),
    ("a.swift", "S.f", "struct S {\n func f() {\n  g(1)\n }\n}",
     "struct S {\n func f() {\n// Why.\n  g(\n   1,\n  )\n }\n}", "struct S {\n func f() {}\n}"),
    ("a.sql", "", "select 1;", "-- One.\nselect 1; -- It's one.", "select 2;"),
    ("a.css", "", "a{b:c}", "/* A */\na {\n  b: c;\n}", "a{b:d}"),
    ("Dockerfile", "", "FROM a", "# Base.\nFROM a", "# syntax=b\nFROM a"),
    ("f.py", "", "from a import c, b", "from a import (\n b,\n c,\n)", "from b import a, c"),
    ("c.js", "", "import {b, a} from 'c'\nimport 'x'\nimport 'y'",
     "import { a, b } from 'c'\nimport 'x'\nimport 'y'",
     "import {b, a} from 'c'\nimport 'y'\nimport 'x'"),
    ("b.ts", "I", "interface I {a: 1, b: 2}", "interface I {\n a: 1;\n b: 2;\n}", "interface I {}"),
    ("b.go", "B", "package a\nconst (\nA = iota\nB\nC\n)", "package a\nconst (A = iota; B; C)",
     "package a\nconst (\nA = iota\nC\nB\n)"),
    ("b.yml", "b.c", "a: &a {c: !Ref x}\nb: {<<: *a}", "a: {c: !Ref x}\nb: {c: !Ref x}",
     "a: &a {c: !Sub x}\nb: {<<: *a}"),
    ("a.json", "a.b", '{"a":{"b":1},"c":2}', '{\n "c": 2,\n "a": {"b": 1}\n}', '{"a":{"b":2}}'),
    ("a.yml", "a", "a: [x, y]\n", "# Note\na:\n  - 'x'\n  - y\n", "a: [y, x]\n"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "symbol", "was", "reformatted", "changed"), LANGUAGES)
def test_layout_is_no_change(memory, project, name, symbol, was, reformatted, changed):
    (project / name).write_text(was, encoding="utf-8")
    note = memory.remember("About this", files=[f"{name}::{symbol}", name])
    for text, state in (("\ufeff" + reformatted, "unchanged"), (changed, "changed")):
        (project / name).write_text(text, encoding="utf-8", newline="\r\n")
        assert [a["state"] for a in memory.show(note.id)["recheck"]["anchors"]] == [state] * 2


def test_moved_definitions_and_renamed_files_are_no_change(memory, project, billing):
    note = memory.remember("About this", files=["src/billing.py", "src/billing.py::parse_amount"])
    head, tail = BILLING.removeprefix("import os\n").split("def parse_amount")
    billing.write_text(f"def parse_amount{tail}\nimport os\n{head}", encoding="utf-8")
    assert all(label.endswith(" unchanged") for label in labels(memory, note))
    moved = billing.rename(project / "money.py")
    assert labels(memory, note) == ["money.py unchanged", "money.py::parse_amount unchanged"]
    moved.write_text(BILLING.replace("30", "60"), encoding="utf-8")
    commit(project)
    whole, symbol = labels(memory, note)
    assert whole.startswith("money.py changed since")
    assert symbol == "money.py::parse_amount unchanged"


def test_a_symbol_is_followed_to_another_file(memory, project, billing):
    note = memory.remember("About this", files=["src/billing.py::parse_amount"])
    head, tail = BILLING.split("def parse_amount")
    billing.write_text(head, encoding="utf-8")
    (project / "amounts.py").write_text(f"def parse_amount{tail}", encoding="utf-8")
    assert labels(memory, note) == ["amounts.py::parse_amount unchanged"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Keep src/billing.py free of floats.", ["src/billing.py"]),
        ("billing.py is slow", ["src/billing.py"]),
        ("遅いのはsrc/billing.pyです", ["src/billing.py"]),
        ("函数parse_amount返回分", ["src/billing.py::parse_amount"]),
        ("parse_amount returns cents", ["src/billing.py::parse_amount"]),
        ("`total` in billing.py rounds", ["src/billing.py::Invoice.total"]),
        ("Invoice.due() is in days", ["src/billing.py::Invoice.due"]),
        ("The total is due, e.g. in missing.py or no_such_thing", []),
        ("Keys are in .env and ../outside.py", []),
    ],
)
def test_a_memory_is_tied_to_what_it_names(memory, project, billing, text, expected):
    for other in (project / ".env", project.parent / "outside.py"):
        other.write_text("A = 1\n", encoding="utf-8")
    assert labels(memory, memory.remember(text)) == [f"{name} unchanged" for name in expected]


def test_a_name_that_means_two_things_ties_nothing(memory, project, billing):
    (project / "other.py").write_text("def parse_amount(): pass\n", encoding="utf-8")
    assert labels(memory, memory.remember("parse_amount returns cents")) == []


def test_anchors_can_be_added_later(cli, project, billing):
    id = cli.json("remember", "Thirty days")["id"]
    assert "Invoice.due unchanged" in cli("anchor", id, "billing.py::due", cwd=project / "src")
    assert cli.json("remember", "Thirty days", "--file", "src/billing.py")["id"] == id
    assert len(cli.json("show", id)["recheck"]["anchors"]) == 2
    assert "Did you mean parse_amount" in cli.fails("anchor", id, "src/billing.py::parse_amont")
    assert "no file" in cli.fails("remember", "Other", "--file", "missing.py")


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("src", "is a folder"),
        ("src/billing.py:12", "src/billing.py::SYMBOL"),
        ("Billing.py", "Did you mean src/billing.py?"),
        ("planned.py", "leave the file out"),
    ],
)
def test_a_file_that_is_not_there_gets_advice(memory, billing, given, advice):
    with pytest.raises(quoth.Invalid) as refused:
        memory.remember("About this", files=[given])
    assert advice in str(refused.value)


def test_unchanged_files_are_not_parsed_again(cli, project, billing):
    id = cli.json("remember", "parse_amount returns cents")["id"]
    time.sleep(0.05)  # the stamp of a file written this instant is not trusted

    def imported():
        command = [sys.executable, "-X", "importtime", "-m", "quoth", "show", id]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "anchors.outline" in imported()
    assert not any(name in imported() for name in ("anchors.outline", "tree_sitter", "subprocess"))
    edit(billing, "100", "200")
    assert "changed since" in cli("show", id)


def test_an_agent_reopens_only_while_an_anchor_holds(memory, person, billing):
    tied = memory.remember("Fix parse_amount", "todo")
    loose = memory.remember("Tidy up", "todo")
    memory.close(tied.id)
    memory.close(loose.id)
    assert memory.reopen(tied.id).status == "live"
    edit(billing, "+ 1", "")
    memory.close(tied.id)
    for todo in (tied, loose):
        with pytest.raises(quoth.Invalid, match="closed"):
            memory.anchor(todo.id, "src/billing.py")
        with pytest.raises(quoth.Forbidden, match="needs evidence"):
            memory.reopen(todo.id, quote="It is still broken")
        assert person.reopen(todo.id).status == "live"


def test_an_agent_cannot_vouch_for_a_persons_stale_memory(memory, person, billing):
    note = person.remember("parse_amount adds a cent")
    edit(billing, "+ 1", "")
    memory.remember("parse_amount adds a cent")
    memory.anchor(note.id, "src/billing.py::parse_amount")
    with pytest.raises(quoth.Forbidden):
        memory.anchor(note.id)
    assert "changed since" in labels(memory, note)[0]
    assert "unchanged" in labels(memory, person.anchor(note.id))[0]
