"""What a session's start has the worker load, and what a prompt does not ask it for."""

import json

import pytest

from quoth.access.context import open_context
from quoth.doors.hooks.run import answer_hook
from quoth.recall.hints.index import HintIndex
from quoth.system import worker_client
from quoth.worker import Worker, drain

pytestmark = pytest.mark.sqlite_only


@pytest.fixture(autouse=True)
def hook_path():
    """Both the hook and the worker run in the test's own process."""


@pytest.fixture
def asked(home, learn, monkeypatch):
    """The names of the calls that the worker gets."""

    def call(_, name, arguments, timeout, to_take=None):
        names.append(name)
        return worker.answer({"call": name, "version": worker_client.__version__, **arguments})

    learn()
    names, worker = [], Worker(str(home))
    monkeypatch.setattr(worker_client, "call", call)
    (home / "config.toml").write_text("", encoding="utf-8")
    return names


def fire(home, event):
    payload = {"hook_event_name": event, "session_id": "s", "prompt": "The login page is slow"}
    answer_hook(str(home), "codex", "codex", json.dumps(payload).encode, lambda _: None)


def test_the_first_prompt_finds_its_index_loaded(home, asked, monkeypatch):
    loads, add = [], HintIndex.add
    monkeypatch.setattr(HintIndex, "add", lambda self, new: (loads.append(new), add(self, new)))
    fire(home, "SessionStart")
    with open_context("python") as ctx:
        drain(ctx)
    assert len(loads) == 1
    fire(home, "UserPromptSubmit")
    assert "hint" in asked
    assert len(loads) == 1


def test_a_prompt_searches_only_if_a_memory_could_be_given(home, asked, memory):
    assert memory.list(kind="summary")
    fire(home, "UserPromptSubmit")
    assert "search" not in asked
    memory.remember("The login page loads two fonts")
    fire(home, "UserPromptSubmit")
    assert "search" in asked
