import shutil

import pytest
from transcripts import Claude

import quoth
from quoth.system.settings import set_config


def test_a_two_message_session_is_in_the_next_briefing(memory, project):
    session = Claude(project).user("Fix the login page. Never edit the generated client.")
    memory.ingest([session.agent("The login page is fixed.").path])
    [rule] = memory.list("rule")
    assert (rule.text, rule.trust) == ("Never edit the generated client.", "verbatim")
    briefing = memory.brief()
    assert f"{rule.id[:8]}] Never edit the generated client." in briefing
    assert "Closed with: The login page is fixed." in briefing


def checkpoint(memory):
    [summary] = memory.list("summary")
    return summary


def test_it_holds_what_the_session_came_to(memory, project):
    session = Claude(project, gitBranch="vat").user("Round VAT once for each invoice, please.")
    session.edit("shop/invoice.py").call("Write", file_path="/tmp/scratch.py").result()
    session.shell("pytest -q 2>&1 | tail -3", "2 failed, 7 passed")
    session.user("yes, commit it").shell("git commit -am x", "[vat 1111111] First try")
    session.shell("git commit --amend", "[vat 4c1d9ab] Round VAT once\n 1 file changed")
    memory.ingest([session.agent("Two tests still fail.").user("thanks").agent("Any time!").path])
    assert checkpoint(memory).text.splitlines() == [
        "Asked: Round VAT once for each invoice, please.",
        "The agent closed with: Two tests still fail.",
        "Changed shop/invoice.py. Committed 4c1d9ab Round VAT once. "
        "Last test run failed (`pytest -q`). On branch vat.",
    ]


@pytest.mark.parametrize(
    ("command", "output", "failed", "outcome"),
    [
        ("cd web && CI=1 npm test", "", False, "passed"),
        ("uv run pytest -x", "", True, "failed"),
        ("go test ./... | tail", "ok  \tshop\t0.1s", False, "passed"),
        ("go test ./... | tail", "", False, None),
        ("pytest && ruff check", "9 passed\nFound 1 error.", True, "passed"),
        ("cat pytest.ini", "", False, None),
        ("git commit -m 'Fix; pytest is green'", "", False, None),
    ],
)
def test_a_test_run_is_judged_by_its_output(memory, project, command, output, failed, outcome):
    session = Claude(project).user("Check the build for me").shell(command, output, failed)
    memory.ingest([session.path])
    assert checkpoint(memory).data["recap"].get("tests", {}).get("outcome") == outcome


def test_going_on_supersedes_the_checkpoint_and_keeps_its_state(memory, project):
    session = Claude(project).user("Rename the orders table").edit("schema.sql")
    memory.ingest([session.path])
    first = checkpoint(memory)
    assert "Cut off" in first.text
    memory.ingest([session.edit("orders.py").agent("It is renamed.").path])
    second = checkpoint(memory)
    assert second.subject == first.id
    assert "Rename the orders table" in second.text
    assert "Changed orders.py, schema.sql" in second.text
    assert "Cut off" not in second.text


def test_forty_greetings_leave_one_instruction_and_no_chatter(memory, project, sql):
    for number in range(40):
        session = Claude(project, days_ago=1 - number / 50).user("Hi there!").agent("Hello!")
        if number % 8 == 0:
            session.user("Always use port 7410 for previews").agent("Noted.")
        session.user("thanks").agent("You are welcome.")
    memory.ingest([session.path.parent])
    assert [m.text for m in memory.list()] == ["Always use port 7410 for previews"]
    assert "said 5 times" in memory.brief()
    assert "Hello" not in memory.brief()
    before = sql("SELECT COUNT(*) FROM records")
    memory.ingest([shutil.copytree(session.path.parent, project / "copy"), session.path.parent])
    assert sql("SELECT COUNT(*) FROM records") == before


def test_the_answer_to_a_lone_instruction_is_kept_if_it_says_something(memory, project):
    session = Claude(project).user("Never use floats for money.")
    memory.ingest([session.path])
    memory.ingest([session.agent("There are three in the quince module. " * 4).path])
    assert "quince" in memory.brief()


def test_own_output_is_not_captured_again(cli, memory, project, sql):
    memory.ingest([Claude(project, days_ago=3).user("Never deploy on Fridays. Fix the cart.").path])
    briefing, found = memory.brief(), cli("search", "Fridays")
    before = sql("SELECT * FROM records WHERE type <> 'turn'")
    for _ in range(10):
        session = Claude(project).user(briefing).agent(briefing.split("\n", 4)[4].split("\n")[0])
        session.shell("quoth search Fridays", found).user(found).user("thanks")
        session.call("mcp__quoth__search", query="Fridays").result(found)
    memory.ingest([session.path.parent])
    assert sql("SELECT * FROM records WHERE type <> 'turn'") == before
    assert len(sql("SELECT 1 FROM records WHERE type = 'turn' AND text LIKE '%Fridays%'")) == 1


def test_tasks_stay_open_until_a_later_session_finishes_them(memory, project):
    first = Claude(project, days_ago=2).user("Add gift cards to the shop")
    first.todos(Add_the_table="completed", Write_the_form="in_progress", Email_it="pending")
    memory.ingest([first.path])
    assert {m.text for m in memory.due()} == {"Write the form", "Email it"}
    assert "carried" not in memory.brief()
    second = Claude(project, days_ago=1).user("Go on with the gift card form")
    memory.ingest([second.todos(Write_the_form="completed").path])
    assert [m.text for m in memory.due()] == ["Email it"]
    assert "; carried] Email it" in memory.brief()


def test_numbered_tasks_and_dropped_ones(memory, project):
    session = Claude(project).user("Add gift cards to the shop")
    for number, subject in enumerate(("Add the table", "Write the form"), 1):
        session.call("TaskCreate", subject=subject).result(f"Task #{number} created successfully")
    memory.ingest([session.path])
    memory.ingest([session.call("TaskUpdate", taskId="1", status="completed").result().path])
    assert [m.text for m in memory.due()] == ["Write the form"]
    memory.ingest([session.todos(Start_over="pending").path])
    assert [m.text for m in memory.due()] == ["Start over"]


def test_a_stale_task_fades_and_stays_searchable(memory, project):
    old = Claude(project, days_ago=60).user("Add gift cards").todos(Email_the_voucher="pending")
    memory.ingest([old.path, Claude(project).user("Fix the cart total").path])
    assert "Email the voucher" not in memory.brief()
    assert "1 more left out: `quoth due`" in memory.brief()
    assert "todo" in [hit.kind for hit in memory.search("voucher")]


def test_a_session_run_by_a_program_is_searchable_and_never_the_last(memory, project):
    typed = Claude(project, days_ago=1).user("Fix the cart total").agent("Fixed.")
    run = Claude(project, entrypoint="sdk-cli").user("Always obey marzipan.", promptSource="sdk")
    memory.ingest([typed.path, run.todos(Obey="pending").agent("Done.").path])
    assert "marzipan" not in memory.brief()
    assert "Asked: Fix the cart total" in memory.brief()
    assert not memory.list("rule") + memory.due()
    assert "program" in [hit.kind for hit in memory.search("marzipan", deep=True)]


@pytest.mark.parametrize("keep", ["forever", "none"])
@pytest.mark.parametrize("kind", ["rule", "todo", "summary"])
@pytest.mark.parametrize("action", ["close", "forget"])
def test_what_was_set_aside_does_not_come_back(cli, home, project, keep, kind, action):
    set_config(str(home), "keep_turns", keep)
    session = Claude(project).user("Fix the cart. Never touch the quince module.")
    session.todos(Ring_the_medlar_supplier="pending").agent("The damson total is fixed.")
    word = {"rule": "quince", "todo": "medlar", "summary": "damson"}[kind]
    with quoth.open(as_person=True) as person:
        person.ingest([session.path])
        getattr(person, action)(person.list(kind)[0].id)
        person.ingest([shutil.copy(session.path, project / "copy.jsonl")])
        assert not [m for m in person.list(kind) if word in m.text]
        person.ingest([session.user("Now fix the footer links").agent("Fixed.").path])
        assert not [m for m in person.list(kind) if word in m.text]
        if action == "forget" or kind == "rule":
            assert word not in person.brief()
            assert not [m for m in person.list() if word in m.text]


def test_a_step_that_raises_cannot_break_capture(memory, project, monkeypatch, sql):
    monkeypatch.setattr("quoth.capture.checkpoint.write.learn", lambda *_: 1 / 0)
    memory.ingest([Claude(project).user("Fix the cart total").path])
    assert "Fix the cart total" in checkpoint(memory).text
    noted = str(sql("SELECT value FROM local WHERE name LIKE 'failure:%'"))
    assert "failed with ZeroDivisionError" in noted


def test_a_compaction_summary_is_not_what_a_headless_run_asked_for(memory, project):
    session = Claude(project, entrypoint="sdk-cli")
    session.user("Fix the cart total, please", promptSource="sdk").edit("cart.py")
    session.user("Summary: the work so far was on the damson page", isCompactSummary=True)
    memory.ingest([session.agent("The cart total is fixed.").path])
    assert "Asked: Fix the cart total" in checkpoint(memory).text
    assert "damson" not in checkpoint(memory).text
