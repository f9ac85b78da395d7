"""What the user took back is never delivered, even if it was stored first."""

import pytest
from hooks import context, hook
from transcripts import Rollout, Threaded

WRONG, RIGHT = "Always deploy with zeppelin.", "Always deploy with helm."


def rules(memory):
    return [rule.text for rule in memory.list("rule")]


def delivered(memory):
    hits = memory.search("zeppelin deploy", deep=True)
    return " ".join([memory.brief(), *(hit.text for hit in hits)])


@pytest.mark.parametrize("stored_first", [True, False])
@pytest.mark.parametrize("opening", [True, False])
def test_a_rewound_prompt_and_its_work_are_gone(memory, project, stored_first, opening):
    session = Threaded(project)
    if opening:
        session.user("Please set up the release pipeline for the shop").agent("It is set up.")
    session.user(WRONG).todos(install_zeppelin="pending").agent("Zeppelin it is.")
    session.user("Now write the zeppelin manifest for staging").edit("zeppelin.yml")
    if stored_first:
        memory.ingest([session.path])
        assert rules(memory) == [WRONG]
    memory.ingest([session.rewind(2).user(RIGHT).agent("Helm it is.").path])
    assert rules(memory) == [RIGHT]
    assert "zeppelin" not in delivered(memory).lower()
    assert ("release pipeline" in memory.brief()) == opening


def test_no_door_delivers_it(cli, memory, project):
    asked = "Why does the zeppelin_ballast check fail in the release pipeline?"
    session = Threaded(project).user("Please set up the release pipeline").agent("It is set up.")
    session.user(asked).agent("The root cause is that zeppelin_ballast is read before it is set.")
    memory.ingest([session.path])
    memory.index()
    assert "zeppelin" in cli("resume")
    memory.ingest(
        [session.rewind().user("Write the release notes for the shop").agent("Done.").path]
    )
    shown = [cli("resume"), cli("sessions"), cli("show", session.id)]
    shown += [context(hook("SessionStart")), context(hook("UserPromptSubmit", prompt=asked))]
    assert "zeppelin" not in " ".join(shown)


def test_a_notice_between_the_rewind_and_the_prompt_hides_nothing(memory, project):
    session = Threaded(project).user("hello").agent("Hi.").user(WRONG).agent("Noted.").rewind()
    memory.ingest([session.row("user", "Caveat: a command ran", isMeta=True).user(RIGHT).path])
    assert rules(memory) == [RIGHT]


def test_a_rule_stays_on_another_sessions_word_until_that_is_rewound_too(memory, project):
    first = Threaded(project, days_ago=2).user(WRONG).agent("Noted.")
    second = Threaded(project, days_ago=1).user(WRONG).agent("Noted.")
    memory.ingest([first.path])
    memory.ingest([second.path])
    memory.ingest([first.rewind().user("hello").path])
    assert rules(memory) == [WRONG]
    memory.ingest([second.rewind().user("hello").path])
    assert rules(memory) == []


def test_a_rule_that_is_typed_again_after_the_rewind_stands(memory, project):
    session = Threaded(project).user(f"{RIGHT} Fix the fotter.")
    memory.ingest([session.path])
    memory.ingest([session.rewind().user(f"{RIGHT} Fix the footer.").path])
    assert rules(memory) == [RIGHT]


def test_rows_that_a_resume_repeats_rewind_nothing(memory, project):
    session = Threaded(project).user(RIGHT).agent("Noted.").user("Never use tabs.")
    session.path.write_bytes(session.path.read_bytes() * 2)
    memory.ingest([session.user("thanks").path])
    assert len(rules(memory)) == 2


def test_codex_rolls_back_whole_turns(memory, project):
    session = Rollout(project).user(RIGHT).agent("Noted.").user(WRONG).agent("Zeppelin it is.")
    memory.ingest([session.path])
    memory.ingest([session.event("thread_rolled_back", num_turns=1).path])
    assert rules(memory) == [RIGHT]
    assert "zeppelin" not in delivered(memory).lower()


@pytest.mark.parametrize("newest_first", [True, False])
@pytest.mark.parametrize("to_the_start", [True, False])
def test_codex_reverts_in_a_new_file(memory, project, newest_first, to_the_start):
    session = Rollout(project).user("Never use tabs.").agent("Noted.")
    first = session.path
    base = {"thread_id": session.id, "end_byte_offset": first.stat().st_size}
    session.user(WRONG).agent("Zeppelin it is.")
    session.path = first.with_name(f"{first.stem}_segment.jsonl")
    header = {"id": session.id, "cwd": str(project), "source": "cli"}
    session.row("session_meta", **header, history_base=None if to_the_start else base).user(RIGHT)
    for path in (session.path, first) if newest_first else (first, session.path):
        memory.ingest([path])
    assert rules(memory) == [RIGHT] + ([] if to_the_start else ["Never use tabs."])
    assert "zeppelin" not in delivered(memory).lower()


def test_forget_still_finds_what_was_rewound(person, project, sql):
    person.ingest([Threaded(project).user(WRONG).rewind().user(RIGHT).path])
    assert sql("SELECT 1 FROM records WHERE text LIKE '%zeppelin%'")
    person.forget(text="zeppelin")
    assert not sql("SELECT 1 FROM records WHERE text LIKE '%zeppelin%'")
