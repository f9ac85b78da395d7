import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import Claude

from quoth.learning.distill.chunks import chunks
from quoth.ledger.records import Turn


def test_the_model_reads_words_and_conclusions_without_logs_or_progress(model, end, project):
    log = "\n".join(f"2026-01-01 10:00:00 INFO request {n} served" for n in range(300))
    session = Claude(project).user(f"Why is the export slow?\n\n{log}")
    session.agent("Let me look at the exporter.").shell("make profile", "took 9 s")
    session.agent("The root cause is a missing index on orders.").edit("schema.sql")
    session.agent("Now I'll run the tests.").shell("make test", "ok")
    filler = " ".join(f"Column number {n} was left as it was." for n in range(200))
    end(session.agent(f"The export takes a second. {filler} Never drop it, since reports need it."))
    [prompt] = model.prompts
    for kept in ("[user] Why is", "missing index", "takes a second", "Never drop", "schema.sql"):
        assert kept in prompt
    for dropped in ("Let me", "Now I'll", "make profile", "request 150", "number 100"):
        assert dropped not in prompt
    assert len(prompt) < 1500


def test_a_plan_and_a_chosen_option_are_read(model, end, project, memory):
    options = [{"label": name, "description": f"{name} is fine"} for name in ("SQLite", "Redis")]
    asked = [{"question": "Which store?", "options": options}]
    session = Claude(project).user("/plan").call("AskUserQuestion", questions=asked)
    session.row(
        "user",
        [{"type": "tool_result", "tool_use_id": session.call_id, "content": "User has answered"}],
        toolUseResult={"questions": asked, "answers": {"Which store?": "SQLite"}},
    )
    session.call("ExitPlanMode", plan="We keep one file, because the kiosks are often offline.")
    model.usual = {"memories": [{"kind": "decision", "text": "SQLite"}]}
    end(session.result("User has approved your plan."))
    for part in (
        "Which store? - SQLite: SQLite is fine - Redis\n",
        "[user chose] SQLite",
        "kiosks",
    ):
        assert part in model.prompts[0]
    assert [found.speaker for found in memory.list("decision")] == ["assistant"]


def test_a_numbered_choice_keeps_its_numbers(model, end, project):
    options = "1. Keep a static list of commands.\n2. Read them from the help text.\n\nWhich one?"
    end(Claude(project).user("/clear").user("Add completion to the box.").agent(options).user("2"))
    assert "2. Read them from" in model.prompts[0] and "/clear" not in model.prompts[0]


def test_a_session_that_holds_nothing_costs_nothing(model, end, project, cli):
    session = Claude(project).user("commit and push").shell("git push")
    end(session.agent("The branch is up to date on the remote.").user("thanks"))
    assert not model.requests
    assert cli.json("backfill", "distil", "--estimate")["waiting"] == 0


@settings(max_examples=60, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), max_size=12), st.integers(1, 4000)
)
def test_chunks_cover_each_exchange_whole_and_once(sizes, room):
    turns = []
    for number, lengths in enumerate(sizes):
        for kind, length in zip(("user", "assistant"), lengths, strict=True):
            text = f"This is the {kind} in exchange {number}. " + "Größe zählt. " * length
            turns.append(Turn(id=f"{kind}{number}", kind=kind, time=0, author="", text=text))
            turns[-1].seq = len(turns)
    made, read = list(chunks(turns, room)), []
    for chunk in made:
        numbers = re.findall(r"user in exchange (\d+)", chunk.text)
        assert numbers == re.findall(r"assistant in exchange (\d+)", chunk.text)
        assert len(chunk.text.encode()) <= room or len(numbers) == 1
        read += map(int, numbers)
        assert chunk.last_seq == 2 * len(read)
    assert read == list(range(len(sizes)))
    assert [chunk.is_last for chunk in made] == [chunk is made[-1] for chunk in made]


@pytest.mark.parametrize("answer", ["b", "lets go with option B, but keep it small", "do B"])
def test_the_options_of_a_long_reply_are_shown_to_a_bare_choice(model, end, project, answer):
    why = " ".join(f"Part {n} must never wait, because it is slow." for n in range(40))
    names = {"A": "A static list", "B": "Ask the server", "C": "Build it in"}
    options = "".join(f"### Approach {n}: {name}\n\n{why}\n\n" for n, name in names.items())
    end(
        Claude(project)
        .user("Add completion to the box.")
        .agent(f"{why}\n\n{options}{why}")
        .user(answer)
    )
    assert all(name in model.prompts[0] for name in names.values())


def test_a_known_lesson_is_shown_whole(model, end, project):
    text = "The export " + "reads each order once and " * 8 + "never locks the table."
    model.usual = {"memories": [{"kind": "decision", "text": text}]}
    end(Claude(project, days_ago=2).user("Speed the export up."))
    end(Claude(project).user("Why does the export lock the table for each order?"))
    assert text in model.prompts[-1]


def test_a_programs_run_is_read_only_if_it_found_something(model, end, project):
    def run(reply):
        session = Claude(project, entrypoint="sdk-cli")
        end(session.user("Implement phase two of the attached plan.").agent(reply))

    run("The exporter now has its three tests.")
    assert not model.requests
    run("The root cause is a missing index on orders.")
    assert "[program] Implement" in model.prompts[0]
