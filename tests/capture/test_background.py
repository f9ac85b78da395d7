import subprocess
import sys
import time

import pytest
from basics import make_repo
from transcripts import Claude, write_rows

import quoth
from quoth.access.context import open_context, open_home
from quoth.access.gate import PROGRAM
from quoth.capture.queue import queue_capture, read_pending, set_sweeping, skip_session
from quoth.capture.status import last_capture
from quoth.capture.sweep import retry_failures, sweep
from quoth.delivery.briefing.brief import brief
from quoth.worker import drain


@pytest.fixture
def hook(project):
    with open_context("hook", project=project) as ctx:
        yield ctx


@pytest.fixture
def worker(home):
    with open_home(home, role=PROGRAM) as ctx:
        yield ctx


def soon():
    return time.monotonic() + 60


def test_a_turn_is_stored_and_the_checkpoint_waits_for_the_end(hook, worker, memory, project):
    session = Claude(project, path=project / "elsewhere.jsonl").user("Weigh the quince crop")
    queue_capture(hook, str(session.agent("It is 4 kg.").path))
    drain(worker)
    assert (last_capture(hook)["turns"], memory.list()) == (2, [])
    helper = session.path.with_suffix("") / "subagents" / "agent-1.jsonl"
    Claude(project, path=helper, sessionId=session.id, isSidechain=True).user("Go").edit("crop.py")
    queue_capture(hook, str(session.path), "end")
    drain(worker)
    assert memory.list()[0].text.splitlines() == [
        "Asked: Weigh the quince crop",
        "The agent closed with: It is 4 kg.",
        "Changed crop.py. On branch main.",
    ]


def test_catching_up_covers_crashed_open_and_hookless_sessions(hook, worker, project):
    crashed = Claude(project, path=project / "crashed.jsonl")
    assert read_pending(hook, soon(), str(crashed.path))
    crashed.user("Weigh the quince crop").call("Bash", command="weigh")
    still_open = Claude(project, path=project / "open.jsonl").user("Count the medlar trees")
    queue_capture(hook, str(still_open.path))
    drain(worker)
    Claude(project).user("Price the damson jam")
    assert read_pending(hook, soon())
    assert all(word in brief(hook).text for word in ("quince", "medlar", "damson"))


def test_what_does_not_fit_in_the_time_is_said_and_left_to_the_worker(hook, worker, project):
    Claude(project).user("Weigh the quince crop")
    assert not read_pending(hook, time.monotonic() - 1)
    assert "may be behind" in brief(hook, caught_up=False).text
    drain(worker)
    assert "quince" in brief(hook).text


def test_with_nothing_to_catch_up_no_reader_is_imported(hook, project):
    Claude(project).user("Weigh the quince crop")
    read_pending(hook, soon())
    script = """if True:
        import sys, time
        from quoth.access.context import open_context
        from quoth.capture.queue import read_pending
        assert read_pending(open_context("hook"), time.monotonic() + 60)
        assert "quoth.hosts.transcripts.reader" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_sweep_takes_new_sessions_but_not_the_past_or_the_disabled(
    hook, worker, home, tmp_path, monkeypatch
):
    monkeypatch.setattr("quoth.capture.sweep.IDLE_SECONDS", 0)
    other = make_repo(tmp_path / "other")
    Claude(other, days_ago=3).user("Price the damson jam")
    assert not sweep(worker)
    set_sweeping(hook, True)
    time.sleep(0.02)  # file times are coarser than the clock
    Claude(other, days_ago=0).user("Weigh the quince crop")
    skip_session(str(home), Claude(other, days_ago=0).user("Count the medlar trees").id)
    assert sweep(worker)
    drain(worker)
    with quoth.open(other) as there:
        assert [memory.text.split()[3] for memory in there.list()] == ["quince"]
    assert not sweep(worker)


def test_what_was_said_while_a_project_was_off_stays_unread(cli, hook, project):
    cli("project", "off", person=True)
    session = Claude(project).user("Count the medlar trees")
    cli("project", "on", person=True)
    session.time = time.time()
    session.user("Weigh the quince crop")
    read_pending(hook, soon())
    assert "quince" in brief(hook).text
    assert "medlar" not in brief(hook).text


def test_a_failed_capture_is_kept_until_it_heals(hook, worker, memory, project):
    session = Claude(project)
    write_rows(session.path, [{"type": "utterance", "sessionId": session.id, "text": "Hello"}])
    queue_capture(hook, str(session.path), "end")
    drain(worker)
    assert last_capture(hook)["outcome"] == "failed"
    assert retry_failures(worker) == (0, 1)
    session.path.unlink()
    session.user("Weigh the quince crop")
    assert retry_failures(worker) == (1, 0)
    assert "quince" in memory.brief()
