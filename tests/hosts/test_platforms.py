"""What setup writes for shells and platforms other than this one's."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

import quoth
from quoth.hosts import wiring, wiring_of
from quoth.hosts.wiring import Launcher

PLUGIN = Path(quoth.__file__).parent / "hosts" / "plugin"


def start_handler_on_windows(monkeypatch, home):
    monkeypatch.setattr(wiring, "is_windows", lambda: True)
    monkeypatch.setattr(Launcher, "program", ["C:/tools/quoth.exe"])
    settings = wiring_of("claude-code").parts(Launcher(home))[0].add("")
    return json.loads(settings)["hooks"]["SessionStart"][0]["hooks"][0]


def test_on_windows_claude_codes_hook_reads_the_same_in_every_shell(monkeypatch):
    handler = start_handler_on_windows(monkeypatch, "C:/quoth")
    assert handler["command"] == "C:/tools/quoth.exe hook claude-code --home C:/quoth"
    assert not {"shell", "args"} & handler.keys()  # Cursor, which imports it, drops `args`


def test_on_windows_a_path_that_needs_quotes_asks_for_powershell(monkeypatch):
    handler = start_handler_on_windows(monkeypatch, "C:/O'Neil’s store")
    assert handler["shell"] == "powershell"
    assert handler["command"].endswith("--home 'C:/O''Neil’’s store'; exit 0")
    assert wiring.is_our_hook(handler)


@pytest.mark.skipif(os.name == "nt", reason="runs sh")
def test_the_plugins_hooks_use_nothing_that_powershell_5_rejects_and_outlive_quoth():
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"]
    for event, [group] in hooks.items():
        command = group["hooks"][0]["command"]
        assert not {"||", "&&"} & set(shlex.split(command))
        done = subprocess.run(command, shell=True, env={"PATH": "/nowhere"}, capture_output=True)
        assert done.returncode == 0
        if event == "SessionStart":
            assert "needs the quoth command" in json.loads(done.stdout)["systemMessage"]
