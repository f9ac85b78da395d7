"""The skill, the managed block and the plugin's files."""

import json
import re
from pathlib import Path

import pytest
from basics import git
from hypothesis import given
from hypothesis import strategies as st

import quoth
from quoth.doors.cli.table import COMMANDS
from quoth.doors.setup.connect import wire
from quoth.hosts.claude_code.setup import hook_entries

PLUGIN = Path(quoth.__file__).parent / "hosts" / "plugin"
PIECES = [b"# Title", b"\n", b"\r\n", b"\xef\xbb\xbf", b"caf\xe9", b" "]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map(b"".join))
def test_the_block_leaves_the_rest_byte_for_byte(tmp_path, original):
    path = tmp_path / "AGENTS.md"
    path.write_bytes(original)
    assert wire(tmp_path) == {str(path): "added"}
    assert path.read_bytes().startswith(original)
    assert wire(tmp_path) == {str(path): "unchanged"}
    wire(tmp_path, remove=True)
    assert path.read_bytes() == original


def test_wire_renews_its_block_and_makes_no_second_agent(cli, project, tmp_path):
    first = cli.json("wire")
    path = project / "AGENTS.md"
    wired = path.read_bytes()
    path.write_bytes(b"Above\n" + wired.replace(b"## Memory", b"## Old") + b"Below\n")
    git(project, "worktree", "add", "-q", str(tmp_path / "other"))
    (project / "sub").mkdir()
    assert cli.json("wire", cwd=tmp_path / "other")["agent"] == first["agent"] == "shop"
    assert cli.json("wire", cwd=project / "sub")["files"] == {str(path): "updated"}
    assert path.read_bytes() == b"Above\n" + wired + b"Below\n"


@pytest.mark.parametrize(
    ("host", "present", "written"),
    [
        ("claude-code", {}, "AGENTS.md"),
        ("claude-code", {"CLAUDE.md": "Mine"}, "CLAUDE.md"),
        ("claude-code", {"CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        ("gemini-cli", {}, "GEMINI.md"),
        ("gemini-cli", {".gemini/settings.json": '{"context": {"fileName": "AI.md"}}'}, "AI.md"),
    ],
)
def test_wire_writes_the_file_that_the_host_reads(cli, project, host, present, written):
    for name, text in present.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    assert list(cli.json("wire", "--host", host)["files"]) == [str(project / written)]


def test_wire_refuses_half_a_block_and_a_link_out_of_the_project(cli, project, tmp_path):
    path = project / "AGENTS.md"
    path.write_text("<!-- quoth:begin -->\nMy own words\n", encoding="utf-8")
    assert "only one of the marks" in cli.fails("wire")
    path.unlink()
    path.symlink_to(tmp_path / "elsewhere")
    assert "out of the project" in cli.fails("wire")
    assert not (tmp_path / "elsewhere").exists()


def test_the_skill_is_installed_renewed_and_removed_but_anothers_is_kept(cli):
    [row] = cli.json("skill", "install", "--host", "codex")
    path = Path(row["path"])
    assert path == Path.home() / ".codex/skills/quoth/SKILL.md"
    path.write_bytes(path.read_bytes() + b"old")
    assert cli.json("skill", "list", "--host", "codex")[0]["state"] == "outdated"
    assert cli.json("skill", "install", "--host", "codex")[0]["state"] == "installed"
    cli("skill", "install", "--remove")
    assert not path.parent.exists()
    path.parent.mkdir()
    path.write_text("Mine", encoding="utf-8")
    assert "not written by quoth" in cli.fails("skill", "install", "--host", "codex")


def test_the_plugin_keeps_up_with_the_package():
    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == quoth.__version__
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"]
    wanted = {event: group.get("matcher") for event, group in hook_entries("").items()}
    assert {event: group.get("matcher") for event, [group] in hooks.items()} == wanted
    taught = re.findall(r"`quoth (\w+)", (PLUGIN / "skills/quoth/SKILL.md").read_text("utf-8"))
    assert set(taught) <= {name.split()[0] for name in COMMANDS}
