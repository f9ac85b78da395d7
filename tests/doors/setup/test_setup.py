import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from quoth.doors.setup.connect import launcher_for
from quoth.hosts import wiring_of

HOSTS = ["claude-code", "codex", "gemini-cli", "opencode", "cursor", "windsurf", "devin"]
ALL = [f"--host={host}" for host in (*HOSTS, "claude-desktop")]
OWN = {"type": "command", "command": "notify-send 'déjà fini'"}
THEIRS = {"theme": "dark", "unknown": {"kept": [1.50, None]}, "hooks": {"Stop": [{"hooks": [OWN]}]}}


def write(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def files():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def states(cli):
    return {host["name"]: host["state"] for host in cli.json("hosts")}


def test_twice_is_once_and_removal_leaves_nothing_but_the_memory(cli, project):
    cli("remember", "We invoice in EUR")
    cli("setup", "--yes", *ALL)
    once = files()
    assert {states(cli)[host] for host in HOSTS} == {"wired"}
    assert "wired already" in cli("setup", "--yes", *ALL)
    assert files() == once
    cli("setup", "--remove", "--yes")
    assert files() == {}
    assert [path.name for path in project.iterdir()] == [".git"]
    assert "We invoice in EUR" in cli("list")


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(THEIRS),
        json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n") + "\r\n\r\n",
    ],
    ids=["one line", "four spaces", "as Windows saves it"],
)
def test_a_users_own_settings_survive_and_come_back_byte_for_byte(cli, original):
    path = write(".claude/settings.json", original)
    for _ in range(2):
        cli("setup", "--yes", "--host", "claude-code")
    wired = json.loads(path.read_bytes())
    [theirs, ours] = wired["hooks"]["Stop"]
    assert (theirs, wired["unknown"]) == ({"hooks": [OWN]}, THEIRS["unknown"])
    assert "hook claude-code" in ours["hooks"][0]["command"]
    assert wired["permissions"] == {"allow": ["mcp__quoth"]}
    assert (b"\r\n" in path.read_bytes()) == ("\r\n" in original)
    assert path.with_name("settings.json.before-quoth").read_bytes() == original.encode()
    cli("setup", "--remove", "--yes")
    assert files() == {path: original.encode()}


@pytest.mark.parametrize(
    "original", ["", "\n", "{}", '{"hooks": {}, "permissions": {"allow": []}}']
)
def test_empty_settings_come_back_as_they_were(cli, original):
    path = write(".claude/settings.json", original)
    cli("setup", "--yes", "--host", "claude-code")
    assert states(cli)["claude-code"] == "wired"
    cli("setup", "--remove", "--yes")
    assert files() == {path: original.encode()}


def test_removal_keeps_what_the_user_changed_since(cli):
    path = write(".claude/settings.json", json.dumps(THEIRS))
    cli("setup", "--yes", "--host", "claude-code")
    settings = json.loads(path.read_bytes())
    settings["hooks"]["SessionStart"][0]["hooks"].append(OWN)
    write(path, json.dumps(settings | {"theme": "light"}))
    cli("setup", "--remove", "--yes")
    hooks = {**THEIRS["hooks"], "SessionStart": [{"hooks": [OWN]}]}
    assert json.loads(path.read_bytes()) == THEIRS | {"theme": "light", "hooks": hooks}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"theme": "dark",', "not valid JSON"),
        ('{"theme": "dark" // mine\n}', "no comments"),
        ("[]", "JSON object"),
        ('{"hooks": ["mine"]}', "hooks is not a table"),
        ('{"hooks": {"Stop": "mine"}}', "hooks.Stop is not a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_settings_that_cannot_be_read_are_left_alone(cli, content, cause):
    path = write(".claude/settings.json", content)
    before = path.read_bytes()
    error = cli.fails("setup", "--yes", "--host=claude-code", "--host=codex")
    assert str(path) in error
    assert cause in error
    assert path.read_bytes() == before
    assert not (Path.home() / ".claude.json").exists()
    assert states(cli)["codex"] == "wired"


def test_comments_stay_where_the_host_allows_them(cli):
    original = '// mine\n{\n  "url": "http://x/*y*/", /* why */\n  "ui": {"a": 1,}, // last\n}\n'
    path = write(".gemini/settings.json", original)
    cli("setup", "--yes", "--host", "gemini-cli")
    assert path.read_text(encoding="utf-8").startswith(original.removesuffix("}\n"))
    write(path, path.read_text(encoding="utf-8").replace("// mine", "// changed"))
    cli("setup", "--remove", "--yes")
    assert path.read_text(encoding="utf-8") == original.replace("// mine", "// changed")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "theirs", ['[mcp_servers.other]\ncommand = "x"\n', 'mcp_servers.other.command = "x"', ""]
)
def test_codex_gets_a_server_that_knows_the_store_and_asks_nothing(cli, home, line_end, theirs):
    original = f'# mine\nmodel = "m"\n{theirs}'.replace("\n", line_end)
    path = write(".codex/config.toml", original)
    assert "trust quoth's hooks" in cli("setup", "--yes", "--host", "codex")
    config = tomllib.loads(path.read_text(encoding="utf-8"))
    assert (config["model"], config["mcp_optional_startup_grace_ms"]) == ("m", 5000)
    assert ("other" in config["mcp_servers"]) == bool(theirs)
    server = config["mcp_servers"]["quoth"]
    assert server["env"] == {"QUOTH_HOME": str(home)}
    assert server["default_tools_approval_mode"] == "approve"
    assert server == tomllib.loads(cli("mcp", "config", "--host=codex"))["mcp_servers"]["quoth"]
    cli("setup", "--remove", "--yes")
    assert path.read_bytes() == original.encode()


def test_a_linked_file_stays_a_link_with_its_mode(cli):
    target = write("dotfiles/claude.json", "{}\n")
    target.chmod(0o640)
    link = Path.home() / ".claude" / "settings.json"
    link.parent.mkdir()
    link.symlink_to(target)
    cli("setup", "--yes", "--host", "claude-code")
    assert link.is_symlink()
    assert "hooks" in json.loads(target.read_bytes())
    assert (list(target.parent.iterdir()), target.stat().st_mode & 0o777) == ([target], 0o640)


def test_hosts_are_found_where_their_variables_put_them(cli, tmp_path):
    env = {"PATH": "", "CLAUDE_CONFIG_DIR": str(tmp_path / "c"), "CODEX_HOME": str(tmp_path / "x")}
    (tmp_path / "c").mkdir()
    (tmp_path / "x").mkdir()
    done = cli.json("setup", "--yes", env=env)
    assert [plan["host"] for plan in done["hosts"]] == ["claude-code", "codex"]
    assert {path.name for path in (tmp_path / "c").iterdir()} == {"settings.json", ".claude.json"}
    assert files() == {}


def test_nothing_changes_without_consent(cli):
    assert "--yes" in cli.fails("setup", "--host", "codex")
    refused = cli.run("setup", "--host", "codex", person=True, stdin="n\n")
    assert "add hooks to" in refused.stdout
    assert "add hooks to" in cli("setup", "--host", "codex", "--dry-run")
    assert files() == {}
    assert "claude-code" in cli.fails("setup", "--host", "emacs")


def test_the_written_command_finds_the_store_and_survives_an_uninstall(cli, tmp_path, project):
    home = tmp_path / "my store's $HOME"
    cli("setup", "--yes", "--host", "gemini-cli", env={"QUOTH_HOME": str(home)})
    settings = json.loads((Path.home() / ".gemini/settings.json").read_bytes())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    subprocess.run(command, shell=True, input=b"oops", env={}, check=True)
    assert (home / "hook-faults.json").exists()
    assert subprocess.run(f"/gone{command}", shell=True, capture_output=True).returncode == 0


def test_a_hook_for_another_store_is_replaced_in_its_place(cli, home, tmp_path):
    cli("setup", "--yes", "--host", "codex", env={"QUOTH_HOME": str(tmp_path / "old")})
    path = Path.home() / ".codex/hooks.json"
    settings = json.loads(path.read_bytes())
    settings["hooks"]["Stop"].append({"hooks": [OWN]})
    write(path, json.dumps(settings))
    assert "quoth setup --host codex" in cli.run("doctor").stdout
    cli("setup", "--yes", "--host", "codex")
    commands = [g["hooks"][0]["command"] for g in json.loads(path.read_bytes())["hooks"]["Stop"]]
    assert commands == [launcher_for(wiring_of("codex"), str(home)).hook("codex"), OWN["command"]]


def test_claude_desktop_is_an_agent_of_its_own(cli):
    cli("remember", "We invoice in EUR")
    cli("setup", "--yes", "--host", "claude-desktop")
    server = cli.json("mcp", "config", "--host", "claude-desktop")["mcpServers"]["quoth"]
    assert server["args"][-3:] == ["mcp", "--agent", "claude-desktop"]
    assert cli.json("list", "--agent", "claude-desktop") == []
