"""Codex's reviewer answers in JSON, and is quoted in words."""

import json

import pytest
from transcripts import Rollout

EXPLANATION = 'The new "--" breaks the SSH shim.'
FINDING = {
    "title": "[P1] Consume the terminator",
    "body": "The shim takes it for the host's name.",
    "code_location": {"absolute_file_path": "/w/ssh.go", "line_range": {"start": 5, "end": 9}},
}


def reviewed(memory, project, answer, *, as_item=False):
    session = Rollout(project, source={"subagent": "review"}).user("Review the changes to ssh.go")
    if as_item:
        content = [{"type": "Text", "text": answer}]
        session.event("item_completed", item={"type": "AgentMessage", "content": content})
    else:
        session.agent(answer)
    memory.ingest([session.path])
    return session


def review(*findings):
    verdict = {"overall_correctness": "patch is incorrect", "overall_explanation": EXPLANATION}
    return json.dumps({"findings": findings, **verdict}, indent=2)


@pytest.mark.parametrize("as_item", [False, True])
def test_a_review_reads_as_its_findings(memory, project, as_item):
    session = reviewed(memory, project, review(FINDING), as_item=as_item)
    [found] = memory.sessions()
    assert found.outcome.startswith(f"{EXPLANATION} - {FINDING['title']} {FINDING['body']}")
    text = memory.resume(session.id).text
    assert all(words in text for words in (FINDING["body"], "ssh.go:5-9", "patch is incorrect"))
    assert "overall_" not in text + memory.brief()


@pytest.mark.parametrize("answer", [review("no object"), review(FINDING)[:-9], '{"findings": []}'])
def test_anything_else_is_kept_as_it_was_said(memory, project, answer):
    session = reviewed(memory, project, answer)
    assert memory.show(session.id)["exchanges"][0][-1]["text"] == answer
