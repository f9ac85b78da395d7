"""Newer versions of Hermes name each turn's author. The plugin is called here as they call it."""

import sys
from types import SimpleNamespace

import pytest

from quoth.hermes import bridge

ADA = {"platform": "telegram", "user_id": "11", "user_name": "Ada"}
DIRECT = {"chat_id": "11", "chat_type": "dm"}
GROUP = {"chat_id": "-5", "chat_type": "group"}


@pytest.fixture
def provider(tmp_path, project, monkeypatch):
    hermes = SimpleNamespace(
        MemoryProvider=object, resolve_agent_cwd=lambda: project, get_hermes_home=lambda: tmp_path
    )
    for name in ("agent.memory_provider", "agent.runtime_cwd", "hermes_constants"):
        monkeypatch.setitem(sys.modules, name, hermes)
    from quoth.hermes.plugin import process

    monkeypatch.setattr(process, "profile", lambda: str(tmp_path))
    monkeypatch.setattr(process, "workspace", lambda: str(project))
    monkeypatch.setattr(process, "ask", lambda profile, request, _: bridge.answer(profile, request))
    (tmp_path / "quoth").mkdir()
    settings = 'worker.enabled = false\nrecall.profile = "off"\n'
    (tmp_path / "quoth/config.toml").write_text(settings, encoding="utf-8")
    from quoth.hermes.plugin.provider import QuothProvider

    def make(**origin):
        made = QuothProvider()
        made.initialize(f"s{origin.get('user_id')}", **origin)
        return made

    return make


def say(provider, text, **author):
    provider.on_turn_start(1, text, **author)
    provider.prefetch(text)
    provider.sync_turn(text, "Noted.")


def heard(provider):
    return provider.handle_tool_call("quoth_recent_turns", {})


@pytest.mark.parametrize("chat", [DIRECT, GROUP])
def test_anothers_turn_neither_reads_nor_joins_the_openers_memory(provider, chat):
    adas = provider(**ADA, **chat)
    say(adas, "My locker code is quince-1111.", author_id="11")
    say(adas, "My locker code is quince-2222.", author_id="22", author_name="Bo")
    assert "quince-1111" not in heard(adas)
    say(adas, "Thanks.", author_id="11")
    assert "quince-1111" in heard(adas)
    assert "quince-2222" not in heard(adas)
    if chat is GROUP:
        assert "quince-2222" in heard(provider(**{**ADA, "user_id": "22"}, **GROUP))


def test_a_bots_turn_makes_no_rule(provider):
    owners = provider(platform="cli")
    say(owners, "Always fire the kiln to cone six.", author_id="bot:helper", author_is_bot=True)
    say(owners, "Never glaze the foot ring.", author_id="uid:1000")
    rules = [line for line in owners.system_prompt_block().splitlines() if "[rule" in line]
    assert len(rules) == 1
    assert "foot ring" in rules[0]
