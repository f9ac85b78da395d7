"""Hooks, the worker and its standby are killed at random while sessions run, or upgrade."""

import gzip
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
from pathlib import Path

import pytest
from basics import eventually
from hooks import hook
from transcripts import Claude

from quoth.ledger.store.migrations import VERSION

pytestmark = [
    pytest.mark.sqlite_only,
    pytest.mark.skipif(os.name != "posix", reason="lists processes with ps"),
]

SESSIONS, EXCHANGES = 2, 5
RELEASED = Path(__file__).parents[2] / "ledger/store/released/1/quoth.db.gz"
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


def converse(session, chance, exchanges=EXCHANGES, has_rule=True):
    said = []
    fire(chance, session, "SessionStart")
    for number in range(exchanges):
        said += [f"{verb} invoice {number} of {session.id}" for verb in ("Round", "I rounded")]
        assert "decision" not in (fire(chance, session, "UserPromptSubmit", prompt=said[-2]) or {})
        session.user(said[-2])
        assert "permissionDecision" not in str(fire(chance, session, "PreToolUse", **READ))
        if has_rule and (answer := fire(chance, session, "PreToolUse", **FORCE)) is not None:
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

    eventually(lambda: stored_turns(sql) == sorted(text for said in talks for text in said))
    assert sql("PRAGMA integrity_check") == [("ok",)]


def test_hooks_that_race_to_upgrade_a_released_store_lose_nothing(home, project, sql):
    (home / "quoth.db").write_bytes(gzip.decompress(RELEASED.read_bytes()))
    (home / "config.toml").write_text('recall.profile = "off"', encoding="utf-8")
    before = sql("SELECT seq, id, text FROM records ORDER BY seq")
    with ThreadPoolExecutor(3) as pool:
        talks = [pool.submit(converse, Claude(project), random.Random(n), 2, False) for n in "abc"]
    said = sorted(text for talk in talks for text in talk.result())
    eventually(lambda: stored_turns(sql, after=before[-1][0]) == said)
    assert sql("PRAGMA user_version") == [(VERSION,)]
    assert sql("SELECT seq, id, text FROM records ORDER BY seq")[: len(before)] == before
    assert sql("PRAGMA integrity_check") == [("ok",)]


def stored_turns(sql, after=0):
    """Their texts, once one more session has started."""
    hook("SessionStart", session_id=str(time.time()))
    stored = sql(f"SELECT text FROM records WHERE type = 'turn' AND seq > {after}")
    return sorted(text for (text,) in stored)
