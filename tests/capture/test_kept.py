"""What hosts write outside the dialogue is kept, under its true speaker."""

import json
import uuid

import pytest
from transcripts import SAMPLES, Rollout, Threaded

from quoth.ledger.exchanges import exchanges
from quoth.ledger.records import Turn

REFUSED = "The user doesn't want to proceed with this tool use."
OBJECTED = f"{REFUSED} To tell you how to proceed, the user said:\n"
QUESTION = {
    "question": "Which queue?",
    "options": [{"label": "Always use Redis", "description": "Fast"}, {"label": "SQS, FIFO"}],
}
ASKED = ("assistant", "Which queue?\n- Always use Redis: Fast\n- SQS, FIFO", {"question": True})


@pytest.fixture
def read(memory, sql):
    """Ingest a session a row at a time, and give its turns other than tool steps."""

    def read(session):
        rows = session.path.read_bytes().splitlines(keepends=True)
        for number in range(len(rows)):
            session.path.write_bytes(b"".join(rows[: number + 1]))
            assert not memory.ingest([session.path]).failed
        found = sql(
            """SELECT kind, text, data FROM records WHERE type = 'turn' AND kind <> 'tool'
            ORDER BY seq"""
        )
        return [(kind, text, flags(data)) for kind, text, data in found]

    return read


def flags(data):
    return {name: value for name, value in json.loads(data or "{}").items() if name != "branch"}


def asking(project, question=QUESTION, **fields):
    return Threaded(project, **fields).call("AskUserQuestion", questions=[question])


def test_a_chosen_option_is_the_users_choice_and_no_rule(read, memory, project):
    session = asking(project).answered("…", answers={"Which queue?": "Always use Redis"})
    assert read(session) == [ASKED, ("user", "Always use Redis", {"answer": "chosen"})]
    assert memory.list("rule") == []


def test_a_choice_is_found_as_one_and_shown_with_its_question(cli, project):
    session = asking(project).answered("…", answers={"Which queue?": "SQS, FIFO"})
    cli("ingest", session.agent("Wiring it up.").path)
    [hit] = cli.json("search", "SQS", "--deep", "--kind", "user")
    assert hit["labels"] == ["chose one of the agent's options"]
    shown = [part["text"] for part in cli.json("show", hit["id"])["exchange"]]
    assert shown[:2] == [ASKED[1], "SQS, FIFO"]


@pytest.mark.parametrize("count", [2, 6])
def test_search_gives_the_request_behind_a_dialog_as_what_was_asked(memory, project, count):
    request = "Move the mailer to a job queue"
    choices = {f"Which for step {n}?": f"Take broker number{n}" for n in range(count)}
    questions = [{"question": q, "options": [{"label": label}]} for q, label in choices.items()]
    session = Threaded(project).user(request).call("AskUserQuestion", questions=questions)
    memory.ingest([session.answered("…", answers=choices).agent("The damson queue is up.").path])
    [reply] = memory.search("damson", deep=True)
    assert reply.asked["text"] == request
    [choice] = memory.search("number0", deep=True, kind="user")
    assert (choice.asked["text"], choice.outcome) == (request, None)


def test_a_typed_answer_is_the_users_words_once(read, memory, project):
    said = "Never use a hosted queue."
    notes = {"Which queue?": {"notes": said}}
    session = asking(project).answered("…", answers={"Which queue?": said}, annotations=notes)
    assert read(session) == [ASKED, ("user", said, {"answer": "typed"})]
    assert [rule.text for rule in memory.list("rule")] == [said]


def test_several_choices_are_told_from_the_words_after_them(read, project):
    answers = {"Which queue?": "SQS, FIFO, Always use Redis, or, else, NATS"}
    session = asking(project, {**QUESTION, "multiSelect": True}).answered("…", answers=answers)
    assert read(session)[1:] == [
        ("user", "SQS, FIFO, Always use Redis", {"answer": "chosen"}),
        ("user", "or, else, NATS", {"answer": "typed"}),
    ]


def test_a_programs_answer_is_not_the_users(read, project):
    session = asking(project, entrypoint="sdk-py").answered("…", answers={"Which queue?": "NATS"})
    assert read(session)[1][0] == "program"


def test_the_hosts_request_to_clarify_is_not_the_users(read, project):
    session = asking(project).result(f"{OBJECTED}The user wants to clarify these questions.", True)
    assert [kind for kind, _, _ in read(session)] == ["assistant", "program"]


@pytest.mark.parametrize(
    ("output", "failed", "verdict"),
    [
        ("User has approved your plan.", False, {"approved": True}),
        (f"{OBJECTED}too big", True, {"approved": False}),
        (REFUSED, True, {}),
    ],
)
def test_a_plan_is_kept_with_its_verdict(read, project, output, failed, verdict):
    session = Threaded(project).call("ExitPlanMode", plan="# Split it").result(output, failed)
    assert read(session)[0] == ("assistant", "# Split it", {"aside": "plan", **verdict})


def test_recaps_summaries_and_notes_are_the_agents_but_not_its_reply(read, memory, project):
    note = "/home/dev/.claude/projects/-home-dev-shop/memory/vat.md"
    session = Threaded(project).user("Why is the VAT off by a cent?").agent("It rounds twice.")
    session.call("Write", file_path=note, content="VAT rounds per line.").result()
    session.call("Write", file_path=f"{project}/memory/x.md", content="a project file").result()
    recap = "We chased a walrus. (disable recaps in /config)"
    session.bare("system", subtype="away_summary", content=recap, uuid=str(uuid.uuid4()))
    summary = "This session is being continued from a previous conversation.\n\nSummary: cents."
    found = read(session.row("user", summary, isCompactSummary=True))
    assert found[2:] == [
        ("assistant", "VAT rounds per line.", {"aside": "memory"}),
        ("assistant", "We chased a walrus.", {"aside": "recap"}),
        ("assistant", "Summary: cents.", {"aside": "summary"}),
    ]
    turns = [Turn(id="1", kind=k, time=0, author="a", text=t, data=d) for k, t, d in found]
    [exchange] = exchanges(turns)
    assert [turn.text for turn in exchange.replies] == ["It rounds twice."]
    assert memory.search("walrus", deep=True)[0].text == "We chased a walrus."


def test_a_message_typed_mid_turn_is_kept_once(read, project):
    session = Threaded(project).user("Fix the footer").call("Bash", command="make")

    def queue(operation, **fields):
        session.bare("queue-operation", operation=operation, **fields)

    queue("enqueue", content="taken back")
    queue("popAll", content="taken back")
    queue("enqueue", content="only in the queue")
    queue("enqueue", content="with a row")
    queue("remove")
    queue("remove")
    attachment = {"type": "queued_command", "prompt": "with a row"}
    session.result().bare("attachment", attachment=attachment, uuid=str(uuid.uuid4()))
    queue("enqueue", content="starts a turn")
    session.agent("Done.")
    queue("dequeue")
    session.user("starts a turn")
    queue("remove")  # of a notice
    said = [text for kind, text, _ in read(session.agent("Done too.")) if kind == "user"]
    assert said == ["Fix the footer", "with a row", "only in the queue", "starts a turn"]


def test_words_added_when_allowing_a_call_are_the_users(read, project):
    session = Threaded(project)
    for text in ("and paginate it", "Tool loaded."):
        session.call("Bash", command="make")
        result = {"type": "tool_result", "tool_use_id": session.call_id, "content": ""}
        session.row("user", [result, {"type": "text", "text": text}])
    assert read(session) == [("user", "and paginate it", {})]


def test_rows_that_share_a_line_are_both_read(read, project):
    session = Threaded(project).bare("mode").user("first")
    session.path.write_bytes(session.path.read_bytes().rstrip())
    assert [text for _, text, _ in read(session.user("second"))] == ["first", "second"]


def test_calls_that_never_end_are_kept_with_no_outcome(read, project, sql):
    session = Threaded(project).call("Bash", command="make watch")
    session.call("ExitPlanMode", plan="# Split it").user("go on")
    assert read(session)[0] == ("assistant", "# Split it", {"aside": "plan"})
    rollout = Rollout(project).user("serve it")
    rollout.call("exec_command", "Process running with session ID 7", arguments='{"cmd": "serve"}')
    read(rollout.event("task_complete"))
    commands = [(step["command"], "outcome" in step) for step in steps(sql) if "command" in step]
    assert commands == [("make watch", False), ("serve", False)]


def test_codex_keeps_answers_plans_and_summaries(read, project):
    answers = {"answers": {"q": {"answers": ["SQS, FIFO", "user_note: it is cheaper"]}}}
    questions = {"questions": [{"id": "q", **QUESTION}]}
    session = Rollout(project).user("Plan the queue")
    session.call("request_user_input", json.dumps(answers), arguments=json.dumps(questions))
    session.event("item_completed", item={"type": "Plan", "id": "p", "text": "# Use SQS"})
    session.user("Implement the plan.").row("compacted", message="The queue is half done.")
    assert read(session)[1:] == [
        ASKED,
        ("user", "SQS, FIFO", {"answer": "chosen"}),
        ("user", "it is cheaper", {"answer": "typed"}),
        ("assistant", "# Use SQS", {"aside": "plan"}),
        ("user", "Implement the plan.", {"answer": "chosen", "approved": True}),
        ("assistant", "The queue is half done.", {"aside": "summary"}),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Review the code changes introduced by commit 4c1d9ab. Always be brief.",
        "Read the approved plan at /plans/a.md. Always follow it.",
        "Automation: nightly\nAutomation ID: n1\n\nAlways run the tests.",
    ],
)
def test_codexs_templates_are_a_programs(read, project, text):
    assert read(Rollout(project).user(text))[0][0] == "program"


def steps(sql):
    return [json.loads(data) for (data,) in sql("SELECT data FROM records WHERE kind = 'tool'")]


def test_commands_that_stand_only_in_scripts_are_kept(memory, project, sql):
    memory.ingest([SAMPLES / "codex/transcript-0.145-scripts.jsonl"], project=project)
    found = steps(sql)
    assert [step["command"] for step in found[:2]] == ["pytest -q", "uv run pytest -q"]
    assert found[2]["commits"] == ["4c1d9ab Reject pickups on closed days"]


def test_a_file_that_a_patch_moves_is_changed_under_both_names(memory, project, sql):
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch"
    memory.ingest([Rollout(project).call("apply_patch", "Success.", input=patch).path])
    assert [step["changed"] for step in steps(sql)] == [["a.py", "b.py"]]


def test_a_script_gives_each_of_its_calls(memory, project, sql):
    script = r"""// it's tools.nothing()
    const [a, b] = await Promise.all([
      tools.exec_command({"cmd": "echo \"cmd: 'x'\""}), tools.exec_command({cmd: `make\ttest`})]);
    await tools.apply_patch("*** Begin Patch\n*** Update File: a.py\n*** End Patch");"""
    printed = '{"exit_code":0,"output":""}\n{"exit_code":2,"output":"no rule"}'
    session = Rollout(project).call("exec", f"Script completed\nOutput:\n{printed}", input=script)
    memory.ingest([session.path])
    assert [(s.get("command") or s["changed"], s["outcome"]) for s in steps(sql)] == [
        ("echo \"cmd: 'x'\"", "ok"),
        ("make\ttest", "failed"),
        (["a.py"], "ok"),
    ]
