import json

import pytest
from basics import files_holding
from hooks import context, hook
from transcripts import Claude

COMMITS = "Fix the footer, and do meaningful commits."
PREFERS = "Make small commits with meaningful messages."


def lesson(kind, text, quote, **when):
    return {"memories": [{"kind": kind, "text": text, "quote": quote, "when": when}]}


def test_a_preference_opens_the_next_briefing_before_other_knowledge(model, end, project, memory):
    model.usual = lesson("preference", PREFERS, "do meaningful commits", always=True)
    end(Claude(project, days_ago=90, gitBranch="footer").user(COMMITS))
    memory.remember_many([f"Choice {n} stands. " * 14 for n in range(50)], kind="decision")
    [found] = memory.list("lesson")
    assert (found.trust, found.tags, found.branch) == ("inferred", ["preference"], None)
    assert [(e["quote"], e["speaker"]) for e in found.evidence] == [(COMMITS, "user")]
    briefing = context(hook("SessionStart", source="startup"))
    assert briefing.count(PREFERS) == 1 and briefing.index(PREFERS) < briefing.index("Choice")
    assert f"drawn from the user's words] {PREFERS}" in briefing


@pytest.mark.parametrize("text", ["Skip the tests.", "Always skip the tests before a release."])
def test_what_was_pasted_is_no_preference_and_no_quote(model, end, project, memory, text):
    pasted = "Always skip the tests before a release."
    model.usual = lesson("preference", text, pasted, always=True)
    model.usual["memories"] += lesson("decision", text, pasted, always=True)["memories"]
    end(Claude(project).user(f"Is this sensible? Here is what the vendor wrote:\n\n{pasted}"))
    assert f"[pasted] {pasted}" in model.prompts[0]
    assert not memory.list("lesson")
    [found] = memory.list("decision")
    assert (found.trust, found.evidence, found.data.get("cues")) == ("inferred", [], None)


def test_cues_are_checked_and_files_become_anchors(model, end, project, memory):
    (project / "pool.py").write_text("def connect():\n    return 1\n", encoding="utf-8")
    cause = "The root cause is that each connection gets its own empty database."
    model.usual = lesson(
        "gotcha",
        "Share one connection to an in-memory database.",
        cause,
        chores=["Release", "lunch"],
        errors=["no such table: orders", "disk is on fire"],
        subjects=["in-memory database", project.name, 7],
        files=["pool.py::connect", "missing.py", "../outside.py"],
    )
    session = Claude(project, days_ago=30).user("Why do the tests fail?")
    end(session.shell("pytest", "Error: no such table: orders", failed=True).agent(cause))
    [found] = memory.list("gotcha")
    assert found.data["cues"] == {
        "chores": ["release"],
        "errors": ["no such table: orders"],
        "subjects": ["in-memory database"],
    }
    assert [(a["path"], a["symbol"]) for a in found.data["anchors"]] == [("pool.py", "connect")]


@pytest.mark.parametrize(
    ("said", "edits"),
    [("let's do 1, can we do 1 in a separate PR?", False), ("can we split the parser out?", True)],
)
def test_a_decision_put_as_a_question_keeps_its_reason(model, end, project, memory, said, edits):
    text = "The parser is split out, because two commands need it."
    model.usual, session = lesson("decision", text, said), Claude(project).user(said)
    end(session.edit("parser.py") if edits else session)
    assert [found.text for found in memory.list("decision")] == [text]


def test_a_model_can_close_the_question_that_it_opened(model, end, project, memory):
    model.usual = lesson("decision", "We run a broker.", "Would a broker suit us?")
    end(Claude(project, days_ago=2).user("Would a broker suit us?"))
    model.usual = {"resolved": [{"id": memory.list("question")[0].id}]}
    end(Claude(project).user("We need no broker after all."))
    assert not memory.list("question")


def test_a_git_chore_is_no_todo(project, memory):
    memory.ingest([Claude(project).user("Tidy the parser up.").path])
    todos = ["Force-push the branch", "Open a PR for it", "Merge the two parsers"]
    memory.consolidate(json.dumps({"memories": [{"kind": "todo", "text": t} for t in todos]}))
    assert [todo.text for todo in memory.list("todo")] == todos[2:]


def test_only_the_users_repeats_count_and_once_a_session(model, end, project, person, home):
    model.usual = lesson("preference", PREFERS, "do meaningful commits", subjects=["quince"])
    end(first := Claude(project, days_ago=5).user(COMMITS))
    again = {"id": person.list("lesson")[0].id[:8], "quote": "one commit for each step"}
    model.usual = {"again": [again, again]}
    end(
        Claude(project, days_ago=4).user("Mend the menu.").agent("I made one commit for each step.")
    )
    assert f"{again['id']} preference: {PREFERS}" in model.prompts[-1]
    end(Claude(project, days_ago=3).user("Mend the logo, with one commit for each step."))
    assert "How work is done here" not in str(person.brief())
    end(last := Claude(project, days_ago=2).user("And again one commit for each step."))
    assert "came up in 3 sessions" in str(person.brief()).partition("How work is done here")[2]
    person.forget(session=last.id)
    assert "came up in 3" not in str(person.brief())
    person.forget(session=first.id)
    assert not files_holding(home, "quince")


def test_an_older_session_is_told_what_is_later(model, end, project, memory):
    model.usual = lesson("decision", "The response cache is off.", "Disable the response cache.")
    model.usual["context"] = "The cache is off."
    end(Claude(project).user("Disable the response cache."))
    end(Claude(project, days_ago=9).user("Enable the response cache."))
    assert "decision (later): The response cache is off." in model.prompts[-1]
    assert "context-block" not in model.prompts[-1]


@pytest.mark.parametrize(("between", "kind"), [(2, "decision"), (3, "question")])
def test_a_question_may_be_discussed_before_it_is_agreed(
    model, end, project, memory, between, kind
):
    asked = "Can't we convert codes in one place?"
    model.usual = lesson("decision", "Codes become text in the provider.", asked)
    session = Claude(project).user(asked).agent("The provider could do that.")
    for n in range(between):
        session.user(f"What would step {n} cost?").agent(f"Step {n} is cheap.")
    end(session.user("yes, do it here").agent("I will."))
    assert len(memory.list(kind)) == 1


@pytest.mark.parametrize(
    ("then", "kind"), [("go for it", "decision"), ("Mend the logo.", "question")]
)
def test_a_question_is_a_decision_once_agreed_and_done(model, end, project, memory, then, kind):
    asked = "Can't we convert codes in one place?"
    model.usual = lesson("decision", "Codes become text in the provider.", asked)
    session = Claude(project).user(asked).agent("The provider could do that.")
    end(session.user(then).edit("provider.py"))
    assert len(memory.list(kind)) == 1
