"""The standby answers as the hook itself would, and whatever befalls it, the hook answers."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
from basics import eventually, make_repo
from hooks import context, hook, standby

import quoth
from quoth.doors.hooks import sessions
from quoth.ledger.hook_faults import hook_faults
from quoth.ledger.store.sqlite import open_store
from quoth.system import hook_relay, worker_client

pytestmark = [
    pytest.mark.sqlite_only,
    pytest.mark.skipif(not hook_relay.AVAILABLE, reason="needs Linux"),
]

FORCE = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}


@pytest.fixture(autouse=True)
def hook_path(cli):
    cli("rule", "add", "Never force-push", "--deny-command", "git push --force", person=True)


def fire(event="PreToolUse", *, host="claude-code", before=(), env=None, cwd=None, **fields):
    """What a hook printed, and whether it left the work to the standby."""
    payload = {"hook_event_name": event, "session_id": "s", **FORCE, **fields}
    done = subprocess.run(
        [*before, sys.executable, "-X", "importtime", "-m", "quoth", "hook", host],
        input=json.dumps(payload),
        env=os.environ | (env or {}),
        cwd=cwd,
        text=True,
        capture_output=True,
        check=True,
    )
    return done.stdout, "quoth.access" not in done.stderr


def relayed(*event, **options):
    """On a loaded machine, a hook may not wait for the standby."""
    return eventually(lambda: (result := fire(*event, **options))[1] and result)[0]


def test_each_call_is_judged_by_its_own_environment_and_folder(home, cli, tmp_path):
    cli("remember", "We invoice in EUR")
    other = make_repo(tmp_path / "other")
    with standby(home):
        assert "deny" in relayed()
        assert relayed(env={"QUOTH_DISABLE": "1"}, session_id="off") == ""
        assert "deny" in relayed()
        assert relayed(cwd=other, session_id="elsewhere") == ""
        assert "EUR" not in relayed("SessionStart", cwd=other, session_id="elsewhere")
        assert "EUR" in relayed("SessionStart")


def test_a_session_is_noted_under_the_hooks_host_and_not_the_standbys(home):
    with standby(home):
        relayed("SessionStart", before=["sh", "-c", '"$@"; true', "sh"])
    with closing(open_store(str(home))) as db:
        assert sessions.session_in(db, os.getpid(), 0) == "s"


def test_what_the_standby_leaves_to_the_hook(home, tmp_path):
    copy = shutil.copytree(Path(quoth.__file__).parent, tmp_path / "copy" / "quoth").parent
    with standby(home):
        relayed()
        for caller in ({"CODEX_THREAD_ID": "a model's shell"}, {"PYTHONPATH": str(copy)}):
            answer, was_relayed = fire(env=caller)
            assert "deny" in answer
            assert not was_relayed
        assert not fire("UserPromptSubmit", prompt="@quoth remember We invoice in EUR")[1]
        assert not fire("UserPromptSubmit", host="devin", prompt="No transcript has this")[1]


@pytest.fixture
def confined():
    """What to put before a command."""
    if not shutil.which("setpriv"):
        pytest.skip("needs setpriv")
    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text(encoding="utf-8"):
        pytest.skip("the tests are confined themselves")
    return ["setpriv", "--no-new-privs"]


def test_a_confined_caller_is_not_served(home, confined):
    with standby(home):
        relayed()
        answer, was_relayed = fire(before=confined)
    assert "deny" in answer
    assert not was_relayed


LISTENER = """
import socket, sys
from quoth.system.hook_relay import receive, send
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind(sys.argv[1])
    listener.listen()
    print("listening", flush=True)
    with listener.accept()[0] as line:
        try:
            send(line, 0)
            print(receive(line)["environment"])
            send(line, ("", False))
        except OSError:
            print("got nothing")
"""


def test_a_hook_tells_nothing_to_a_confined_listener(home, confined):
    command = [*confined, sys.executable, "-c", LISTENER, home / hook_relay.SOCKET]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as listener:
        listener.stdout.readline()
        assert "deny" in fire()[0]
        assert listener.stdout.read() == "got nothing\n"


def test_a_call_that_makes_no_sense_does_not_end_the_standby(home):
    with standby(home):
        relayed()
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(str(home / hook_relay.SOCKET))
            hook_relay.receive(line)
            hook_relay.send(line, {"from": "a later version"})
        assert "deny" in relayed()


def test_the_standby_follows_a_store_that_is_replaced(home, cli):
    with standby(home):
        assert "deny" in relayed()
        for file in home.glob("quoth.db*"):
            file.unlink()
        cli("rule", "add", "Never deploy", "--deny-command", "deploy", person=True)
        assert "deny" in relayed(tool_input={"command": "deploy"})
        assert relayed() == ""


@pytest.mark.parametrize("fate", ["SIGSTOP", "SIGKILL"])
def test_a_rule_binds_when_the_standby_is_stuck_or_dead(home, fate):
    with standby(home) as process:
        process.send_signal(getattr(signal, fate))
        assert "deny" in fire()[0]


@pytest.mark.parametrize("hangs", [False, True])
def test_a_rule_binds_when_the_standby_fails_in_the_middle_of_a_call(home, hangs):
    def take_call():
        while not calls:
            with listener.accept()[0] as line, suppress(OSError):
                hook_relay.send(line, stand_in.pid)
                calls.append(hook_relay.receive(line))
                if hangs:
                    line.recv(1)

    calls, stand_in = [], subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    with socket.socket(socket.AF_UNIX) as listener, stand_in:
        listener.bind(str(home / hook_relay.SOCKET))
        listener.listen()
        threading.Thread(target=take_call, daemon=True).start()
        while not calls:
            assert "deny" in fire()[0]
    assert stand_in.returncode == (-signal.SIGKILL if hangs else 0)
    assert ("worker's standby" in hook_faults(str(home))) == hangs


def test_what_the_hook_could_not_print_is_not_delivered(home, cli, tmp_path):
    cli("status", cwd=(other := make_repo(tmp_path / "other")))
    cli("send", "shop", "The API has moved", cwd=other)
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "session-1", "prompt": "go on"}
    with standby(home):
        relayed()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-m", "quoth", "hook", "codex"], **pipes) as gone:
            gone.stdout.close()
            gone.stdin.write(json.dumps(event).encode())
        assert "The API has moved" in context(hook("UserPromptSubmit", prompt="go on"))
        assert "The API has moved" not in context(hook("UserPromptSubmit", prompt="go on"))


def test_the_worker_keeps_a_standby_for_as_long_as_it_lives(home, cli):
    def standby_id():
        with socket.socket(socket.AF_UNIX) as line:
            refused = line.connect_ex(str(home / hook_relay.SOCKET))
            return None if refused else hook_relay.receive(line)

    cli("config", "set", "worker.enabled", "true", person=True)
    hook("SessionStart")
    for fate in (signal.SIGKILL, signal.SIGSTOP):
        os.kill(eventually(standby_id), fate)
        hook("SessionStart")
        assert "deny" in relayed()
    os.kill(worker_client.call(str(home), "ping", {}, 5), signal.SIGKILL)
    eventually(lambda: not fire()[1])
