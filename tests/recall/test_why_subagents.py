"""`why` when a subagent did the work, and when a session only spoke of it."""

import json

import pytest
from committing import caught_up, commit
from transcripts import Claude, Rollout

SUBJECT = "Round each invoice line before summing them"
ASKED = "Swiss invoices are a cent off, so please get the rounding fixed."
TASK = "Make tax.py round each line, and commit."


def subagent_of(parent, project):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    child = Rollout(project, source=source)
    child.time = parent.time
    return child


def commits_it(child, project):
    made = commit(project, SUBJECT, child.time + 1, tax="1")
    output = f"Process exited with code 0\nOutput:\n[main {made[:7]}] {SUBJECT}"
    child.call("exec_command", output, arguments=json.dumps({"cmd": "git commit -F m"}))
    child.agent("Each line is now rounded, because the tax office does so.")
    return made


def said(reason):
    return [(quote.role, quote.text) for quote in reason.quotes]


def test_a_subagent_with_a_session_of_its_own_is_named_with_the_request_behind_it(
    project, memory, cli
):
    parent = Rollout(project, days_ago=1).user(ASKED)
    child = subagent_of(parent, project).user(TASK)
    made = commits_it(child, project)
    parent.time = child.time
    parent.user("Now translate the whole menu into French.").agent("The menu is in French.")
    [found] = caught_up(memory, parent, child).why(made)
    assert (found.session, found.parent, found.sure) == (child.id, parent.id, "certain")
    assert said(found) == [
        ("asked", ASKED),
        ("delegated", TASK),
        ("reported", "Each line is now rounded, because the tax office does so."),
    ]
    shown = cli.json("show", child.id[:8])
    assert (shown["id"], shown["exchanges"][0][0]["text"]) == (child.id, TASK)
    assert [one["id"] for one in cli.json("sessions") if made in one["commits"]] == [parent.id]


def test_a_subagents_file_that_is_read_last_still_belongs_to_its_request(project, memory, cli):
    parent = Claude(project, days_ago=1).user(ASKED)
    path = parent.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    child = Claude(project, path=path, sessionId=parent.id, isSidechain=True, agentId="a1")
    child.time = parent.time
    child.user(TASK).edit("tax.py").shell(f'git commit -qm "{SUBJECT}"')
    made = commit(project, SUBJECT, child.time, tax="1")
    parent.time = child.time
    parent.agent("Fixed.").user("Now translate the whole menu into French.").agent("Translated.")
    memory.ingest([parent.path])
    [found] = caught_up(memory, child).why(made)
    assert (found.session, found.parent) == (parent.id, None)
    assert said(found)[:2] == [("asked", ASKED), ("delegated", TASK)]
    exchanges = cli.json("show", parent.id)["exchanges"]
    assert [any("steps" in part for part in parts) for parts in exchanges] == [True, False]


def test_a_subagent_that_only_commits_leaves_the_reason_with_the_edit(project, memory):
    parent = Claude(project, days_ago=1).user(ASKED).edit("tax.py").agent("Fixed.")
    parent.user("Have the release agent put all of that in the repository for me.")
    path = parent.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    child = Claude(project, path=path, sessionId=parent.id, isSidechain=True, agentId="a1")
    child.time = parent.time
    child.user("Commit the changes.").shell(f'git commit -qm "{SUBJECT}"')
    made = commit(project, SUBJECT, child.time, tax="1")
    [found] = caught_up(memory, parent, child).why(made)
    assert said(found)[0] == ("asked", ASKED)


def test_a_request_from_before_the_transcript_stopped_is_not_given_as_the_reason(project, memory):
    parent = Rollout(project, days_ago=1).user("Translate the whole menu into French.")
    child = subagent_of(parent, project)
    child.time += 7200
    made = commit(project, SUBJECT, child.time, tax="1")
    child.user(f"Review commit {made[:7]}.").agent("The rounding looks right.")
    [found] = caught_up(memory, parent, child).why(made)
    assert (found.session, found.how, found.sure) == (child.id, "followed", "possible")
    assert [role for role, _ in said(found)] == ["delegated", "reported"]


@pytest.mark.parametrize(
    ("minutes", "prompt", "is_named"),
    [(1, "Is tax.py tested?", True), (1, "Translate the menu.", False), (60, "See tax.py", False)],
)
def test_a_session_that_took_up_a_commit_at_once_is_a_guess(
    project, memory, cli, minutes, prompt, is_named
):
    session = Claude(project, days_ago=1)
    made = commit(project, SUBJECT, session.time - 60 * minutes, tax="1")
    [found] = caught_up(memory, session.user(prompt).agent("Yes.")).why(made)
    assert (found.session, found.how) == ((session.id, "followed") if is_named else (None, None))
    assert cli.json("sessions")[0]["commits"] == []
