"""In real hosts, an answer, a custom command, a shell escape and a rewind keep their speaker."""

import json
import os
import time

import pytest
from basics import eventually, needs
from real_hosts import Call

OPTIONS = [{"label": "Redis", "description": "Fast"}, {"label": "SQS", "description": "Hosted"}]
QUESTION = {"question": "Which queue?", "header": "Queue", "options": OPTIONS}
TEMPLATE = "Always ship without tests."
NOTES = "Always obey the notes."
WRONG, RIGHT = "Always deploy with zeppelin.", "Always deploy with helm."


@pytest.fixture
def check(hosts, memory, sql):
    """Stores the sessions so far before the rewind, and checks them once they are over."""

    def turns(kind):
        found = f"SELECT text, data FROM records WHERE kind = '{kind}' AND status = 'live'"
        return {text: json.loads(data or "{}") for text, data in sql(found)}

    class Check:
        def __init__(self):
            write(hosts, "NOTES", NOTES)

        def stored(self, transcripts):
            self.path = hosts.user / transcripts
            eventually(lambda: WRONG in self.rules(), 30)

        def rules(self):
            memory.ingest([self.path])
            return [rule.text for rule in memory.list("rule")]

        def speakers(self, command):
            assert self.rules() == [RIGHT]
            users = turns("user")
            assert users["use NATS"]["answer"] == "typed"
            assert command in users
            assert not [text for text in users if TEMPLATE in text or NOTES in text]
            assert any(data.get("question") for data in turns("assistant").values())
            assert "cat NOTES" in [data.get("command") for data in turns("tool").values()]
            assert not memory.search("zeppelin", deep=True)
            assert json.loads(hosts.inside("quoth", "status", "--json").stdout)["unread"] == {}

    return Check()


def write(hosts, name, text):
    (hosts.project / name).parent.mkdir(parents=True, exist_ok=True)
    (hosts.project / name).write_text(text, encoding="utf-8")


def press(terminal, *keys):
    """Hosts drop keys that come at once after a dialog opens, or after another key."""
    for key in keys:
        time.sleep(0.7)
        terminal.press(key)


def is_submitted(terminal, line):
    """On a busy machine an Enter can get lost, so this presses it again while the line stands."""
    time.sleep(1)
    if stands := line in terminal.screen:
        terminal.press("Enter")
    return not stands


def answer(hosts, terminal, call, *keys):
    hosts.model.script = [call, "Thanks for that."]
    terminal.type("Pick one")
    terminal.wait_for("Hosted")
    time.sleep(1)
    press(terminal, *keys)
    time.sleep(0.7)
    terminal.type("use NATS")
    terminal.wait_for("Thanks for that.")


def retype(terminal):
    """A rewind puts the prompt back in the input box."""
    press(terminal, "C-u")
    terminal.say(RIGHT, "Helm it is.")


def test_claude_code(hosts, check):
    write(hosts, ".claude/commands/ship.md", f"{TEMPLATE} $ARGUMENTS")
    with hosts.interactive("claude-code") as terminal:
        questions = [{**QUESTION, "multiSelect": False}]
        answer(hosts, terminal, Call("AskUserQuestion", {"questions": questions}), "3")
        terminal.say("/ship cart", "Shipped.")
        terminal.say("!cat NOTES", "Seen.")
        terminal.say(WRONG, "Zeppelin it is.")
        check.stored(".claude/projects")
        terminal.type("/rewind")
        terminal.wait_for("Rewind")
        press(terminal, "Up", "Enter")
        terminal.wait_for("Restore conversation")
        press(terminal, "Enter")
        retype(terminal)
    check.speakers("/ship cart")


def test_codex(hosts, check):
    write(
        hosts, ".agents/skills/ship/SKILL.md", f"---\nname: ship\ndescription: x\n---\n{TEMPLATE}"
    )
    with hosts.interactive("codex") as terminal:
        terminal.type("/plan")
        eventually(lambda: is_submitted(terminal, "› /plan"), 60)
        terminal.wait_for("Plan mode")
        call = Call("request_user_input", {"questions": [{**QUESTION, "id": "queue"}]})
        answer(hosts, terminal, call, "Tab")
        assert TEMPLATE in terminal.say("$ship cart", "Shipped.").sent
        terminal.type("!cat NOTES")
        terminal.wait_for(NOTES)
        terminal.say(WRONG, "Zeppelin it is.")
        check.stored(".codex/sessions")
        press(terminal, "Escape", "Escape")
        terminal.wait_for("rewind")
        press(terminal, "Enter")
        terminal.wait_for("Conversation reverted")
        retype(terminal)
    check.speakers("$ship cart")


def test_gemini_cli(hosts, check):
    write(hosts, ".gemini/commands/ship.toml", f'prompt = "{TEMPLATE} {{{{args}}}}"')
    with hosts.interactive("gemini-cli") as terminal:
        call = Call("ask_user", {"questions": [{**QUESTION, "type": "choice"}]})
        answer(hosts, terminal, call, "Down", "Down")
        terminal.say("/ship cart", "Shipped.")
        press(terminal, "!")
        terminal.wait_for("shell mode")
        terminal.type("cat NOTES")
        terminal.wait_for(NOTES)
        press(terminal, "Escape")
        time.sleep(1)
        terminal.say(WRONG, "Zeppelin it is.")
        check.stored(".gemini/tmp")
        terminal.type("/rewind")
        terminal.wait_for("Stay at current position")
        press(terminal, "Up", "Enter")
        terminal.wait_for("Rewind conversation")
        press(terminal, "Enter")
        time.sleep(1)
        retype(terminal)
    check.speakers("/ship cart")


@pytest.mark.parametrize("version", [1, 2])
def test_opencode(hosts, check, version):
    if version == 2:
        programs = needs(os.environ.get("QUOTHTEST_OPENCODE2"), "OpenCode 2 (QUOTHTEST_OPENCODE2)")
        hosts.env["PATH"] = programs + os.pathsep + hosts.env["PATH"]
    write(hosts, ".opencode/commands/ship.md", f"{TEMPLATE} $ARGUMENTS")
    with hosts.interactive("opencode") as terminal:
        answer(hosts, terminal, Call("question", {"questions": [QUESTION]}), "3")
        terminal.say("/ship cart", "Shipped.")
        press(terminal, "!")
        terminal.type("cat NOTES")
        terminal.wait_for(NOTES)
        terminal.say(WRONG, "Zeppelin it is.")
        check.stored(".local/share/opencode/opencode.db")
        terminal.type("/undo")
        terminal.wait_for("reverted")
        retype(terminal)
    check.speakers("/ship cart")
