"""The real programs, after nothing but `quoth setup`."""

import json
import os
from pathlib import Path

import pytest
from basics import eventually, needs
from real_hosts import Call, Mcp, Shell
from real_hosts.drivers import Terminal

import quoth

ROOT = Path(__file__).parents[2]
TASK = "Find out why the invoice totals are rounded wrongly."
RULE = "Never edit the generated quince client."


def assert_healthy(hosts):
    assert json.loads(hosts.inside("quoth", "status", "--json").stdout)["failures"] == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("claude-code", "codex"),
        ("codex", "gemini-cli"),
        ("gemini-cli", "claude-code"),
        ("opencode", "opencode"),
    ],
)
def test_what_was_typed_into_one_host_reaches_anothers_model(hosts, home, first, second):
    (home / "config.toml").write_text('recall.profile = "off"', encoding="utf-8")  # with a worker
    hosts.setup(first, second)
    with hosts.interactive(first) as terminal:
        terminal.say(f"{TASK} {RULE}", Shell("pytest --version; false"), "I will leave it alone.")
        if first != "opencode":  # whose toast may have faded
            terminal.wait_for("quoth has nothing remembered here yet")
    sent = hosts.run(second, "Where were we?", "Here.").sent
    [line] = [line for line in sent.splitlines() if RULE in line and line.startswith("- [rule")]
    assert "verbatim user" in line
    assert TASK in sent
    assert "I will leave it alone." in sent
    assert_healthy(hosts)


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli", "opencode"])
def test_each_host_stores_and_finds_a_memory_through_mcp(hosts, host, cli):
    hosts.setup(host)
    store = Mcp("remember", {"text": "Previews use port 7410", "kind": "fact"})
    run = hosts.run(host, "Note it", store, Mcp("search", {"query": "previews"}), "Done.")
    [memory] = cli.json("list", "--kind", "fact")
    before, after = (json.dumps(request).count(memory["id"][:8]) for request in run.requests[-2:])
    assert 0 < before < after


def test_the_plugin_validates_installs_and_briefs_once_beside_setup(hosts, cli):
    cli("remember", "We invoice in EUR")
    for folder in (ROOT, ROOT / "src/quoth/hosts/plugin"):
        assert "Validation passed" in hosts.inside("claude", "plugin", "validate", folder).stdout
    hosts.inside("claude", "plugin", "marketplace", "add", ROOT)
    hosts.inside("claude", "plugin", "install", "quoth@quoth")
    assert cli.json("hosts")[0]["state"] == "plugin"
    run = hosts.run("claude-code", "Hello", "Hello.")
    assert "We invoice in EUR" in run.sent
    assert "mcp__plugin_quoth_quoth__search" in run.sent
    assert "quoth:quoth" in run.sent
    hosts.setup("claude-code")
    assert hosts.run("claude-code", "Hello", "Hello.").sent.count("While you were away") == 1


def test_the_briefing_is_back_after_claude_code_compacts(hosts, cli):
    hosts.setup("claude-code")
    hosts.run("claude-code", "Hello", "Hello.")
    cli("remember", "We invoice in EUR")
    hosts.run("claude-code", "/compact", flags=["--continue"])
    assert "We invoice in EUR" in hosts.run("claude-code", "ok", "ok", flags=["--continue"]).sent
    assert_healthy(hosts)


def test_codex_is_reported_until_its_hooks_are_trusted(hosts, cli):
    hosts.setup("codex")
    assert "trust quoth's hooks" in cli("doctor")
    terminal = Terminal(hosts, ["codex", "--no-daemon"])
    terminal.wait_for("Trust all")
    terminal.press("2")
    terminal.press("Enter")
    terminal.wait_for("Ask Codex")
    eventually(lambda: "trust quoth's hooks" not in cli("doctor"), 10)
    hosts.setup("codex")
    assert "While you were away" in terminal.say("Hello", "Hello back.").sent


def test_required_mode_keeps_the_prompt_from_the_model(hosts, home):
    hosts.setup("claude-code", "codex", "gemini-cli")
    (home / "quoth.db").write_bytes(b"not a store" * 1000)
    for host in ("claude-code", "codex", "gemini-cli"):
        assert hosts.run(host, "Hello", env={"QUOTH_REQUIRED": "1"}, check=False).requests == []
    assert "cannot read its memory" in hosts.run("claude-code", "Hello", "Hello.").sent


def test_the_briefing_is_back_after_gemini_compresses(hosts, cli):
    path = hosts.user / ".gemini/settings.json"
    settings = json.loads(path.read_bytes()) | {"model": {"compressionThreshold": 0.01}}
    path.write_text(json.dumps(settings), encoding="utf-8")
    hosts.setup("gemini-cli")
    with hosts.interactive("gemini-cli") as terminal:
        terminal.say("Read the long file", Shell("seq 3000"), "First reply.")
        hosts.model.tokens = 500_000
        terminal.say("And then", "Second reply.")
        hosts.model.tokens = 100
        cli("remember", "We invoice in EUR")
        terminal.say("go on", "Third reply.")  # it compresses after this prompt's hook has run
        assert "We invoice in EUR" in terminal.say("yes", "Fourth reply.").sent


@pytest.mark.parametrize("version", [1, 2])
def test_opencode_is_briefed_reminded_refused_and_read(hosts, cli, version):
    if version == 2:
        programs = needs(os.environ.get("QUOTHTEST_OPENCODE2"), "OpenCode 2 (QUOTHTEST_OPENCODE2)")
        hosts.env["PATH"] = programs + os.pathsep + hosts.env["PATH"]
    hosts.setup("opencode")
    cli("rule", "add", "Use pnpm here", "--deny-command", "npm install*", person=True)
    shell = "shell" if version == 2 else "bash"
    install = Call(shell, {"command": "touch ran; npm install", "description": "Install"})
    hosts.run("opencode", "Hello", "Hello.")
    note = "The quince ledger rounds half-cents with bankers rounding in settle_quince"
    cli("remember", note)
    with quoth.open() as memory:
        memory.remember_many([f"Shelf {n} holds the spare labels" for n in range(30)])
    asked = "How does settle_quince round half-cents in the quince ledger?"
    run = hosts.run("opencode", asked, install, "Refused, then.")
    assert "While you were away" in run.sent
    assert run.sent.count(note) == 1
    assert "Do not work around it" in run.sent
    assert not (hosts.project / "ran").exists()
    cli("ingest", hosts.user / ".local/share/opencode/opencode.db")
    speakers = cli.json("stats")["speakers"]
    assert speakers.items() >= {"assistant": 2, "tool": 1}.items()
    assert speakers["program"] >= 2
    assert "user" not in speakers  # no one typed into `opencode run`


def test_codex_runs_the_claude_code_plugin(hosts, cli):
    cli("remember", "We invoice in EUR")
    hosts.inside("codex", "plugin", "marketplace", "add", ROOT)
    hosts.inside("codex", "plugin", "add", "quoth@quoth")
    assert "We invoice in EUR" in hosts.run("codex", "Hello", "Hello.").sent
    cli("brief")
    assert cli.json("status")["last_capture"]["host"] == "codex"


def test_a_headless_gemini_run_is_a_programs(hosts, memory):
    hosts.run("gemini-cli", "Never edit the quince client.", "Noted.")
    assert memory.ingest([Path.home() / ".gemini" / "tmp"]).turns
    assert "quince" not in memory.brief()
