"""Hooks, the worker and its standby are killed at random while sessions run."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from basics import eventually
from hooks import hook
from transcripts import Claude

pytestmark = [
    pytest.mark.sqlite_only,
    pytest.mark.skipif(os.name != "posix", reason="lists processes with ps"),
]

SESSIONS, EXCHANGES = 2, 5
FORCE = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
READ = {"tool_name": "Read", "tool_input": {"file_path": "invoice.py"}}
FAILED = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Error: no rounding"}


@pytest.fixture(autouse=True)
def hook_path():
    """The worker brings its own standby."""


def background(home):
    """The ids of this test's worker and standby."""
    listed = subprocess.run(["ps", "-ww", "-eo", "pid,args"], capture_output=True, text=True)
    endings = (f"quoth.worker {home}", f"quoth.doors.hooks.standby {home}")
    return [int(line.split()[0]) for line in listed.stdout.splitlines() if line.endswith(endings)]


def fire(chance, session, event, **fields):
    """The answer, or None if the hook was killed first."""
    payload = {"hook_event_name": event, "session_id": session.id, **fields}
    payload["transcript_path"] = str(session.path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    life = chance.uniform(0.01, 0.1) if chance.random() < 0.3 else None
    with subprocess.Popen([sys.executable, "-m", "quoth", "hook", "claude-code"], **pipes) as run:
        try:
            printed = run.communicate(json.dumps(payload), timeout=life)[0]
        except subprocess.TimeoutExpired:
            run.kill()
            return None
    assert run.returncode == 0
    return json.loads(printed or "{}")


def converse(session, chance):
    said = []
    fire(chance, session, "SessionStart")
    for number in range(EXCHANGES):
        said += [f"{verb} invoice {number} of {session.id}" for verb in ("Round", "I rounded")]
        assert "decision" not in (fire(chance, session, "UserPromptSubmit", prompt=said[-2]) or {})
        session.user(said[-2])
        assert "permissionDecision" not in str(fire(chance, session, "PreToolUse", **READ))
        if (answer := fire(chance, session, "PreToolUse", **FORCE)) is not None:
            assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
        fire(chance, session, "PostToolUseFailure", **FAILED)
        session.agent(said[-1])
        fire(chance, session, "Stop")
    return said


@pytest.mark.parametrize("seed", range(int(os.environ.get("QUOTHTEST_SEEDS", "1"))))
def test_no_turn_is_lost_no_prompt_blocked_and_no_rule_passed(cli, home, project, sql, seed):
    cli("rule", "add", "Never force-push", "--deny-command", "git push --force", person=True)
    (home / "config.toml").write_text('recall.profile = "off"', encoding="utf-8")
    hook("SessionStart")
    eventually(lambda: len(background(home)) == (2 if sys.platform == "linux" else 1))
    over, killed = threading.Event(), []

    def kill_at_random(chance):
        while not over.wait(chance.uniform(0.1, 0.8)):
            with suppress(IndexError, ProcessLookupError):
                os.kill(victim := chance.choice(background(home)), signal.SIGKILL)
                killed.append(victim)

    with ThreadPoolExecutor() as pool:
        killer = pool.submit(kill_at_random, random.Random(seed))
        chances = [random.Random(f"{seed} {number}") for number in range(SESSIONS)]
        try:
            talks = list(pool.map(converse, [Claude(project) for _ in chances], chances))
        finally:
            over.set()
    killer.result()
    assert killed

    def has_every_turn_once():
        hook("SessionStart", session_id=str(time.time()))
        stored = sql("SELECT text FROM records WHERE type = 'turn'")
        return sorted(text for (text,) in stored) == sorted(text for said in talks for text in said)

    eventually(has_every_turn_once)
    assert sql("PRAGMA integrity_check") == [("ok",)]
