"""A headless run of a Claude Code that names no entry point is still a program's."""

import pytest
from transcripts import Threaded

RULE = "Never edit the generated client."
SPEC = "You are implementing a project. Always follow the zeppelin plan."


def old_session(project):
    return Threaded(project, entrypoint=None)


def queued(session, content):
    session.bare("queue-operation", operation="enqueue", content=content)
    return session.bare("queue-operation", operation="dequeue").row("user", content)


def speakers(memory, session):
    memory.ingest([session.path])
    return [parts[0]["speaker"] for parts in memory.show(session.id)["exchanges"]]


def test_its_prompts_are_a_programs_until_a_person_resumes_it(memory, project):
    session = queued(old_session(project), SPEC).agent("Phase one is done.")
    queued(session, "Always go on with the zeppelin.").agent("Phase two is done.")
    assert speakers(memory, session) == ["program", "program"]
    assert memory.sessions()[0].automated
    session.row("user", RULE).agent("Noted.")
    assert speakers(memory, session) == ["program", "program", "user"]
    assert [rule.text for rule in memory.list("rule")] == [RULE]


def test_a_message_queued_at_a_terminal_is_the_users(memory, project):
    session = old_session(project).row("user", "Mend the importer").agent("Mended.")
    assert speakers(memory, queued(session, RULE).agent("Noted.")) == ["user", "user"]


@pytest.mark.parametrize(
    "content",
    [[{"type": "text", "text": RULE}], f"<system_instruction>Be brief.</system_instruction>{RULE}"],
)
def test_so_is_what_an_editor_sends(memory, project, content):
    assert speakers(memory, queued(old_session(project), content).agent("Noted.")) == ["user"]
