import pytest
from basics import files_holding

import quoth


def write(file, text):
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8")


def test_a_fact_is_live_until_the_file_says_otherwise(cli, project):
    write(project / "package.json", '{"engines": {"node": ">=20"}}')
    fact = cli.json("fact", "package.json", "engines.node", env={"CLAUDECODE": "1"})
    assert fact["text"] == "`package.json` `engines.node` is `>=20`"
    assert (fact["trust"], fact["status"]) == ("verified", "live")
    write(project / "package.json", '{"engines": {"node": ">=22"}}')
    for words in (("show", fact["id"]), ("list",), ("brief",), ("search", "engines")):
        assert "withdrawn: it is now `>=22`" in cli(*words)
    assert "verified" not in cli("list") + cli("brief") + cli("search", "engines")
    assert "is `>=22`" in cli.fails("fact", "package.json", "engines.node", ">=20")
    newer = cli.json("fact", "package.json", "engines.node", ">=22")
    assert [memory["id"] for memory in cli.json("list")] == [newer["id"]]


def test_a_fact_survives_a_moved_line(memory, project):
    write(project / "Dockerfile", "FROM node:20\nRUN make\n")
    fact = memory.fact("Dockerfile", line="FROM node:20")
    write(project / "Dockerfile", "# syntax=1\r\n  FROM  node:20\r\nRUN make\r\n")
    shown = memory.show(fact.id)
    assert (shown["trust"], shown["recheck"]["labels"]) == ("verified", [])
    write(project / "Dockerfile", "# FROM node:20 was old\nFROM node:22\n")
    assert "`FROM node:22`" in memory.show(fact.id)["recheck"]["labels"][0]
    (project / "Dockerfile").unlink()
    assert memory.show(fact.id)["recheck"]["labels"] == ["withdrawn: the file is gone"]


@pytest.mark.parametrize(
    ("name", "text", "key", "value"),
    [
        ("tsconfig.json", '\ufeff{ // strict\r\n"a": {"b": "http://x,]",},}', "a.b", "http://x,]"),
        ("a.json", '{"exports": {"./a.js": [1, true]}}', 'exports."./a.js"[1]', "true"),
        ("a.json", '{"a": {"b.c": null}}', "a.b.c", "null"),
        ("a.TOML", "[tool.ruff]\nline-length = 100\n", "tool.ruff.line-length", "100"),
        ("a.toml", "since = 2024-05-01\n", "since", "2024-05-01"),
        ("ci.yml", "on:\n  python: [3.10, 3.11]\n", "on.python.0", "3.10"),
        ("a.yaml", "a: 1\n---\nb: !Ref x\n", "[1].b", "!Ref x"),
    ],
)
def test_key_paths(memory, project, name, text, key, value):
    write(project / name, text)
    fact = memory.fact(name, key)
    assert fact.text.endswith(f" is `{value}`")
    assert memory.show(fact.id)["recheck"]["labels"] == []


@pytest.mark.parametrize(
    "path",
    ["../outside.json", "link.json", ".env", "conf/.env.local", "secrets.yaml", "local.json",
     ".git/config", "deploy/server.pem", ".aws/config"],
)  # fmt: skip
def test_paths_stay_inside_and_away_from_secrets(memory, project, path):
    write(project / ".gitignore", "local.json\n")
    write(project.parent / "outside.json", "plain\n")
    if path == "link.json":
        (project / path).symlink_to(project.parent / "outside.json")
    elif path != ".git/config":
        write(project / path, "plain\n")
    with pytest.raises(quoth.Invalid, match=r"inside the project|may hold secrets"):
        memory.fact(path, line="plain")


def test_a_secret_value_is_neither_stored_nor_told(memory, project, home):
    write(project / "app.yml", "db:\n  password: marzipan\nname: shop\n")
    for key, value in (("db.password", None), ("db.password", "guess"), ("db", "guess")):
        with pytest.raises(quoth.Invalid, match="secret") as refusal:
            memory.fact("app.yml", key, value)
        assert "marzipan" not in str(refusal.value)
    fact = memory.fact("app.yml", "name")
    write(project / ".env", "name: marzipan\n")
    (project / "app.yml").unlink()
    (project / "app.yml").symlink_to(project / ".env")
    assert memory.show(fact.id)["recheck"]["labels"] == [
        "withdrawn: the file can no longer be read"
    ]
    assert not files_holding(home, "marzipan")


@pytest.mark.parametrize(
    ("text", "key", "message"),
    [("{", "a", "not valid JSON"), ("{}", "a", "has no key"), ("{}", "", "either a key")],
)
def test_what_cannot_be_checked_is_refused(memory, project, text, key, message):
    write(project / "a.json", text)
    with pytest.raises(quoth.Invalid, match=message):
        memory.fact("a.json", key)
