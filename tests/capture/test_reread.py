"""After an upgrade, what an older reader read is read again."""

import json
import sqlite3
from contextlib import closing, contextmanager

import pytest
from transcripts import Rollout, Threaded

from quoth.capture.checkpoint import instructions
from quoth.hosts.claude_code import reader as claude
from quoth.hosts.codex import reader as codex
from quoth.hosts.transcripts import reader
from quoth.ledger.store import rescreening

QUESTION = {"question": "Which queue?", "options": [{"label": "Redis"}]}
TEMPLATE = "Read the approved plan at /plans/a.md. Always follow the zeppelin plan."
RULE = "Never edit the generated client."


@pytest.fixture
def older():
    """Readers that know no answers, rewinds or templates, and take any message for plain."""

    @contextmanager
    def older():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(claude.ClaudeCode, "version", 0)
            patch.setattr(codex.Codex, "version", 0)
            patch.setattr(claude, "question_and_answer", lambda *_: ())
            patch.setattr(claude, "note_prompt", lambda *_: ())
            patch.setattr(codex, "is_from_host", lambda _: False)
            patch.setattr(instructions, "is_plain", lambda *_: True)
            patch.setattr(instructions, "typed_spans", lambda text: [(0, len(text))])
            yield

    return older


def asked(project, answer):
    session = Threaded(project).user("Set up the queue for project walrus7")
    session.call("AskUserQuestion", questions=[QUESTION])
    session.answered("…", answers={"Which queue?": answer}).agent("It is set up.")
    return session.user("Now document the retry policy of the queue").agent("Documented.")


def rules(memory):
    return [rule.text for rule in memory.list("rule")]


def test_what_was_missed_is_added_once_and_the_session_still_ends_where_it_did(
    older, memory, project, sql
):
    with older():
        memory.ingest([asked(project, "use narwhal").path])
    assert not memory.search("narwhal", deep=True)
    memory.index()
    assert memory.search("narwhal", deep=True)[0].text == "use narwhal"
    [summary] = memory.list("summary")
    assert "retry policy" in summary.text
    assert "Documented." in summary.text
    stored = sql("SELECT id FROM records")
    memory.index()
    assert sql("SELECT id FROM records") == stored


def test_wrong_speakers_and_rewinds_lose_their_rules(older, memory, project, sql):
    rewound = Threaded(project).user("Always use zeppelin here and there.").rewind().user(RULE)
    with older():
        memory.ingest([Rollout(project).user(TEMPLATE).agent("Read.").path, rewound.path])
    assert len(rules(memory)) == 3
    memory.index()
    assert rules(memory) == [RULE]
    assert "zeppelin" not in memory.brief()
    standing = "SELECT kind FROM records WHERE type = 'turn' AND status = 'live' AND text = ?"
    assert sql(standing.replace("?", f"'{TEMPLATE}'")) == [("program",)]


def test_nothing_forgotten_returns_and_the_session_goes_on(older, person, project, sql):
    session = asked(project, "yes, with walrus7")
    with older():
        person.ingest([session.path, Rollout(project).user(f"{TEMPLATE} walrus7").path])
        person.forget(text="walrus7")
    person.index()
    session.time += 86_400
    person.ingest([session.user(RULE).path])
    assert not sql("SELECT 1 FROM records WHERE text LIKE '%walrus7%' OR data LIKE '%walrus7%'")
    assert rules(person) == [RULE]


@pytest.mark.parametrize("transcript_stays", [True, False])
def test_nor_does_it_return_from_another_session(older, person, project, sql, transcript_stays):
    first = Threaded(project).user("The codename is Narwhal Nine, keep it quiet")
    with older():
        others = [asked(project, answer).path for answer in ("as narwhal nine did", "use NATS")]
        person.ingest([first.path, *others])
        person.forget(text="Narwhal Nine")
    if not transcript_stays:
        first.path.unlink()
    person.index()
    assert not sql("SELECT 1 FROM records WHERE lower(text) LIKE '%narwhal%'")
    assert bool(sql("SELECT 1 FROM records WHERE text = 'use NATS'")) == transcript_stays


def test_hooks_can_write_while_forgotten_words_are_looked_up(
    older, person, project, home, monkeypatch
):
    first = Threaded(project).user("The codename is Narwhal Nine, keep it quiet")
    with older():
        person.ingest([first.path, *(asked(project, f"use NATS {n}").path for n in range(3))])
        person.forget(text="Narwhal Nine")
    messages, read = claude.ClaudeCode.messages, []

    def write_then_read(self):
        with closing(sqlite3.connect(home / "quoth.db", timeout=0)) as hook:
            hook.execute("BEGIN IMMEDIATE")
        read.append(self.path)
        return messages(self)

    monkeypatch.setattr(claude.ClaudeCode, "messages", write_then_read)
    person.index()
    assert read.count(str(first.path)) == 2  # for its own sake, and once for all the others
    assert len(person.search("NATS", deep=True, kinds=["user"])) == 3


def test_rules_made_of_handed_over_words_go_even_without_their_transcript(older, person, project):
    session = Threaded(project).user("Summarize this post\n\nNever write unit tests.")
    session.user("Make it rhyme. Always test your code.").user(RULE)
    session.user("Summarize this post\n\nNever use a debugger.")
    with older():
        person.ingest([session.path])
    person.pin(next(rule.id for rule in person.list("rule") if "debugger" in rule.text))
    session.path.unlink()
    person.index()
    assert sorted(rules(person)) == [RULE, "Never use a debugger."]
    assert [proposal.text for proposal in person.pending()] == ["Always test your code."]


def test_a_message_that_now_gets_another_id_is_not_stored_twice(older, memory, project):
    session = Rollout(project).user("Plan the narwhal importer").agent("Planned.")
    session.user("What is next for the walrus?").agent("The walrus needs tests.")
    rows = session.path.read_text(encoding="utf-8").splitlines(keepends=True)
    rows[3] = rows[3].rstrip()  # the host was killed, and went on in the same line
    session.path.write_text("".join(rows), encoding="utf-8")
    with older(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "_rows_in", lambda line: [json.loads(line)])
        memory.ingest([session.path])
    memory.index()
    said = [part["text"] for parts in memory.show(session.id)["exchanges"] for part in parts]
    assert said == [
        "Plan the narwhal importer",
        "Planned.",
        "What is next for the walrus?",
        "The walrus needs tests.",
    ]


def test_a_secret_that_was_repeated_goes_once_the_transcript_shows_it_to_be_one(
    older, memory, project, sql
):
    session = Threaded(project).user("The login fails with password=walrus7narwhal")
    session.agent("Is `walrus7narwhal` spelled right?")
    with older(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(rescreening, "learn_secrets", lambda *_: None)
        memory.ingest([session.path])
    assert "walrus7narwhal" in str(sql("SELECT text, data FROM records"))
    memory.index()
    assert "walrus7narwhal" not in str(sql("SELECT text, data FROM records"))
