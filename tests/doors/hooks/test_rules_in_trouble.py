"""A rule binds through a typo or a full disk. Where it cannot, the user hears of it."""

import json
import os
import subprocess
import sys

import pytest
from hooks import hook

pytestmark = pytest.mark.sqlite_only

FORCE = "git push --force"


@pytest.fixture(autouse=True)
def rule(cli):
    cli("rule", "add", "Never force-push", "--deny-command", FORCE, person=True)


def shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def decision(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.mark.parametrize("typo", [b"[recal]\nrerank = true", b"mode = ", b"mode = 3", b"\xff\xfe"])
def test_a_typo_in_the_settings(home, typo):
    (home / "config.toml").write_bytes(typo)
    assert decision(hook("PreToolUse", **shell(FORCE))) == "deny"
    assert hook("PreToolUse", **shell("git push")) == {}


def test_a_disk_with_no_room():
    resource = pytest.importorskip("resource")
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": os.getcwd(), **shell(FORCE)}
    done = subprocess.run(
        [sys.executable, "-B", "-m", "quoth", "hook", "claude-code"],
        input=json.dumps(event).encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert (done.returncode, decision(json.loads(done.stdout))) == (0, "deny")


def test_a_store_that_cannot_be_read_blocks_nothing_and_says_so(home):
    (home / "quoth.db").write_bytes(b"damaged" * 1000)
    answer = hook("PreToolUse", **shell(FORCE))
    assert decision(answer) is None
    assert "could not check this call against your rules" in answer["systemMessage"]
