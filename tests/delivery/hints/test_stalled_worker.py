"""A worker that stops answering is not waited for twice, is reported, and is replaced."""

import os
import signal
import time
from contextlib import suppress

import pytest
from basics import eventually
from hooks import context, hook
from transcripts import Claude

from quoth.recall import timely
from quoth.system import worker_client

pytestmark = [
    pytest.mark.sqlite_only,
    pytest.mark.skipif(os.name != "posix", reason="suspends a process"),
]

ASKED = "Why do the invoice totals drift by a cent when the VAT is rounded?"
CAUSE = "The root cause is that `round_vat` in `tax.py` rounded each invoice line, not the totals."


def hint():
    return context(hook("UserPromptSubmit", prompt=ASKED, session_id=str(time.time())))


@pytest.fixture
def suspended(project, learn, cli, home):
    """The id of a worker that gave hints, and then stopped."""
    learn(Claude(project, 0.2).user(ASKED).edit("tax.py").agent(CAUSE))
    cli("config", "set", "worker.enabled", "true", person=True)
    eventually(lambda: CAUSE in hint())
    os.kill(worker := worker_client.call(str(home), "ping", {}, 5), signal.SIGSTOP)
    yield worker
    with suppress(ProcessLookupError):
        os.kill(worker, signal.SIGCONT)


def test_it_is_waited_for_once_and_used_again_when_it_answers(suspended, home, monkeypatch):
    assert hint() == ""
    monkeypatch.setattr(timely, "_TAKE_SECONDS", 3600)
    with pytest.raises(worker_client.SlowWorker):  # and not an hour later
        timely.call(str(home), "hint", {}, 3600)
    os.kill(suspended, signal.SIGCONT)
    eventually(lambda: not (home / "worker.late.hint").exists())
    eventually(lambda: CAUSE in hint())
    assert "stopped answering" not in context(hook("SessionStart"))


def test_one_that_stays_silent_is_replaced_and_reported(suspended, home, cli):
    assert hint() == ""
    assert "It does not answer" in cli("status")
    os.utime(home / "worker.late.hint", (time.time() - 90,) * 2)
    hint()
    eventually(lambda: CAUSE in hint())
    assert worker_client.call(str(home), "ping", {}, 5) != suspended
    assert "It stopped answering" in cli("status")
