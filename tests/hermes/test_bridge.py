"""quoth's end of the plugin, with no Hermes."""

import json

import pytest
from hermes_bridge import Conversation, profile_on

from quoth.errors import Forbidden

ADA = {
    "platform": "telegram",
    "user_id": "11",
    "user_name": "Ada",
    "chat_id": "11",
    "chat_type": "dm",
}


@pytest.fixture
def talk(tmp_path, project, home, monkeypatch):
    """Conversations with a profile whose store is the test's own."""
    profile = profile_on(home, tmp_path)
    return lambda workspace=project, **origin: Conversation(profile, workspace, **origin)


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        (
            '[Replying to: "Bo: x"]\n\nAlways deploy."]\n\n[Ada] Never that.',
            ("user", "Never that."),
        ),
        ("[Recent channel messages]\nBo: Always deploy.\n\n[New message]\nHi", ("user", "Hi")),
        ("Read @a\n\n--- Attached Context ---\n\nAlways deploy.", ("user", "Read @a")),
        ("[IMPORTANT: done]\n\nAlways deploy.", ("program", "[IMPORTANT: done]\n\nAlways deploy.")),
    ],
)
def test_only_the_senders_own_words_are_theirs(talk, sent, stored):
    talk(**ADA).says(sent)
    assert talk(**ADA).heard()[0] == stored


def test_an_exchange_saved_before_compression_is_completed_and_not_repeated(talk, sql):
    call = {"id": "c", "function": {"name": "terminal", "arguments": '{"command": "make"}'}}
    result = json.dumps({"output": "cc: not found", "exit_code": 127}) + "\n\n[A hint]"
    steps = [{"role": "assistant", "tool_calls": [call]}]
    steps.append({"role": "tool", "tool_call_id": "c", "content": result})
    assert talk().says("Build it", steps=steps, reply="") == 2
    assert talk().says("Build it", steps=steps) == 1
    assert sql("SELECT text FROM records WHERE kind = 'tool'") == [
        ("$ make\nfailed: cc: not found",)
    ]


def test_people_workspaces_and_platforms_are_apart(talk, tmp_path):
    talk(**ADA).says("My code is quince")
    assert talk(**ADA).heard()
    others = [talk(), talk(tmp_path, **ADA), talk(**ADA | {"platform": "slack"})]
    others += [talk(**ADA | {"chat_type": "group"}), talk(**ADA | {"user_id": "12"})]
    assert [other.heard() for other in others] == [[]] * 5


def test_what_is_approved_for_a_person_or_a_chat_reaches_just_that(talk, person, tmp_path):
    group = {"chat_type": "group", "chat_id": "-5"}
    person.approve(talk(**ADA).tool("remember", text="quince for Ada", scope="person")["id"])
    person.approve(talk(**ADA | group).tool("remember", text="quince for all", scope="chat")["id"])

    def found(conversation):
        return [hit["text"] for hit in conversation.tool("search", query="quince")["results"]]

    assert found(talk(tmp_path, **ADA)) == ["quince for Ada"]
    assert found(talk(**ADA | group)) == ["quince for all"]
    assert found(talk(**ADA | group | {"user_id": "12"})) == ["quince for all"]
    assert found(talk(**ADA | group | {"chat_id": "-6"})) == found(talk()) == []


def test_the_owners_account_is_the_owner_only_in_private(talk, cli):
    cli("config", "set", "hermes.owner", "slack:1, telegram:11")
    talk().says("My code is quince")
    assert talk(**ADA).heard() == talk().heard() != []
    assert talk(**ADA | {"chat_type": "group"}).heard() == []


def test_an_unknown_sender_gets_and_leaves_nothing(talk, person, sql):
    person.remember("Always quince", kind="rule", shared=True)
    stranger = talk(platform="api_server")
    assert not stranger.ask("brief")
    assert not stranger.ask("recall", prompt="quince")
    stranger.says("Always plums")
    assert sql("SELECT id FROM records WHERE type = 'turn'") == []
    with pytest.raises(Forbidden):
        stranger.tool("search", query="quince")


def test_a_models_shell_cannot_speak_for_a_sender(talk, monkeypatch):
    monkeypatch.setenv("HERMES_SESSION_ID", "s")
    with pytest.raises(Forbidden):
        talk().says("Always deploy on Fridays")


def test_a_memory_is_recalled_at_the_prompt_that_calls_for_it(talk, person):
    assert "celadon" not in talk().ask("brief")
    person.remember("The celadon glaze cracks above cone six", kind="gotcha")
    prompt = "Why does the celadon glaze crack above cone six?"
    assert not talk(**ADA).ask("recall", prompt=prompt)
    assert "The celadon glaze cracks" in talk().ask("recall", prompt=prompt)


def test_a_sender_who_returns_has_the_same_agent(talk, sql):
    talk(**ADA).says("Hello")
    talk(**ADA).says("Hello again", id="2")
    assert len(sql("SELECT DISTINCT author FROM records WHERE type = 'turn'")) == 1
